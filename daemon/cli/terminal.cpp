#include "quid/daemon/cli/terminal.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/ioctl.h>
#include <unistd.h>

namespace quid::cli {
namespace {

constexpr std::string_view clear_line = "\r\033[K";

bool starts_a_letter(char byte) {
    return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U;
}

std::size_t letters_in(std::string_view text) {
    return std::ranges::count_if(text, starts_a_letter);
}

std::size_t terminal_columns() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

} // namespace

void print_line(std::string_view text) {
    fmt::print("{}\n", printable(text));
    std::fflush(stdout);
}

void warn_user(std::string_view text) {
    fmt::print(stderr, "{}\n", printable(text));
}

void print_json(rpc::Json const& value) {
    fmt::print("{}\n", value.dump(2, ' ', true, nlohmann::json::error_handler_t::replace));
}

void print_written(rpc::Writer const& write) {
    rpc::Json json;
    write(rpc::Slot(json));
    print_json(json);
}

Table::Table(std::vector<std::string> const& headings) {
    std::vector<std::string> cells;
    for (auto const& heading : headings) {
        right_aligned_.push_back(heading.starts_with('>'));
        cells.push_back(heading.substr(right_aligned_.back() ? 1 : 0));
    }
    if (!std::ranges::all_of(cells, &std::string::empty)) {
        add(cells);
    }
}

void Table::add(std::vector<std::string> const& cells) {
    auto& row = rows_.emplace_back();
    std::ranges::transform(cells, std::back_inserter(row), printable);
    row.resize(right_aligned_.size());
}

void Table::print() const {
    std::vector<std::size_t> widths(right_aligned_.size());
    for (auto const& row : rows_) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::max(widths[column], letters_in(row[column]));
        }
    }
    for (auto const& row : rows_) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            std::string const padding(widths[column] - letters_in(row[column]), ' ');
            line += (right_aligned_[column] ? padding + row[column] : row[column] + padding) + "  ";
        }
        fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
    }
}

ProgressBar::~ProgressBar() {
    if (drawn_) {
        std::fputc('\n', stderr);
    }
}

void ProgressBar::show(double fraction, std::string_view detail) {
    constexpr int width = 20;
    auto const percent = static_cast<int>(std::clamp(fraction, 0.0, 1.0) * 100);
    auto const line = fmt::format("{:.24} [{:<{}}] {:3}%  {}", label_, std::string(percent * width / 100, '#'), width,
                                  percent, printable(detail));
    if (isatty(STDERR_FILENO) != 0) {
        fmt::print(stderr, "{}{:.{}}", clear_line, line, terminal_columns() - 1);
        drawn_ = true;
    } else if (std::exchange(last_tenth_, percent / 10) != percent / 10) {
        fmt::print(stderr, "{}\n", trim(line));
    }
}

void ProgressBar::note(std::string_view text) {
    if (std::exchange(last_note_, text) != text && !text.empty()) {
        fmt::print(stderr, "{}{}\n", std::exchange(drawn_, false) ? clear_line : "", printable(text));
    }
}

} // namespace quid::cli
