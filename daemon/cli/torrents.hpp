// What the commands about torrents share.
#pragma once

#include "quid/daemon/cli/command.hpp"
#include "quid/daemon/rpc/client.hpp"
#include "quid/daemon/rpc/schema/torrents.hpp"

namespace quid::cli {

/// For the bandwidth priorities -1, 0 and 1.
inline constexpr auto priority_words = std::to_array<std::string_view>({"low", "normal", "high"});

/// Declares the positional argument TORRENT.
Command& takes_torrents(Command& command, Given given = Given::at_least_once);
/// The torrents that TORRENT names: by id, name, hash or the start of a hash, or "all".
[[nodiscard]] Result<api::Selection> named_torrents(rpc::Client const& daemon, Arguments const& arguments);
[[nodiscard]] Result<std::vector<api::TorrentFields>>
get_torrents(rpc::Client const& daemon, api::Selection const& torrents, api::FieldList const& fields);

/// Declares the options that `add` and `set` share.
Command& takes_choices(Command& command);
[[nodiscard]] api::Choices chosen_options(Arguments const& arguments);

[[nodiscard]] std::string format_rate(std::int64_t bytes_per_second);

} // namespace quid::cli
