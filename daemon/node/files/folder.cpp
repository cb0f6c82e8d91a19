#include "quid/daemon/node/files/folder.hpp"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <array>

namespace quid::node {
namespace {

constexpr std::int64_t nanoseconds_a_second = 1'000'000'000;

/// Nothing if the path leads nowhere.
std::optional<struct statx> facts_at(int folder, std::string const& path, int flags,
                                     std::filesystem::path const& shown) {
    struct statx facts{};
    if (statx(folder, path.c_str(), flags, STATX_BASIC_STATS | STATX_BTIME, &facts) == 0) {
        return facts;
    }
    if (errno != ENOENT && errno != ENOTDIR && errno != ELOOP) {
        throw FileFailure("look at", shown / path);
    }
    return std::nullopt;
}

Stamp stamp_from(struct statx const& facts) {
    // Dates past the year 2262 wrap around, which still tells them apart.
    auto const in_nanoseconds = [](statx_timestamp const& time) {
        return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * nanoseconds_a_second + time.tv_nsec);
    };
    return {.device = makedev(facts.stx_dev_major, facts.stx_dev_minor),
            .inode = facts.stx_ino,
            .born = (facts.stx_mask & STATX_BTIME) != 0 ? in_nanoseconds(facts.stx_btime) : 0,
            .modified = in_nanoseconds(facts.stx_mtime),
            .touched = in_nanoseconds(facts.stx_ctime),
            .size = static_cast<std::int64_t>(facts.stx_size)};
}

std::string last_name(std::string const& path) {
    return path.substr(path.rfind('/') + 1);
}

/// Skips holes, so that an unfinished download stays small.
bool copy_contents(int from, int to, std::stop_token const& stop) {
    constexpr off_t step = 16 << 20;
    for (auto at = lseek(from, 0, SEEK_DATA); at >= 0; at = lseek(from, at, SEEK_DATA)) {
        auto const length = std::min(lseek(from, at, SEEK_HOLE) - at, step);
        errno = ECANCELED;
        if (stop.stop_requested() || lseek(to, at, SEEK_SET) < 0 || sendfile(to, from, &at, length) <= 0) {
            return false;
        }
    }
    return errno == ENXIO && ftruncate(to, lseek(from, 0, SEEK_END)) == 0;
}

/// As far as the file system has such things, and we may set them.
void copy_attributes(int from, int to) {
    struct stat facts{};
    if (fstat(from, &facts) == 0) {
        std::ignore = fchown(to, static_cast<uid_t>(-1), facts.st_gid);
        std::ignore = fchown(to, facts.st_uid, static_cast<gid_t>(-1));
        fchmod(to, facts.st_mode & ACCESSPERMS);
        futimens(to, std::array{facts.st_atim, facts.st_mtim}.data());
    }
}

bool rename_to_free_name(int folder, std::string const& name, int new_folder, std::string const& new_name) {
    if (renameat2(folder, name.c_str(), new_folder, new_name.c_str(), RENAME_NOREPLACE) == 0) {
        return true;
    }
    // NFS refuses the flag, but only after the kernel has found the new name free.
    return errno == EINVAL && renameat(folder, name.c_str(), new_folder, new_name.c_str()) == 0;
}

} // namespace

FileFailure::FileFailure(std::string_view action, std::filesystem::path const& path, int error_number)
    : std::runtime_error(
          fmt::format("cannot {} {}: {}", action, path.string(), std::generic_category().message(error_number))),
      number_(error_number) {}

Folder::Folder(std::filesystem::path const& path) {
    std::error_code error;
    path_ = canonical(path, error);
    if (error) {
        throw FileFailure("use the folder", path, error.value());
    }
    descriptor_ = Descriptor(open(path_.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!descriptor_) {
        throw FileFailure("use the folder", path);
    }
}

Stamp Folder::stamp() const {
    return stamp_of(descriptor_);
}

Sight Folder::look(std::string const& path) const {
    Sight sight;
    for (std::size_t end = path.find('/');; end = path.find('/', end + 1)) {
        auto const start = path.substr(0, end);
        auto facts = facts_at(descriptor_.get(), start, AT_SYMLINK_NOFOLLOW, path_);
        if (facts && S_ISLNK(facts->stx_mode)) {
            if (sight.link.empty()) {
                sight.obstacle = sight.link = start;
            }
            facts = facts_at(descriptor_.get(), start, 0, path_);
        }
        if (!facts) {
            return sight;
        }
        if (end != std::string::npos && S_ISDIR(facts->stx_mode)) {
            continue;
        }
        sight.obstacle = sight.link.empty() ? start : sight.link;
        if (end == std::string::npos) {
            sight.kind = S_ISREG(facts->stx_mode) ? Sight::Kind::file : Sight::Kind::other;
            sight.stamp = stamp_from(*facts);
            sight.mode = facts->stx_mode & ALLPERMS;
            sight.bytes_on_disk = static_cast<std::int64_t>(facts->stx_blocks) * S_BLKSIZE;
            sight.has_hard_links = sight.kind == Sight::Kind::file && facts->stx_nlink > 1;
        }
        return sight;
    }
}

std::optional<std::string> Folder::link_text(std::string const& path) const {
    std::error_code no_link;
    auto const text = read_symlink(path_ / path, no_link);
    return no_link ? std::nullopt : std::optional(text.string());
}

Descriptor Folder::parent_of(std::string const& path, Missing missing) const {
    constexpr int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    Descriptor parent(openat(descriptor_.get(), ".", flags));
    for (std::size_t start = 0, end = 0; parent && (end = path.find('/', start)) != std::string::npos;
         start = end + 1) {
        auto const name = path.substr(start, end - start);
        if (missing == Missing::create && mkdirat(parent.get(), name.c_str(), ACCESSPERMS) != 0 && errno != EEXIST) {
            throw FileFailure("make the folder", path_ / path.substr(0, end));
        }
        Descriptor next(openat(parent.get(), name.c_str(), flags));
        if (!next) {
            throw FileFailure("use the folder", path_ / path.substr(0, end));
        }
        parent = std::move(next);
    }
    if (!parent) {
        throw FileFailure("use the folder", path_);
    }
    return parent;
}

Descriptor Folder::open_to_read(std::string const& path) const {
    // A named pipe in the file's place must not make us wait.
    Descriptor file(openat(descriptor_.get(), path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!file) {
        throw FileFailure("read", path_ / path);
    }
    return file;
}

Descriptor Folder::open_to_write(std::string const& path) const {
    auto const parent = parent_of(path, Missing::fail);
    Descriptor file(openat(parent.get(), last_name(path).c_str(), O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    if (!file) {
        throw FileFailure("write", path_ / path);
    }
    return file;
}

Descriptor Folder::create(std::string const& path, unsigned mode) const {
    auto const parent = parent_of(path, Missing::create);
    Descriptor file(openat(parent.get(), last_name(path).c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (!file) {
        throw FileFailure("create", path_ / path);
    }
    return file;
}

void Folder::create_link(std::string const& path, std::string const& text) const {
    auto const parent = parent_of(path, Missing::create);
    if (symlinkat(text.c_str(), parent.get(), last_name(path).c_str()) != 0) {
        throw FileFailure("create", path_ / path);
    }
}

bool Folder::rename(std::string const& path, Folder const& target, std::string const& new_path) const {
    auto const parent = parent_of(path, Missing::fail);
    auto const new_parent = target.parent_of(new_path, Missing::create);
    if (rename_to_free_name(parent.get(), last_name(path), new_parent.get(), last_name(new_path))) {
        return true;
    }
    if (errno != EXDEV) {
        throw FileFailure("move a file to", target.path_ / new_path);
    }
    return false;
}

void Folder::copy(std::string const& path, Folder const& target, std::string const& new_path,
                  std::string const& scratch_name, Existing existing, std::stop_token const& stop) const {
    auto const original = open_to_read(path);
    auto const before = stamp_of(original);
    auto const parent = target.parent_of(new_path, Missing::create);
    auto const name = last_name(new_path);
    unlinkat(parent.get(), scratch_name.c_str(), 0); // from a copy that a crash cut short
    Descriptor const copy(
        openat(parent.get(), scratch_name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
    auto const take_name = [&] {
        copy_attributes(original.get(), copy.get());
        errno = EBUSY;
        return stamp_of(original) == before && fsync(copy.get()) == 0 &&
               (existing == Existing::keep
                    ? rename_to_free_name(parent.get(), scratch_name, parent.get(), name)
                    : renameat(parent.get(), scratch_name.c_str(), parent.get(), name.c_str()) == 0);
    };
    if (!copy || !copy_contents(original.get(), copy.get(), stop) || !take_name()) {
        int const cause = errno;
        unlinkat(parent.get(), scratch_name.c_str(), 0);
        throw FileFailure("copy a file to", target.path_ / new_path, cause);
    }
    if (Descriptor const listing(openat(parent.get(), ".", O_RDONLY | O_CLOEXEC)); listing) {
        fsync(listing.get());
    }
}

void Folder::remove(std::string const& path) const {
    auto const parent = parent_of(path, Missing::fail);
    if (unlinkat(parent.get(), last_name(path).c_str(), 0) != 0 && errno != ENOENT) {
        throw FileFailure("delete", path_ / path);
    }
}

void Folder::remove_empty_folders(std::string const& path) const try {
    for (auto end = path.rfind('/'); end != std::string::npos; end = path.rfind('/', end - 1)) {
        auto const folder = path.substr(0, end);
        if (unlinkat(parent_of(folder, Missing::fail).get(), last_name(folder).c_str(), AT_REMOVEDIR) != 0) {
            return;
        }
    }
} catch (FileFailure const&) { // NOLINT(bugprone-empty-catch): a folder that cannot be reached may stay
}

void Folder::set_mode_and_date(std::string const& path, Sight const& model) const {
    auto const parent = parent_of(path, Missing::fail);
    Descriptor const folder(openat(parent.get(), last_name(path).c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
    timespec const date{model.stamp.modified / nanoseconds_a_second, model.stamp.modified % nanoseconds_a_second};
    fchmod(folder.get(), model.mode);
    futimens(folder.get(), std::array{date, date}.data());
}

Stamp stamp_of(Descriptor const& file) {
    auto const facts = facts_at(file.get(), "", AT_EMPTY_PATH, "an open file");
    return facts ? stamp_from(*facts) : Stamp();
}

std::optional<Stamp> stamp_at(std::filesystem::path const& path) try {
    auto const facts = facts_at(AT_FDCWD, path, 0, {});
    return facts ? std::optional(stamp_from(*facts)) : std::nullopt;
} catch (FileFailure const&) {
    return std::nullopt;
}

std::size_t read_at(Descriptor const& file, std::int64_t offset, std::span<char> buffer, std::string const& name) {
    std::size_t done = 0;
    while (done < buffer.size()) {
        auto const got =
            pread(file.get(), buffer.data() + done, buffer.size() - done, offset + static_cast<off_t>(done));
        if (got < 0) {
            throw FileFailure("read", name);
        }
        if (got == 0) {
            break;
        }
        done += got;
    }
    return done;
}

void write_at(Descriptor const& file, std::int64_t offset, std::span<char const> data, std::string const& name) {
    while (!data.empty()) {
        auto const written = pwrite64(file.get(), data.data(), data.size(), offset);
        if (written < 0) {
            throw FileFailure("write", name);
        }
        offset += written;
        data = data.subspan(written);
    }
}

bool is_mount_point(std::filesystem::path const& path) {
    auto const here = stamp_at(path);
    auto const above = stamp_at(path.parent_path());
    return path == path.root_path() || (here && (!above || here->device != above->device));
}

} // namespace quid::node
