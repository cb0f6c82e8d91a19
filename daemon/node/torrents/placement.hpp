// A torrent's data on disk: whether it is there, and moving it.
#pragma once

#include "quid/daemon/node/torrents/record.hpp"

#include <filesystem>
#include <stop_token>

namespace quid::node {

struct Torrent;

/// Creates the folder, and notes which drive it is on.
[[nodiscard]] Result<> place_in(Placement& placement, std::filesystem::path const& folder);
[[nodiscard]] bool drive_is_mounted(Placement const& placement);
[[nodiscard]] bool data_is_missing(Torrent const& torrent);

/// The placement in which `path`, a file or folder of the torrent, has another last part.
[[nodiscard]] Result<Placement> with_renamed(Torrent const& torrent, std::string const& path, std::string const& name);

struct FileMove {
    std::filesystem::path from;
    std::filesystem::path to;
};

struct Move {
    std::vector<FileMove> files;
    /// Folders that are left empty are removed, up to these.
    std::filesystem::path old_folder;
    std::filesystem::path new_folder;

    [[nodiscard]] static Move of(Torrent const& torrent, Placement const& destination);
    /// Refuses to replace a file.
    [[nodiscard]] Result<> check() const;
    /// A failure puts back what it can. After a stop or a crash, run it again.
    [[nodiscard]] Result<> run(std::stop_token const& stop) const;
};

} // namespace quid::node
