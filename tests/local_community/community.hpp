// A community of real `quid` processes on loopback, with full-strength keys. Whatever must work throws if it does not.
#pragma once

#include "quid/cashlib/values.hpp"
#include "quid/store/place.hpp"
#include "quid/tests/harness/daemon.hpp"

#include <list>

namespace quid::test {

class MemberDaemon final : public Daemon {
public:
    using Daemon::Daemon;

    /// A figure of the wallet, such as "total", without asking the bank.
    [[nodiscard]] std::int64_t credits(std::string const& figure) const { return call("wallet-get").at(figure); }

    /// Makes a torrent of a file or folder, with any further options of `quid create`, and seeds it.
    [[nodiscard]] std::filesystem::path seed(std::filesystem::path const& content, CommandLine const& options = {});
    /// Adds a torrent or magnet link, to be saved in `downloads()`, with any further options of `quid add`.
    void add(std::string const& torrent, Daemon const& source, CommandLine const& options = {}) const;
    /// The entry of `quid list` with that name.
    [[nodiscard]] Json torrent(std::string const& name) const;
    /// In kB/s. Zero lifts the limit.
    void limit_download(int speed) const;
};

/// The server of a bank or an arbiter, with a folder of its own.
class OperatorServer {
public:
    OperatorServer(OperatorServer const&) = delete;
    OperatorServer& operator=(OperatorServer const&) = delete;
    /// Prints the log if a failure is ending the test.
    ~OperatorServer();

    /// Returns once it listens. `options` are those of `serve`.
    void start(CommandLine const& options = {});
    Outcome stop(int signal_number = SIGTERM) { return process().stop(signal_number); }
    [[nodiscard]] Process& process() { return process_.value(); }

    [[nodiscard]] std::filesystem::path dir() const { return home_ / "server"; }
    [[nodiscard]] std::uint16_t port() const { return port_; }
    /// "127.0.0.1:PORT"
    [[nodiscard]] std::string address() const { return fmt::format("127.0.0.1:{}", port_); }

    /// As those of Daemon.
    [[nodiscard]] Outcome try_quid(CommandLine const& arguments) const { return run(with_dir(arguments)); }
    std::string quid(CommandLine const& arguments) const { return output_of(with_dir(arguments)); }
    [[nodiscard]] Json quid_json(CommandLine arguments) const;

protected:
    /// `role` is "bank" or "arbiter".
    explicit OperatorServer(std::string role) : role_(std::move(role)) {}

private:
    [[nodiscard]] CommandLine with_dir(CommandLine const& arguments) const;

    std::string role_;
    TempFolder home_;
    std::uint16_t port_ = free_port();
    std::optional<Process> process_;
};

class SeparateArbiter final : public OperatorServer {
public:
    SeparateArbiter();
};

struct CommunityOptions {
    /// Long enough that a busy machine misses no deadline.
    DisputeWindows windows{std::chrono::seconds(60), std::chrono::seconds(10)};
    SeparateArbiter const* arbiter = nullptr;
    /// Whether `quid arbiter join` is run.
    bool tells_arbiter = true;
    /// Another than loopback only inside a network namespace of the test's own.
    std::string host = "127.0.0.1";
    std::optional<store::PostgresUrl> database;
    /// Without it, members meet only whom they are told to, and so cannot get round a relay.
    bool uses_tracker = true;
};

/// A running bank, and the daemons that have joined it.
class LocalCommunity final : public OperatorServer {
public:
    explicit LocalCommunity(CommunityOptions const& options = {});

    [[nodiscard]] std::string link() const;
    [[nodiscard]] std::string invite(std::int64_t credit) const;
    /// Starts a daemon, and returns once it has joined.
    MemberDaemon& add_member(std::int64_t credit);
    /// Throws if the books do not balance.
    [[nodiscard]] Json audit() const { return quid_json({"bank", "audit"}); }

private:
    bool uses_tracker_;
    std::list<MemberDaemon> members_;
};

/// Waits until no coin is promised or undeposited, and the members have earned together what they have spent.
[[nodiscard]] bool payments_settle(std::vector<MemberDaemon const*> const& members, Duration limit = patience);

} // namespace quid::test
