// Received ciphertext waits in files, so that it outlives the process. They are not meant to reach the disk.
#pragma once

#include "quid/cashlib/exchange/services.hpp"
#include "quid/p2p/plugin/rate_meter.hpp"

#include <filesystem>

namespace quid::p2p {

class SpoolFile {
public:
    /// Where a lot gathers.
    enum class Place : std::uint8_t {
        /// Until `keep`. The system would write a slow lot's file to the disk, only to have it deleted.
        memory,
        /// In the mapped file, which saves a fast lot a copy.
        file,
        /// The same, but `set_aside` keeps it from counting as the process's memory.
        file_at_rest,
    };

    /// Claims the disk space now, because running out of it under a mapping would kill the process.
    [[nodiscard]] static Result<std::shared_ptr<SpoolFile>> create(std::filesystem::path const& path, std::size_t size,
                                                                   Place place);
    [[nodiscard]] static Result<std::shared_ptr<SpoolFile>> open(std::filesystem::path const& path);
    SpoolFile(std::filesystem::path path, MutableByteView mapping, Place place)
        : path_(std::move(path)), mapping_(mapping), place_(place) {}
    SpoolFile(SpoolFile const&) = delete;
    SpoolFile& operator=(SpoolFile const&) = delete;
    ~SpoolFile();

    [[nodiscard]] MutableByteView bytes() const { return mapping_; }
    [[nodiscard]] Place place() const { return place_; }
    /// The lot is whole, and must be in the file before anything is signed for it.
    [[nodiscard]] Result<> keep() const;
    /// These of its bytes are not needed for now.
    void set_aside(ByteView part) const;

private:
    std::filesystem::path path_;
    MutableByteView mapping_;
    Place place_;
};

/// The folder of spool files. Those of fast lots are used again, which saves the page faults of a new file.
class Spools {
public:
    Spools(std::filesystem::path folder, Jobs& jobs) : folder_(std::move(folder)), jobs_(jobs) {}

    /// At the start: maps the files that these records name, and deletes all others.
    [[nodiscard]] Result<> recover(std::vector<ExchangeRecord> const& records);

    void reserve(std::int64_t bytes, Then<SpoolId> then);
    void release(Instant now, SpoolId spool);
    /// Another lot of the largest size would have to do without memory.
    [[nodiscard]] bool is_full() const;
    [[nodiscard]] bool is_reserved(SpoolId spool) const;
    /// Null if the file is gone, or holds less than `bytes`.
    [[nodiscard]] std::shared_ptr<SpoolFile> find(SpoolId spool, std::int64_t bytes) const;
    /// Deletes the files that were released before `cutoff` and not used since.
    void trim(Instant cutoff);

private:
    struct Entry {
        std::shared_ptr<SpoolFile> file;
        std::optional<Instant> released;
    };

    [[nodiscard]] std::filesystem::path path_of(SpoolId spool) const;
    [[nodiscard]] SpoolFile::Place place_for(std::size_t size);
    void erase(std::map<SpoolId, Entry>::iterator entry);

    std::filesystem::path folder_;
    Jobs& jobs_;
    std::map<SpoolId, Entry> entries_;
    std::uint64_t next_id_ = 1;
    RateMeter turnover_;
    /// Of the spools that count as memory, also while they are being made.
    std::size_t resident_bytes_ = 0;
};

} // namespace quid::p2p
