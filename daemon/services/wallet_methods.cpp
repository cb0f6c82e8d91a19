#include "quid/daemon/services/wallet_methods.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/rpc/value.hpp"
#include "quid/daemon/services/audit_report.hpp"
#include "quid/daemon/services/auditing.hpp"
#include "quid/daemon/services/history.hpp"
#include "quid/p2p/trader/status.hpp"

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

namespace quid::services {
namespace {

using rpc::Json;
using rpc::Value;

std::time_t unix_time(Instant time) {
    return std::chrono::system_clock::to_time_t(time);
}

Json text_or_null(std::string const& text) {
    return text.empty() ? Json() : Json(text);
}

bool is_set(Value const& arguments, std::string const& name) {
    auto const value = arguments.find(name);
    return value && value->flag();
}

std::vector<std::string> notices_of(wallet::AccountStatus const& status, wallet::LedgerReport const& audit) {
    std::vector<std::string> notices;
    if (audit.fault) {
        notices.push_back(fmt::format("The bank has failed its audit: {}.", audit.fault->what));
    }
    if (status.frozen) {
        notices.emplace_back("The account is frozen. Only the bank's operator can pardon it.");
    }
    if (status.debt > Credits{}) {
        notices.push_back(
            fmt::format("The account owes {} credits, and cannot withdraw until it has paid them.", status.debt));
    }
    if (status.recovering) {
        notices.emplace_back("The wallet is returning the account's coins to the bank.");
    }
    if (status.held > Credits{}) {
        notices.push_back(fmt::format("{} credits are held for another {}, in case a seller still claims them.",
                                      status.held,
                                      format_duration(std::max(status.held_until - wall_clock(), Duration{}))));
    }
    if (!status.bank_problem.empty()) {
        notices.push_back("Trouble with the bank: " + status.bank_problem);
    }
    if (!status.arbiter_problem.empty()) {
        notices.push_back("Trouble with the arbiter: " + status.arbiter_problem);
    }
    return notices;
}

Json describe_wallet(wallet::Wallet& wallet) {
    auto const balance = wallet.balance();
    auto const parameters = wallet.parameters();
    Json reply{{"member", parameters.has_value()}, {"total", balance.total},       {"account", balance.account},
               {"coins", balance.coins},           {"promised", balance.promised}, {"undeposited", balance.undeposited},
               {"spent", balance.spent},           {"earned", balance.earned},     {"notices", Json::array()}};
    if (parameters) {
        auto const status = wallet.status();
        auto const audit = wallet.ledger_report(wall_clock());
        reply.update({{"community", to_hex(parameters->id())},
                      {"bank", parameters->bank.url},
                      {"account_number", status.number},
                      {"frozen", status.frozen},
                      {"debt", status.debt},
                      {"held", status.held},
                      {"held_until", status.held > Credits{} ? Json(unix_time(status.held_until)) : Json()},
                      {"recovering", status.recovering},
                      {"bank_problem", text_or_null(status.bank_problem)},
                      {"arbiter_problem", text_or_null(status.arbiter_problem)},
                      {"audit", describe_audit(audit)},
                      {"notices", notices_of(status, audit)}});
    }
    return reply;
}

Result<Json> get_wallet(Membership& membership, Value const& arguments) {
    if (is_set(arguments, "refresh")) {
        membership.refresh();
    }
    return describe_wallet(membership.wallet());
}

Result<Json> get_audit(Membership& membership, Value const& arguments) {
    QUID_CHECK(membership.wallet().community_link());
    if (is_set(arguments, "refresh")) {
        membership.refresh();
        membership.auditing().ask_the_bank();
    }
    // Read first, so that a reply which says that the audit has ended has its outcome.
    auto const progress = membership.auditing().progress();
    auto reply = describe_audit(membership.wallet().ledger_report(wall_clock()));
    reply["progress"] = progress ? Json(*progress) : Json();
    return reply;
}

Result<Json> get_phrase(Membership& membership, Value const& /*arguments*/) {
    QUID_TRY(phrase, membership.wallet().recovery_phrase());
    QUID_TRY(link, membership.wallet().community_link());
    return Json{{"phrase", phrase}, {"link", to_link(link)}};
}

Result<Json> join_by_link(Membership& membership, Value const& arguments) {
    QUID_TRY(invite, community::parse_link(arguments["link"].text()));
    QUID_CHECK(membership.join(invite));
    QUID_TRY(reply, get_phrase(membership, arguments));
    reply.update(describe_wallet(membership.wallet()));
    return reply;
}

Result<Json> restore_by_phrase(Membership& membership, Value const& arguments) {
    QUID_TRY(link, community::parse_link(arguments["link"].text()));
    QUID_CHECK(membership.restore(link, arguments["phrase"].text()));
    membership.refresh();
    return describe_wallet(membership.wallet());
}

Json describe_line(StatementLine const& line) {
    return {{"number", line.number},
            {"time", unix_time(line.time)},
            {"kind", name_of(line.kind)},
            {"change", line.change},
            {"amount", line.amount},
            {"total", line.total},
            {"hash", line.memo ? Json(to_hex(line.memo->torrent)) : Json()},
            {"name", line.memo ? Json(line.memo->torrent_name) : Json()}};
}

Result<Json> get_history(Membership& membership, Value const& arguments) {
    HistoryQuery query;
    if (auto const search = arguments.find("search")) {
        query.search = search->text();
    }
    if (auto const offset = arguments.find("offset")) {
        query.offset = offset->integer();
    }
    if (auto const limit = arguments.find("limit")) {
        query.limit = limit->integer();
    }
    auto const statement = search_history(membership.wallet(), query);
    Json reply{{"count", statement.matches}};
    if (is_set(arguments, "csv")) {
        reply["csv"] = to_csv(statement);
    } else {
        std::ranges::transform(statement.lines, std::back_inserter(reply["lines"] = Json::array()), describe_line);
    }
    return reply;
}

Json turnover_in_steps(Membership& membership, Value const& arguments) {
    constexpr std::int64_t year_2200 = 7'258'118'400;
    Instant const since(std::chrono::seconds(arguments["since"].integer(0, year_2200)));
    std::chrono::seconds const step(arguments["step"].integer(60));
    auto periods = Json::array();
    for (auto const& [start, turnover] : turnover_by_period(membership.wallet(), since, step)) {
        periods.push_back({{"start", unix_time(start)}, {"spent", turnover.spent}, {"earned", turnover.earned}});
    }
    return {{"periods", std::move(periods)}};
}

Result<Json> get_turnover(Membership& membership, Value const& arguments) {
    if (arguments.find("since") || arguments.find("step")) {
        return turnover_in_steps(membership, arguments);
    }
    constexpr std::int64_t day = 24 * 60 * 60;
    auto const offset = arguments.find("utc_offset");
    auto days = Json::array();
    for (auto const& [date, turnover] :
         membership.wallet().turnover_by_day(std::chrono::seconds(offset ? offset->integer(-day, day) : 0))) {
        days.push_back({{"day", fmt::format("{:%F}", fmt::gmtime(unix_time(date)))},
                        {"spent", turnover.spent},
                        {"earned", turnover.earned}});
    }
    return Json{{"days", std::move(days)}};
}

struct StageWords {
    std::string_view name;
    std::string_view explanation;
};

constexpr StageWords held_words{"held", "These coins are free again once no seller can claim them."};

StageWords words_for(p2p::DisputeStatus::Stage stage) {
    using enum p2p::DisputeStatus::Stage;
    switch (stage) {
    case awaiting_key:
        return {"awaiting-key", "The seller has not sent the right key. We get it from the arbiter, or pay nothing."};
    case complaining:
        return {"complaining", "The seller sent a wrong piece. We are showing it to the arbiter, to pay nothing."};
    case claiming:
        return {"claiming", "The buyer has not paid. We are proving to the arbiter that we delivered."};
    case awaiting_award:
        break;
    }
    return {"awaiting-award", "The arbiter accepted our claim, and settles it when the time for complaints is over."};
}

Json describe_pending(Memo const& memo, Credits amount, Instant ends, StageWords const& words) {
    return {{"hash", to_hex(memo.torrent)},
            {"name", memo.torrent_name},
            {"role", "buyer"},
            {"trade", memo.kind == TradeKind::buy ? "buy" : "barter"},
            {"amount", amount},
            {"bytes", nullptr},
            {"contract", nullptr},
            {"ends", unix_time(ends)},
            {"stage", words.name},
            {"explanation", words.explanation}};
}

Result<Json> get_disputes(Membership& membership, Value const& /*arguments*/) {
    std::vector<Json> pending;
    std::set<SetupId> disputed;
    for (auto const& dispute : membership.disputes()) {
        pending.push_back(describe_pending(dispute.memo, dispute.price, dispute.ends, words_for(dispute.stage)));
        pending.back().update({{"role", dispute.we_sell ? "seller" : "buyer"},
                               {"bytes", dispute.bytes},
                               {"contract", to_hex(dispute.contract)}});
        disputed.insert(dispute.setup);
    }
    for (auto const& promise : membership.wallet().promises()) {
        if (!promise.open && promise.ends && promise.amount > Credits{} && !disputed.contains(promise.setup)) {
            pending.push_back(describe_pending(promise.memo, promise.amount, *promise.ends, held_words));
        }
    }
    std::ranges::sort(pending, {}, [](Json const& item) { return item["ends"].get<std::time_t>(); });
    return Json{{"disputes", pending}};
}

} // namespace

void add_wallet_methods(rpc::Methods& methods, Membership& membership) {
    auto const add = [&](std::string name, Result<Json> (*method)(Membership&, Value const&)) {
        methods.add(std::move(name),
                    [&membership, method](Json const& arguments) { return method(membership, Value(arguments)); });
    };
    add("wallet-get", get_wallet);
    add("wallet-audit", get_audit);
    add("wallet-join", join_by_link);
    add("wallet-restore", restore_by_phrase);
    add("wallet-phrase", get_phrase);
    add("wallet-history", get_history);
    add("wallet-turnover", get_turnover);
    add("wallet-disputes", get_disputes);
}

} // namespace quid::services
