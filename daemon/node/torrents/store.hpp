// torrents.db, and the .torrent files beside it.
#pragma once

#include "quid/daemon/node/files/holding.hpp"
#include "quid/daemon/node/torrents/record.hpp"

#include <filesystem>
#include <functional>

namespace quid::store {
class Database;
struct Schema;
} // namespace quid::store

namespace quid::node {

extern store::Schema const torrent_schema;

struct StoredTorrent {
    /// The control API's id. It is never used again.
    std::int64_t id = 0;
    Record record;
    Totals totals;
};

/// Call what changes it inside `durably` or `quickly`. A failing disk throws, and leaves the store as it was.
/// Any thread may use it.
class TorrentStore {
public:
    [[nodiscard]] static Result<TorrentStore> open(std::filesystem::path const& folder);
    TorrentStore(TorrentStore&& other) noexcept;
    ~TorrentStore();

    /// In the order of the queue.
    [[nodiscard]] std::vector<StoredTorrent> load();
    /// Puts it at the end of the queue, and returns its id.
    [[nodiscard]] std::int64_t insert(Record const& record);
    void erase(std::int64_t id);
    void save(std::int64_t id, Record const& record);
    void save(std::int64_t id, Totals const& totals);
    void save_order(std::vector<std::int64_t> const& ids);

    [[nodiscard]] Bytes resume_data(std::int64_t id);
    void save_resume_data(std::int64_t id, ByteView data);

    [[nodiscard]] Holdings holdings(std::int64_t id);
    void save(std::int64_t id, Holdings const& holdings);
    /// Does nothing if the torrent has been erased.
    void save_holding(std::int64_t id, int file, std::optional<Holding> const& holding);

    [[nodiscard]] std::filesystem::path metainfo_file(TorrentId const& key) const;
    void save_metainfo(TorrentId const& key, ByteView metainfo) const;

    /// Without the transfers of the torrents that are still there.
    [[nodiscard]] Lifetime lifetime();
    void save(Lifetime const& lifetime);

    /// Makes the saves in `work` one durable transaction.
    void durably(std::function<void()> const& work);
    /// The same without waiting for the disk: it outlives the process, but perhaps not a power cut.
    void quickly(std::function<void()> const& work);

private:
    TorrentStore(std::filesystem::path metainfo_folder, std::unique_ptr<store::Database> database);

    std::filesystem::path metainfo_folder_;
    std::unique_ptr<store::Database> database_;
};

} // namespace quid::node
