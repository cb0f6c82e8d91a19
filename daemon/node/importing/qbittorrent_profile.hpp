#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace quid::node {

/// What qBittorrent's settings say about folders. A torrent that it manages automatically records no destination.
class QbittorrentProfile {
public:
    /// From the folder that holds the list of torrents. The settings need not be there.
    explicit QbittorrentProfile(std::filesystem::path const& folder);

    /// A portable profile stores paths from its own folder.
    [[nodiscard]] std::string absolute(std::string const& path) const;
    /// Where a download of that category goes once it is complete. Empty if it stays where it is.
    [[nodiscard]] std::string destination_of(std::string const& category) const;

private:
    struct Category {
        std::string folder;
        bool has_incomplete_folder = false;
    };

    std::filesystem::path base_;
    std::filesystem::path default_folder_;
    bool has_incomplete_folder_ = false;
    std::map<std::string, Category> categories_;
};

} // namespace quid::node
