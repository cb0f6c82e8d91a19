// Each choice has a folder of its own. So it never finds a user's file in its place, takes that for its data, and
// deletes it in the end.
#pragma once

#include "quid/cashlib/values.hpp"
#include "quid/daemon/node/settings/settings.hpp"

#include <filesystem>

namespace quid::node {

class SeedboxStore;

[[nodiscard]] std::filesystem::path seedbox_folder(Settings const& settings);
/// Creates the seedbox's folder, and remembers its drive. It fails while that drive is not mounted.
[[nodiscard]] Result<> prepare_seedbox_folder(std::filesystem::path const& folder, SeedboxStore& store);
/// A path in `parent` at which there is nothing yet.
[[nodiscard]] std::filesystem::path unused_folder(std::filesystem::path const& parent, TorrentId const& torrent);
/// Removes the folder if it is empty. Otherwise it returns the size of the files in it.
[[nodiscard]] std::optional<std::int64_t> clear_away(std::filesystem::path const& folder);

} // namespace quid::node
