#pragma once

#include "quid/daemon/node/files/owner.hpp"

namespace quid::node {

/// Deletes the files that the torrent owns, unless another program has changed them or another torrent uses them, and
/// then the folders that this leaves empty. Of a symbolic link it deletes only the link. Returns the files at the
/// torrent's paths that it left alone.
[[nodiscard]] Result<std::vector<std::filesystem::path>> delete_own_files(Layout const& layout, FileOwner const& owner);

} // namespace quid::node
