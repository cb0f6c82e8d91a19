// Received ciphertext waits in memory-mapped files, so that it outlives the process without being copied again.
#pragma once

#include "quid/cashlib/exchange/services.hpp"

#include <filesystem>

namespace quid::p2p {

class SpoolFile {
public:
    /// Claims the disk space now, because running out of it under a mapping would kill the process.
    [[nodiscard]] static Result<std::shared_ptr<SpoolFile>> create(std::filesystem::path const& path, std::size_t size);
    [[nodiscard]] static Result<std::shared_ptr<SpoolFile>> open(std::filesystem::path const& path);

    explicit SpoolFile(MutableByteView mapping) : mapping_(mapping) {}
    SpoolFile(SpoolFile const&) = delete;
    SpoolFile& operator=(SpoolFile const&) = delete;
    ~SpoolFile();

    [[nodiscard]] MutableByteView bytes() const { return mapping_; }

private:
    MutableByteView mapping_;
};

/// The folder of spool files. Released ones are used again, which saves the page faults of a new file.
class Spools {
public:
    Spools(std::filesystem::path folder, Jobs& jobs) : folder_(std::move(folder)), jobs_(jobs) {}

    /// At the start: maps the files that these records name, and deletes all others.
    [[nodiscard]] Result<> recover(std::vector<ExchangeRecord> const& records);

    void reserve(std::int64_t bytes, Then<SpoolId> then);
    void release(Instant now, SpoolId spool);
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

    std::filesystem::path folder_;
    Jobs& jobs_;
    std::map<SpoolId, Entry> entries_;
    std::uint64_t next_id_ = 1;
};

} // namespace quid::p2p
