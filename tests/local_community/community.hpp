// A community of real `quid` processes on loopback, with full-strength keys.
#pragma once

#include "quid/cashlib/values.hpp"
#include "quid/daemon/rpc/client.hpp"
#include "quid/tests/support/process.hpp"

#include <nlohmann/json.hpp>

#include <list>

namespace quid::test {

/// A `quid` server with a folder of its own. Whatever fails in here throws.
class QuidServer {
public:
    QuidServer(QuidServer const&) = delete;
    QuidServer& operator=(QuidServer const&) = delete;
    /// Prints the log if a failed test is unwinding.
    virtual ~QuidServer();

    /// Returns once it answers.
    void start();
    Outcome stop(int signal_number = SIGTERM);
    [[nodiscard]] Process& process() { return process_.value(); }

    /// `quid WORDS... --dir <dir>`
    [[nodiscard]] CommandLine command(CommandLine words) const;
    /// The output of a command that must work.
    std::string quid(CommandLine words) const { return output_of(command(std::move(words))); }
    /// The same with --json, parsed.
    [[nodiscard]] rpc::Json json(CommandLine words) const;

    /// For the test's own files.
    TempFolder const files;
    std::filesystem::path const dir = files / "data";
    /// A daemon's is for peers.
    std::uint16_t const port = free_port();
    std::string const address = fmt::format("127.0.0.1:{}", port);

protected:
    QuidServer() = default;

private:
    [[nodiscard]] virtual CommandLine serving_words() const = 0;
    [[nodiscard]] virtual bool answers();

    std::optional<Process> process_;
};

/// Started by its constructor, unless that is told otherwise.
class MemberDaemon final : public QuidServer {
public:
    explicit MemberDaemon(bool started = true);

    rpc::Json call(std::string_view method, rpc::Json const& arguments = rpc::Json::object()) const;
    /// A figure of the wallet, such as "total", without asking the bank.
    [[nodiscard]] std::int64_t credits(std::string const& figure) const;

    /// Makes a torrent of a file or folder, with any further options of `quid create`, and seeds it.
    [[nodiscard]] std::filesystem::path seed(std::filesystem::path const& content, CommandLine const& options = {});
    /// Adds a torrent or magnet link, to be saved in `downloads`, with any further options of `quid add`.
    void add(std::string const& torrent, MemberDaemon const& peer, CommandLine const& options = {}) const;
    /// The entry of `quid list` with that name.
    [[nodiscard]] rpc::Json torrent(std::string const& name) const;
    /// In kB/s. Zero lifts the limit.
    void limit_download(int speed) const;

    std::filesystem::path const downloads = files / "downloads";

private:
    [[nodiscard]] CommandLine serving_words() const override;
    [[nodiscard]] bool answers() override;

    std::uint16_t rpc_port_ = free_port();
    int torrents_made_ = 0;
};

class SeparateArbiter final : public QuidServer {
public:
    SeparateArbiter();

private:
    [[nodiscard]] CommandLine serving_words() const override { return {"arbiter", "serve"}; }
};

struct CommunityOptions {
    /// Long enough that a busy machine misses no deadline.
    DisputeWindows windows{std::chrono::seconds(60), std::chrono::seconds(10)};
    SeparateArbiter const* arbiter = nullptr;
};

/// A running bank, and the daemons that have joined it.
class LocalCommunity final : public QuidServer {
public:
    explicit LocalCommunity(CommunityOptions const& options = {});

    [[nodiscard]] std::string invite(std::int64_t credit) const;
    /// Starts a daemon, and returns once it has joined.
    MemberDaemon& add_member(std::int64_t credit);
    /// Throws if the books do not balance.
    [[nodiscard]] rpc::Json audit() const { return json({"bank", "audit"}); }

private:
    [[nodiscard]] CommandLine serving_words() const override { return {"bank", "serve"}; }

    std::list<MemberDaemon> members_;
};

/// Waits until no coin is promised or undeposited, and the members have earned together what they have spent.
[[nodiscard]] bool payments_settle(std::vector<MemberDaemon const*> const& members, Duration limit = patience);

/// Makes the folders above the file too, and returns its path.
std::filesystem::path random_file(std::filesystem::path const& file, std::size_t bytes);
/// Whether two files, or two folders with all that they hold, are the same.
[[nodiscard]] bool same_content(std::filesystem::path const& a, std::filesystem::path const& b);

} // namespace quid::test
