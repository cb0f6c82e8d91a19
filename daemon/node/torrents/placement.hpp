// Choosing where a torrent's data lies.
#pragma once

#include "quid/daemon/node/torrents/record.hpp"

#include <filesystem>
#include <map>

namespace quid::api {
struct Settings;
}

namespace quid::node {

struct Torrent;

/// A folder, and the drive that it is on.
struct Site {
    std::string folder;
    std::string mount_point;
};

/// Creates the folder. It waits for the drive, so call it without the library's lock.
[[nodiscard]] Result<Site> prepare_site(std::filesystem::path const& folder);
[[nodiscard]] Placement at_site(Placement placement, Site const& site);
/// Where the data lies once it is complete.
[[nodiscard]] Site final_site(Record const& record);
/// The data stays where it is until then.
void set_final_site(Record& record, Site const& site);

/// For a torrent that is added with no folder of its own.
[[nodiscard]] std::string usual_folder(api::Settings const& settings, std::span<std::string const> labels);
/// The folder in which a new torrent lies until it is complete. Empty if that is its own.
[[nodiscard]] std::string incomplete_folder(api::Settings const& settings, Record const& record);

/// The placement in which these files have other paths. If that renames the top folder, it renames the torrent.
[[nodiscard]] Placement with_paths(Torrent const& torrent, std::map<int, std::string> paths);
/// The placement in which `path`, a file or folder of the torrent, has another last part.
[[nodiscard]] Result<Placement> with_renamed(Torrent const& torrent, std::string const& path, std::string const& name);

} // namespace quid::node
