#include "quid/daemon/node/seedbox/folders.hpp"

#include <fmt/format.h>

namespace quid::node {

std::filesystem::path seedbox_folder(Settings const& settings) {
    return settings.seedbox_dir.empty() ? std::filesystem::path(settings.download_dir) / "Quid seedbox"
                                        : std::filesystem::path(settings.seedbox_dir);
}

std::filesystem::path unused_folder(std::filesystem::path const& parent, TorrentId const& torrent) {
    auto const name = to_hex(torrent).substr(0, 12);
    auto folder = parent / name;
    for (int number = 2; exists(symlink_status(folder)); ++number) {
        folder = parent / fmt::format("{}-{}", name, number);
    }
    return folder;
}

std::optional<std::int64_t> clear_away(std::filesystem::path const& folder) {
    std::error_code error;
    if (!is_directory(symlink_status(folder, error)) || remove(folder, error)) {
        return std::nullopt;
    }
    std::int64_t bytes = 0;
    for (std::filesystem::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        std::error_code no_file;
        auto const size = entry->is_symlink(no_file) ? 0 : entry->file_size(no_file);
        bytes += no_file ? 0 : static_cast<std::int64_t>(size);
    }
    return bytes;
}

} // namespace quid::node
