#include "quid/daemon/node/torrents/placement.hpp"

#include "quid/base/files.hpp"
#include "quid/base/text.hpp"
#include "quid/daemon/node/torrents/torrent.hpp"

#include <fcntl.h>
#include <libtorrent/torrent_info.hpp>
#include <sys/sendfile.h>
#include <sys/stat.h>

namespace quid::node {
namespace {

using Path = std::filesystem::path;

std::optional<dev_t> device_of(Path const& path) {
    struct stat facts{};
    return stat(path.c_str(), &facts) == 0 ? std::optional(facts.st_dev) : std::nullopt;
}

bool is_mount_point(Path const& path) {
    auto const device = device_of(path);
    return path == path.root_path() || (device && device != device_of(path.parent_path()));
}

bool is_there(Path const& path) {
    std::error_code unreachable;
    return exists(symlink_status(path, unreachable));
}

bool lies_under(std::string const& path, std::string const& prefix) {
    return path == prefix || path.starts_with(prefix + '/');
}

/// Skips holes, so that an unfinished download stays small.
bool copy_contents(int from, int to, std::stop_token const& stop) {
    constexpr off_t step = 16 << 20;
    for (auto at = lseek(from, 0, SEEK_DATA); at >= 0; at = lseek(from, at, SEEK_DATA)) {
        auto const length = std::min(lseek(from, at, SEEK_HOLE) - at, step);
        if (stop.stop_requested() || lseek(to, at, SEEK_SET) < 0 || sendfile(to, from, &at, length) <= 0) {
            return false;
        }
    }
    return errno == ENXIO && ftruncate(to, lseek(from, 0, SEEK_END)) == 0 && fsync(to) == 0;
}

/// The original goes only once its copy is on the disk.
Result<> move_across_drives(Path const& from, Path const& to, std::stop_token const& stop) {
    if (std::error_code error; is_symlink(from, error)) {
        remove(to, error);
        copy_symlink(from, to, error);
        return error || unlink(from.c_str()) != 0 ? file_error("move", from) : Result<>();
    }
    Descriptor const original(open(from.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat facts{};
    if (!original || fstat(original.get(), &facts) != 0) {
        return file_error("read", from);
    }
    Descriptor const copy(open(to.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, facts.st_mode));
    Descriptor const folder(open(to.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!copy || !copy_contents(original.get(), copy.get(), stop) || fsync(folder.get()) != 0 ||
        unlink(from.c_str()) != 0) {
        auto error = file_error("move a file to", to);
        unlink(to.c_str());
        return error;
    }
    return {};
}

void remove_empty_folders(Path const& file, Path const& top) {
    for (auto folder = file.parent_path(); folder != top && rmdir(folder.c_str()) == 0;) {
        folder = folder.parent_path();
    }
}

Result<> move_one(Path const& from, Path const& to, Path const& top, std::stop_token const& stop) {
    if (!is_there(from)) {
        return {};
    }
    std::error_code shown_by_rename;
    create_directories(to.parent_path(), shown_by_rename);
    if (::rename(from.c_str(), to.c_str()) != 0) {
        QUID_CHECK(errno == EXDEV ? move_across_drives(from, to, stop) : Result<>(file_error("move a file to", to)));
    }
    remove_empty_folders(from, top);
    return {};
}

} // namespace

Result<> place_in(Placement& placement, Path const& folder) {
    std::error_code error;
    create_directories(folder, error);
    auto mount_point = error ? Path() : canonical(folder, error);
    if (error) {
        return fail("cannot use the folder {}: {}", folder.string(), error.message());
    }
    while (!is_mount_point(mount_point)) {
        mount_point = mount_point.parent_path();
    }
    placement.folder = folder;
    placement.mount_point = mount_point;
    return {};
}

bool drive_is_mounted(Placement const& placement) {
    return is_mount_point(placement.mount_point);
}

bool data_is_missing(Torrent const& torrent) {
    auto const& record = torrent.record;
    return !drive_is_mounted(record.placement) || !device_of(record.placement.folder) ||
           (record.has_data && torrent.info && !device_of(torrent.root()));
}

Result<Placement> with_renamed(Torrent const& torrent, std::string const& path, std::string const& name) {
    if (name.empty() || name == "." || name == ".." || name.size() > NAME_MAX || name.find('/') != std::string::npos ||
        printable(name) != name) {
        return fail("a name has 1 to {} bytes, no slash or control character, and is not . or ..", NAME_MAX);
    }
    auto const new_path = path.substr(0, path.rfind('/') + 1) + name;
    auto placement = torrent.record.placement;
    std::map<int, std::string> renamed;
    for (auto& [index, on_disk] : placement.renamed) {
        renamed[index] = std::move(on_disk);
    }
    bool found = false;
    for (auto const file : torrent.info ? real_files(*torrent.info) : std::vector<int>()) {
        auto const old_path = torrent.info->files().file_path(lt::file_index_t(file));
        if (lies_under(old_path, path)) {
            renamed[file] = new_path + old_path.substr(path.size());
            found = true;
        } else if (lies_under(old_path, new_path)) {
            return fail("the torrent already has {}", new_path);
        }
    }
    if (!found) {
        return fail("the torrent has no file or folder {}", path);
    }
    placement.renamed.clear();
    for (auto& [index, on_disk] : renamed) {
        placement.renamed.push_back({index, std::move(on_disk)});
    }
    if (new_path == name) {
        placement.name = name;
    }
    return placement;
}

Move Move::of(Torrent const& torrent, Placement const& destination) {
    Move move{.old_folder = torrent.record.placement.folder, .new_folder = destination.folder};
    if (!torrent.info) {
        return move;
    }
    std::map<int, std::string_view> renamed;
    for (auto const& [index, path] : destination.renamed) {
        renamed[index] = path;
    }
    std::error_code missing;
    bool const same_folder = equivalent(move.old_folder, move.new_folder, missing);
    auto const add = [&](std::string_view from, std::string_view to) {
        if (!same_folder || from != to) {
            move.files.push_back({move.old_folder / from, move.new_folder / to});
        }
    };
    for (auto const file : real_files(*torrent.info)) {
        auto const path = torrent.info->files().file_path(lt::file_index_t(file));
        add(path, renamed.contains(file) ? renamed[file] : path);
    }
    // libtorrent keeps the ends of unwanted files here.
    auto const parts = fmt::format(".{}.parts", torrent.record.hashes.names().back());
    add(parts, parts);
    return move;
}

Result<> Move::check() const {
    for (auto const& [from, to] : files) {
        if (is_there(from) && is_there(to)) {
            return fail("{} already exists: remove it, or choose another place", to.string());
        }
    }
    return {};
}

Result<> Move::run(std::stop_token const& stop) const {
    for (auto file = files.begin(); file != files.end(); ++file) {
        auto moved = move_one(file->from, file->to, old_folder, stop);
        if (moved) {
            continue;
        }
        remove_empty_folders(file->to, new_folder);
        while (file != files.begin() && !stop.stop_requested()) {
            --file;
            std::ignore = move_one(file->to, file->from, new_folder, stop);
        }
        return moved;
    }
    return {};
}

} // namespace quid::node
