#include "quid/daemon/node/seedbox/folders.hpp"

#include "quid/daemon/node/files/folder.hpp"
#include "quid/daemon/node/seedbox/store.hpp"
#include "quid/daemon/node/torrents/placement.hpp"

#include <fmt/format.h>

namespace quid::node {

std::filesystem::path seedbox_folder(Settings const& settings) {
    return settings.seedbox_dir.empty() ? std::filesystem::path(settings.download_dir) / "Quid seedbox"
                                        : std::filesystem::path(settings.seedbox_dir);
}

Result<> prepare_seedbox_folder(std::filesystem::path const& folder, SeedboxStore& store) {
    auto const known = store.mount_point_of(folder);
    if (known && !is_mount_point(*known)) {
        return fail_for_now("the drive at {} is not mounted. Mount it, or give the seedbox another --folder", *known);
    }
    QUID_TRY(site, prepare_site(folder));
    if (known != site.mount_point) {
        store.save_mount_point(folder, site.mount_point);
    }
    return {};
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
