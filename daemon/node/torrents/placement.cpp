#include "quid/daemon/node/torrents/placement.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/node/files/folder.hpp"
#include "quid/daemon/node/torrents/torrent.hpp"

#include <libtorrent/torrent_info.hpp>

#include <climits>

namespace quid::node {
namespace {

bool lies_under(std::string const& path, std::string const& prefix) {
    return path == prefix || path.starts_with(prefix + '/');
}

} // namespace

Result<Site> prepare_site(std::filesystem::path const& folder) {
    std::error_code error;
    create_directories(folder, error);
    auto mount_point = error ? std::filesystem::path() : canonical(folder, error);
    if (error) {
        return fail("cannot use the folder {}: {}", folder.string(), error.message());
    }
    while (!is_mount_point(mount_point)) {
        mount_point = mount_point.parent_path();
    }
    return Site{folder, mount_point};
}

Placement at_site(Placement placement, Site const& site) {
    placement.folder = site.folder;
    placement.mount_point = site.mount_point;
    return placement;
}

Site final_site(Record const& record) {
    return record.final_folder.empty() ? Site{record.placement.folder, record.placement.mount_point}
                                       : Site{record.final_folder, record.final_mount_point};
}

void set_final_site(Record& record, Site const& site) {
    bool const is_there = site.folder == record.placement.folder;
    record.final_folder = is_there ? "" : site.folder;
    record.final_mount_point = is_there ? "" : site.mount_point;
}

std::string usual_folder(Settings const& settings, std::span<std::string const> labels) {
    for (auto const& label : labels) {
        if (auto const own = settings.label_dirs.find(label); own != settings.label_dirs.end()) {
            return own->second;
        }
    }
    return settings.download_dir;
}

std::string incomplete_folder(Settings const& settings, Record const& record) {
    // The seedbox has its space in its own folder.
    bool const is_download = !record.has_data && !record.is_seedbox_choice && record.final_folder.empty();
    return settings.incomplete_dir_enabled && is_download ? settings.incomplete_dir : "";
}

Placement with_paths(Torrent const& torrent, std::map<int, std::string> paths) {
    auto placement = torrent.record.placement;
    auto const top_of = [](std::string const& path) { return path.substr(0, path.find('/')); };
    if (paths.size() == torrent.file_count) {
        auto const& [file, path] = *paths.begin();
        if (top_of(path) != top_of(torrent.info->files().file_path(lt::file_index_t(file)))) {
            placement.name = top_of(path);
        }
    }
    for (auto& [file, path] : std::exchange(placement.renamed, {})) {
        paths.try_emplace(file, std::move(path));
    }
    for (auto& [file, path] : paths) {
        placement.renamed.push_back({file, std::move(path)});
    }
    return placement;
}

Result<Placement> with_renamed(Torrent const& torrent, std::string const& path, std::string const& name) {
    if (name.empty() || name == "." || name == ".." || name.size() > NAME_MAX || name.find('/') != std::string::npos ||
        printable(name) != name) {
        return fail("a name has 1 to {} bytes, no slash or control character, and is not . or ..", NAME_MAX);
    }
    auto const new_path = path.substr(0, path.rfind('/') + 1) + name;
    std::map<int, std::string> renamed;
    for (auto const file : torrent.info ? real_files(*torrent.info) : std::vector<int>()) {
        auto const old_path = torrent.info->files().file_path(lt::file_index_t(file));
        if (lies_under(old_path, path)) {
            renamed[file] = new_path + old_path.substr(path.size());
        } else if (lies_under(old_path, new_path)) {
            return fail("the torrent already has {}", new_path);
        }
    }
    if (renamed.empty()) {
        return fail("the torrent has no file or folder {}", path);
    }
    return with_paths(torrent, std::move(renamed));
}

} // namespace quid::node
