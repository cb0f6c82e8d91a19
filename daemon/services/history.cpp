#include "quid/daemon/services/history.hpp"

#include "quid/base/text.hpp"

#include <fmt/chrono.h>

namespace quid::services {
namespace {

/// Reading in batches lets payments go on meanwhile, and keeps memory small.
void for_each_history_line(wallet::Wallet& wallet, std::function<void(wallet::HistoryLine const&)> const& visit) {
    constexpr std::size_t batch = 4096;
    for (auto lines = wallet.history(0, batch); !lines.empty(); lines = wallet.history(lines.back().number, batch)) {
        std::ranges::for_each(lines, visit);
    }
}

bool mentions(wallet::HistoryLine const& line, std::string const& text) {
    auto const holds = [&](std::string_view field) { return lower_case(field).find(text) != std::string::npos; };
    return holds(name_of(line.kind)) ||
           (line.memo && (holds(line.memo->torrent_name) || to_hex(line.memo->torrent).starts_with(text)));
}

std::string csv_text(std::string_view text) {
    std::string cell = "\"";
    // Where a semicolon separates cells, as in much of Europe, a formula can also begin after one.
    bool starts_cell = true;
    for (char const letter : printable(text)) {
        if (starts_cell && std::string_view("=+-@").find(letter) != std::string_view::npos) {
            cell += '\'';
        }
        cell.append(letter == '"' ? 2 : 1, letter);
        starts_cell = letter == ';' || (starts_cell && (letter == ' ' || letter == '"'));
    }
    return cell + '"';
}

} // namespace

Statement search_history(wallet::Wallet& wallet, HistoryQuery const& query) {
    auto const search = lower_case(trim(query.search));
    Statement found;
    Credits total{};
    for_each_history_line(wallet, [&](wallet::HistoryLine const& line) {
        total += line.change;
        if (mentions(line, search)) {
            ++found.matches;
            found.lines.push_back({line, total});
        }
        if (found.lines.size() > query.offset + query.limit) {
            found.lines.pop_front();
        }
    });
    found.lines.resize(found.lines.size() - std::min(query.offset, found.lines.size()));
    return found;
}

std::map<Instant, wallet::Turnover> turnover_by_period(wallet::Wallet& wallet, Instant since, Duration step) {
    std::map<Instant, wallet::Turnover> periods;
    for_each_history_line(wallet, [&](wallet::HistoryLine const& line) {
        auto const [spent, earned] = turnover_of(line);
        if (line.time >= since && (spent != Credits{} || earned != Credits{})) {
            auto& period = periods[line.time - (line.time - since) % step];
            period.spent += spent;
            period.earned += earned;
        }
    });
    return periods;
}

std::string to_csv(Statement const& statement) {
    std::string csv = "number,time,kind,change,amount,total,hash,name\r\n";
    for (auto const& line : statement.lines) {
        csv += fmt::format("{},{:%FT%TZ},{},{},{},{},{},{}\r\n", line.number,
                           fmt::gmtime(std::chrono::system_clock::to_time_t(line.time)), name_of(line.kind),
                           line.change, line.amount, line.total, line.memo ? to_hex(line.memo->torrent) : "",
                           line.memo ? csv_text(line.memo->torrent_name) : "");
    }
    return csv;
}

} // namespace quid::services
