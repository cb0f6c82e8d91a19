#include "quid/p2p/plugin/spools.hpp"

#include "quid/base/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cerrno>

namespace quid::p2p {
namespace {

Result<std::shared_ptr<SpoolFile>> map_spool(Descriptor const& file, std::size_t size,
                                             std::filesystem::path const& path) {
    void* const mapping = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (mapping == MAP_FAILED) {
        return file_error("map", path);
    }
    return std::make_shared<SpoolFile>(MutableByteView(static_cast<std::uint8_t*>(mapping), size));
}

} // namespace

Result<std::shared_ptr<SpoolFile>> SpoolFile::create(std::filesystem::path const& path, std::size_t size) {
    Descriptor const file(::open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    if (file) {
        errno = ::posix_fallocate(file.get(), 0, static_cast<off_t>(size));
    }
    if (!file || errno != 0) {
        auto error = file_error("write", path);
        ::unlink(path.c_str());
        return error;
    }
    QUID_TRY(spool, map_spool(file, size, path));
    // Takes the page faults here instead of on the network thread.
    ::madvise(spool->bytes().data(), size, MADV_POPULATE_WRITE);
    return spool;
}

Result<std::shared_ptr<SpoolFile>> SpoolFile::open(std::filesystem::path const& path) {
    Descriptor const file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
    if (!file) {
        return file_error("open", path);
    }
    return map_spool(file, ::lseek(file.get(), 0, SEEK_END), path);
}

SpoolFile::~SpoolFile() {
    ::munmap(mapping_.data(), mapping_.size());
}

std::filesystem::path Spools::path_of(SpoolId spool) const {
    return folder_ / std::to_string(static_cast<std::uint64_t>(spool));
}

Result<> Spools::recover(std::vector<ExchangeRecord> const& records) {
    QUID_CHECK(make_private_folder(folder_));
    std::set<std::filesystem::path> in_use;
    for (auto const& record : records) {
        if (auto const& lot = received_lot_of(record)) {
            next_id_ = std::max(next_id_, static_cast<std::uint64_t>(lot->spool) + 1);
            in_use.insert(path_of(lot->spool));
            // A file that a power cut took shows as a lost lot, when its exchange asks for it.
            if (auto file = SpoolFile::open(path_of(lot->spool))) {
                entries_[lot->spool].file = std::move(*file);
            }
        }
    }
    std::error_code ignored;
    for (auto const& entry : std::filesystem::directory_iterator(folder_, ignored)) {
        if (!in_use.contains(entry.path())) {
            std::filesystem::remove(entry.path(), ignored);
        }
    }
    return {};
}

void Spools::reserve(std::int64_t bytes, Then<SpoolId> then) {
    auto const size = static_cast<std::size_t>(bytes);
    auto best = entries_.end();
    for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
        auto const& [file, released] = entry->second;
        // A job of a withdrawn lot may still be reading the file.
        bool const is_free = released && file.use_count() == 1;
        if (is_free && file->bytes().size() >= size &&
            (best == entries_.end() || file->bytes().size() < best->second.file->bytes().size())) {
            best = entry;
        }
    }
    if (best != entries_.end()) {
        best->second.released.reset();
        jobs_.run(Lane::bulk, [spool = best->first] { return Result<SpoolId>(spool); }, std::move(then));
        return;
    }
    SpoolId const spool{next_id_++};
    jobs_.run(
        Lane::bulk, [path = path_of(spool), size] { return SpoolFile::create(path, std::bit_ceil(size)); },
        [this, spool, then = std::move(then)](Instant now, Result<std::shared_ptr<SpoolFile>> file) {
            then(now, std::move(file).map([&](std::shared_ptr<SpoolFile> created) {
                entries_[spool].file = std::move(created);
                return spool;
            }));
        });
}

void Spools::release(Instant now, SpoolId spool) {
    if (auto const entry = entries_.find(spool); entry != entries_.end()) {
        entry->second.released = now;
    }
}

std::shared_ptr<SpoolFile> Spools::find(SpoolId spool, std::int64_t bytes) const {
    auto const entry = entries_.find(spool);
    return entry != entries_.end() && std::ssize(entry->second.file->bytes()) >= bytes ? entry->second.file : nullptr;
}

void Spools::trim(Instant cutoff) {
    for (auto entry = entries_.begin(); entry != entries_.end();) {
        if (!entry->second.released || *entry->second.released >= cutoff) {
            ++entry;
            continue;
        }
        jobs_.submit(Lane::store, [path = path_of(entry->first), file = std::move(entry->second.file)] {
            ::unlink(path.c_str());
            return [](Instant) {};
        });
        entry = entries_.erase(entry);
    }
}

} // namespace quid::p2p
