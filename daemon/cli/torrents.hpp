// What the commands about torrents share.
#pragma once

#include "quid/daemon/cli/command.hpp"
#include "quid/daemon/rpc/client.hpp"

namespace quid::cli {

/// Declares the positional argument TORRENT.
Command& takes_torrents(Command& command, Given given = Given::at_least_once);
/// The ids of the torrents that TORRENT names: by id, name, hash or the start of a hash, or "all".
[[nodiscard]] Result<rpc::Json> named_torrents(rpc::Client const& daemon, Arguments const& arguments);
[[nodiscard]] Result<rpc::Json> get_torrents(rpc::Client const& daemon, rpc::Json const& ids,
                                             std::vector<std::string> const& fields);

/// Declares the options that `add` and `set` share.
Command& takes_choices(Command& command);
/// Those options, as arguments of torrent-add and torrent-set.
[[nodiscard]] rpc::Json chosen_options(Arguments const& arguments);

[[nodiscard]] std::string format_rate(std::int64_t bytes_per_second);

} // namespace quid::cli
