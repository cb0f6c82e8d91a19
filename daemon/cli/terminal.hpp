// What commands print. Text may come from strangers, so all of it passes through `printable`.
#pragma once

#include "quid/base/text.hpp"
#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::cli {

void print_line(std::string_view text);
/// The same on stderr.
void warn_user(std::string_view text);

/// Prints one harmless line on stdout.
template <class... Args>
void say(fmt::format_string<Args...> format, Args&&... args) {
    print_line(fmt::format(format, std::forward<Args>(args)...));
}

/// Everything outside ASCII is escaped.
void print_json(rpc::Json const& value);
void print_written(rpc::Writer const& write);

/// The same for a struct with keys, or a list of them.
template <class T>
void print_json(T const& value) {
    print_written([&](rpc::Slot slot) { api::write_value(slot, value); });
}

class Table {
public:
    /// A heading that starts with '>' aligns its column to the right. With all headings empty, none are printed.
    explicit Table(std::vector<std::string> const& headings);
    void add(std::vector<std::string> const& cells);
    void print() const;

private:
    std::vector<bool> right_aligned_;
    std::vector<std::vector<std::string>> rows_;
};

/// A bar on stderr. Where that is no terminal, it prints a line for each tenth of the way.
class ProgressBar {
public:
    explicit ProgressBar(std::string_view label) : label_(printable(label)) {}
    ProgressBar(ProgressBar const&) = delete;
    ProgressBar& operator=(ProgressBar const&) = delete;
    ~ProgressBar();

    /// `fraction` runs from 0 to 1, and `detail` follows the bar.
    void show(double fraction, std::string_view detail = {});
    /// Prints a line of its own above the bar, unless it is empty or the same as the last.
    void note(std::string_view text);

private:
    std::string label_;
    std::string last_note_;
    int last_tenth_ = -1;
    bool drawn_ = false;
};

} // namespace quid::cli
