// A bank and its members as real processes, on a clock that the test sets and in folders that can be packed and moved.
#pragma once

#include "quid/tests/harness/daemon.hpp"

#include <map>

namespace quid::test {

/// Each daemon runs in its home folder, so this names its downloads wherever that lies.
constexpr char const* portable_downloads = "/proc/self/cwd/Downloads";

class Village {
public:
    Village();
    /// Prints the bank's log if a failure is ending the test.
    ~Village();

    /// For the programs that start from now on.
    void set_clock(std::chrono::sys_seconds time);
    [[nodiscard]] std::chrono::sys_seconds clock() const;
    /// The members that start from now on reach the port `to` when they ask for `from`.
    void reroute(std::uint16_t from, std::uint16_t to) { routes_[from] = to; }

    void start_bank();
    void stop_bank(int signal_number = SIGTERM);
    /// Runs `quid bank ARGUMENTS`, which must work, and returns its output.
    std::string bank(CommandLine const& arguments) const;
    [[nodiscard]] std::filesystem::path bank_dir() const { return folder_ / "bank"; }
    [[nodiscard]] std::uint16_t bank_port() const { return bank_port_; }

    /// For a bank that must refuse to start.
    [[nodiscard]] Outcome try_to_serve() const;

    /// It is not started.
    Daemon& member(std::string const& name);
    void start(std::string const& name);
    /// Stops the bank and those members, and starts them again at that time.
    void restart_at(
        std::chrono::sys_seconds time, std::vector<std::string> const& names,
        std::function<void()> const& meanwhile = [] {});

    /// What the programs show of their stores, without what changes by itself.
    [[nodiscard]] Json describe_bank() const;
    [[nodiscard]] Json describe(std::string const& name);

private:
    [[nodiscard]] CommandLine environment() const;
    [[nodiscard]] CommandLine bank_command(CommandLine const& arguments) const;

    TempFolder folder_;
    std::chrono::seconds clock_offset_{};
    std::map<std::uint16_t, std::uint16_t> routes_;
    std::uint16_t bank_port_ = free_port();
    std::optional<Process> bank_;
    std::map<std::string, Daemon> members_;
};

/// Fields of torrent-get, by each torrent's name.
[[nodiscard]] Json torrents_of(Daemon const& member, std::vector<std::string> fields);
/// Throws if the condition does not come true.
void wait_until(std::string_view what, std::function<bool()> const& condition);

} // namespace quid::test
