#pragma once

#include "quid/daemon/rpc/client.hpp"
#include "quid/tests/support/process.hpp"

#include <nlohmann/json.hpp>

namespace quid::test {

using Json = nlohmann::json;

/// A `quid daemon --isolated` with folders and ports of its own. Whatever must work throws if it does not.
class Daemon {
public:
    enum class Start { now, later };
    explicit Daemon(Start when = Start::now);
    /// Prints the daemon's log if a failure is ending the test.
    ~Daemon();

    /// Returns once it answers. `wrapper` goes before the command line, as in {"env", "NAME=value"}.
    void start(CommandLine wrapper = {});
    Outcome stop(int signal_number = SIGTERM);
    void restart(int signal_number = SIGTERM);
    [[nodiscard]] Process& process() { return *process_; }
    [[nodiscard]] CommandLine command_line() const;
    /// Replaces settings.toml, for the next start.
    void write_settings(std::string_view toml) const;

    /// Its --dir.
    [[nodiscard]] std::filesystem::path dir() const { return home_ / "state"; }
    /// Its default download folder.
    [[nodiscard]] std::filesystem::path downloads() const { return home_ / "Downloads"; }
    /// A path for the test's own files.
    [[nodiscard]] std::filesystem::path operator/(std::filesystem::path const& name) const { return home_ / name; }
    [[nodiscard]] std::uint16_t peer_port() const { return peer_port_; }
    [[nodiscard]] std::uint16_t rpc_port() const { return rpc_port_; }
    /// "127.0.0.1:PORT"
    [[nodiscard]] std::string peer() const;

    /// Runs `quid ARGUMENTS --dir DIR`.
    [[nodiscard]] Outcome try_quid(CommandLine const& arguments) const;
    /// The same, which must work. Returns its output.
    std::string quid(CommandLine const& arguments) const;
    /// The same with --json.
    [[nodiscard]] Json quid_json(CommandLine arguments) const;

    [[nodiscard]] Result<Json> try_call(std::string_view method, Json const& arguments = Json::object()) const;
    Json call(std::string_view method, Json const& arguments = Json::object()) const;
    /// One field of torrent-get.
    [[nodiscard]] Json field(Json const& id, std::string const& name) const;
    /// Waits until that field has the value.
    void await(Json const& id, std::string const& name, Json const& value) const;
    [[nodiscard]] std::size_t torrent_count() const;

    /// Runs `quid create`, and returns the .torrent file. Ids count from 1.
    std::filesystem::path create(std::filesystem::path const& data, CommandLine const& options = {});

private:
    [[nodiscard]] CommandLine with_dir(CommandLine const& arguments) const;

    TempFolder home_;
    std::uint16_t peer_port_ = free_port();
    std::uint16_t rpc_port_ = free_port();
    rpc::Client client_{dir()};
    int created_ = 0;
    std::optional<Process> process_;
};

} // namespace quid::test
