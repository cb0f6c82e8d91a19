// What another client has recorded of its torrents. Reading it changes nothing in that client's folders.
#pragma once

#include "quid/daemon/node/source.hpp"

#include <libtorrent/add_torrent_params.hpp>

#include <functional>
#include <map>

namespace quid::node {

/// By libtorrent's file index.
using FilePaths = std::map<int, std::string>;

struct FormerTorrent {
    /// Its record has the user's choices and the dates, and lacks only the place.
    Source source;
    Totals totals;
    /// Where the data belongs, and where it may lie until it is complete.
    std::string folder;
    std::string incomplete_folder;

    /// The paths that the client has written down.
    FilePaths recorded_paths;
    /// What it calls the other files, if it cleans names in another way than libtorrent.
    FilePaths own_paths;
    /// What it appends to an unfinished file's name without writing that down.
    std::string_view unrecorded_suffix;
    /// For a torrent that has no folder of its own to be named after.
    std::string title;

    /// The pieces that it had, and the v2 hashes that it knew.
    lt::add_torrent_params progress;
    /// Whether those pieces can be believed of a file that was last written at this second.
    std::function<bool(int file, std::int64_t modified)> vouches_for = [](int, std::int64_t) { return false; };
    /// When the client wrote all this down, in nanoseconds.
    std::int64_t saved = 0;
};

/// A torrent that is read only when its turn comes, since thousands would not fit in memory.
struct FormerEntry {
    /// For the report, if it cannot be read.
    std::string name;
    std::function<Result<FormerTorrent>()> read;
    /// The queue's order: by the place, if it has one, and then by the date at which it was added.
    std::size_t place = std::numeric_limits<std::size_t>::max();
    std::int64_t added = 0;
};

/// These find the folder that holds the client's list of torrents, from that or one that users take for it.
[[nodiscard]] std::optional<std::filesystem::path> transmission_folder(std::filesystem::path const& named);
[[nodiscard]] std::optional<std::filesystem::path> qbittorrent_folder(std::filesystem::path const& named);

/// These throw if the list itself cannot be read.
[[nodiscard]] std::vector<FormerEntry> transmission_torrents(std::filesystem::path const& folder);
/// It may leave files in `scratch`, which the entries need.
[[nodiscard]] std::vector<FormerEntry> qbittorrent_torrents(std::filesystem::path const& folder,
                                                            std::filesystem::path const& scratch);

} // namespace quid::node
