#pragma once

#include <filesystem>
#include <map>
#include <thread>

namespace quid::node {

class Library;

/// Adds the .torrent and .magnet files that appear in the settings' watch-dir, and renames each to NAME.added.
/// It polls, because network drives report no changes.
class WatchFolder {
public:
    explicit WatchFolder(Library& library);

private:
    struct Sighting {
        std::uintmax_t size = 0;
        std::filesystem::file_time_type modified;
        /// It is not read again until it changes.
        bool tried = false;
    };

    void scan(std::filesystem::path const& folder);
    /// Throws if the fault is not the file's, so that it is tried again.
    void take(std::filesystem::path const& file);

    Library& library_;
    std::map<std::filesystem::path, Sighting> seen_;
    std::string last_complaint_;
    std::jthread thread_;
};

} // namespace quid::node
