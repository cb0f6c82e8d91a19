#include "quid/p2p/plugin/spools.hpp"

#include "quid/base/files.hpp"
#include "quid/p2p/plugin/running_clock.hpp"
#include "quid/p2p/policy/lot_pace.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cerrno>

namespace quid::p2p {
namespace {

/// From this many bytes a second, files are used again so often that the system writes a tenth of their data at most.
constexpr std::int64_t fast_lots = 32 << 20;
constexpr std::size_t most_resident_bytes = 66 << 20;

Result<std::shared_ptr<SpoolFile>> map_spool(Descriptor const& file, std::size_t size,
                                             std::filesystem::path const& path, SpoolFile::Place place) {
    bool const is_file = place != SpoolFile::Place::memory;
    void* const mapping = ::mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                 is_file ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, is_file ? file.get() : -1, 0);
    if (mapping == MAP_FAILED) {
        return file_error("map", path);
    }
    return std::make_shared<SpoolFile>(path, MutableByteView(static_cast<std::uint8_t*>(mapping), size), place);
}

} // namespace

Result<std::shared_ptr<SpoolFile>> SpoolFile::create(std::filesystem::path const& path, std::size_t size, Place place) {
    Descriptor const file(::open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    if (file) {
        errno = ::posix_fallocate(file.get(), 0, static_cast<off_t>(size));
    }
    if (!file || errno != 0) {
        auto error = file_error("write", path);
        ::unlink(path.c_str());
        return error;
    }
    QUID_TRY(spool, map_spool(file, size, path, place));
    if (place != Place::file_at_rest) {
        // Takes the page faults here instead of on the network thread.
        ::madvise(spool->bytes().data(), size, MADV_POPULATE_WRITE);
    }
    return spool;
}

Result<std::shared_ptr<SpoolFile>> SpoolFile::open(std::filesystem::path const& path) {
    Descriptor const file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
    if (!file) {
        return file_error("open", path);
    }
    return map_spool(file, ::lseek(file.get(), 0, SEEK_END), path, Place::file_at_rest);
}

Result<> SpoolFile::keep() const {
    if (place_ != Place::memory) {
        return {};
    }
    Descriptor const file(::open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    for (auto rest = mapping_; !rest.empty();) {
        auto const written = ::write(file.get(), rest.data(), rest.size());
        if (written < 0) {
            return file_error("write", path_);
        }
        rest = rest.subspan(written);
    }
    return {};
}

void SpoolFile::set_aside(ByteView part) const {
    if (place_ == Place::file_at_rest) {
        // The file keeps what a neighbour in the same page has written.
        auto const offset = static_cast<std::size_t>(part.data() - mapping_.data());
        auto const start = offset - offset % static_cast<std::size_t>(::getpagesize());
        ::madvise(mapping_.data() + start, offset + part.size() - start, MADV_DONTNEED);
    }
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

SpoolFile::Place Spools::place_for(std::size_t size) {
    // Those that are free are too small, or they would have been taken.
    if (resident_bytes_ + size > most_resident_bytes) {
        trim(Instant::max());
    }
    if (resident_bytes_ + size > most_resident_bytes) {
        return SpoolFile::Place::file_at_rest;
    }
    return turnover_.rate(running_clock()) >= fast_lots ? SpoolFile::Place::file : SpoolFile::Place::memory;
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
    auto const place = place_for(std::bit_ceil(size));
    auto const room = place == SpoolFile::Place::memory ? size : std::bit_ceil(size);
    auto const resident = place == SpoolFile::Place::file_at_rest ? 0 : room;
    resident_bytes_ += resident;
    jobs_.run(
        Lane::bulk, [path = path_of(spool), room, place] { return SpoolFile::create(path, room, place); },
        [this, spool, resident, then = std::move(then)](Instant now, Result<std::shared_ptr<SpoolFile>> file) {
            resident_bytes_ -= file ? 0 : resident;
            then(now, std::move(file).map([&](std::shared_ptr<SpoolFile> created) {
                entries_[spool].file = std::move(created);
                return spool;
            }));
        });
}

void Spools::release(Instant now, SpoolId spool) {
    auto const entry = entries_.find(spool);
    if (entry == entries_.end()) {
        return;
    }
    entry->second.released = now;
    turnover_.add(now, entry->second.file->bytes().size());
    if (entry->second.file->place() == SpoolFile::Place::memory || turnover_.rate(now) < fast_lots) {
        erase(entry);
    }
}

bool Spools::is_full() const {
    std::size_t reserved = LotPace::largest_lot;
    for (auto const& [spool, entry] : entries_) {
        reserved += entry.released ? 0 : entry.file->bytes().size();
    }
    return reserved > most_resident_bytes;
}

bool Spools::is_reserved(SpoolId spool) const {
    auto const entry = entries_.find(spool);
    return entry != entries_.end() && !entry->second.released;
}

std::shared_ptr<SpoolFile> Spools::find(SpoolId spool, std::int64_t bytes) const {
    auto const entry = entries_.find(spool);
    return entry != entries_.end() && std::ssize(entry->second.file->bytes()) >= bytes ? entry->second.file : nullptr;
}

void Spools::trim(Instant cutoff) {
    for (auto next = entries_.begin(); next != entries_.end();) {
        if (auto const entry = next++; entry->second.released && *entry->second.released < cutoff) {
            erase(entry);
        }
    }
}

void Spools::erase(std::map<SpoolId, Entry>::iterator entry) {
    auto& file = entry->second.file;
    resident_bytes_ -= file->place() == SpoolFile::Place::file_at_rest ? 0 : file->bytes().size();
    jobs_.submit(Lane::store, [path = path_of(entry->first), mapped = std::move(file)] {
        ::unlink(path.c_str());
        return [](Instant) {};
    });
    entries_.erase(entry);
}

} // namespace quid::p2p
