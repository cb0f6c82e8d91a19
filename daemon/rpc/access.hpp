// How programs find the daemon that owns a folder.
#pragma once

#include "quid/base/files.hpp"
#include "quid/daemon/http/tls.hpp"

#include <optional>

namespace quid::rpc {

struct Access {
    /// As in "http://127.0.0.1:9091/transmission/rpc". A URL with no path gets that one.
    std::string url;
    std::string user;
    std::string password;
    /// For a daemon with a self-signed certificate.
    std::optional<http::KeyPin> pin;
    /// Opens the catalogue's feeds, and nothing else.
    std::string feed_key;
    /// Shows that a program can read the daemon's folder, so that a guesser on this machine cannot shut it out.
    std::string owner_key;
};

/// $XDG_DATA_HOME/quid, or ~/.local/share/quid.
[[nodiscard]] std::filesystem::path default_folder();

/// What the folder's daemon last published, whether or not it still runs.
[[nodiscard]] Result<Access> read_access(std::filesystem::path const& folder);
[[nodiscard]] Result<> write_access(std::filesystem::path const& folder, Access const& access);
/// Reads 64 hexadecimal digits.
[[nodiscard]] Result<http::KeyPin> parse_pin(std::string_view text);

/// Makes the caller the folder's one daemon, for as long as it keeps the descriptor.
[[nodiscard]] Result<Descriptor> claim_folder(std::filesystem::path const& folder);
[[nodiscard]] bool daemon_runs_in(std::filesystem::path const& folder);

} // namespace quid::rpc
