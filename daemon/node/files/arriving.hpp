// The names that a complete download takes in its final folder.
#pragma once

#include "quid/daemon/node/files/moving.hpp"

namespace quid::node {

/// `path` without the ending by which another client has marked the file as unfinished.
[[nodiscard]] std::string_view without_unfinished_mark(lt::torrent_info const& info, int file, std::string_view path);

/// The paths that must change so that the move replaces nothing. Fails if it cannot be made even so.
/// Only the `wanted` files lose their marks, since the others may be stubs.
[[nodiscard]] Result<std::map<int, std::string>> paths_on_arrival(Move move, std::vector<bool> const& wanted);

} // namespace quid::node
