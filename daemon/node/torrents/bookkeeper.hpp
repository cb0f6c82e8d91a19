#pragma once

#include "quid/daemon/node/torrents/torrent.hpp"

namespace quid::node {

/// Keeps the store up to date with what the daemon does by itself, and keeps the daemon going while the store is full.
class Bookkeeper {
public:
    Bookkeeper(TorrentStore opened, std::filesystem::path folder);

    /// Logs a failure of the store, once, and goes on.
    void despite_store(std::function<void()> const& work);
    /// Why the store cannot be written, if it cannot.
    [[nodiscard]] std::string const& store_error() const { return store_error_; }

    // These throw if the store fails, and then change nothing.
    void update(Torrent& torrent, std::function<void(Record&)> const& edit);
    /// Gives it its id.
    void insert(StoredTorrent& torrent);
    void erase(Torrent const& torrent);
    /// A total that anyone has seen is already stored.
    void save_totals(std::vector<Torrent*> const& torrents);

    /// Reads the torrent's metainfo, with the paths that its files have on disk. Without it, peers supply it, as for a
    /// magnet link.
    void read_info(Torrent& torrent) const;
    /// Gives its stored .torrent file, which programs may copy, today's trackers and price. `read_info` does so too.
    void update_metainfo(Torrent const& torrent) const;
    [[nodiscard]] Lifetime lifetime_with(std::vector<Torrent*> const& torrents) const;

    TorrentStore store;
    /// Without the transfers of the torrents that are still there.
    Lifetime lifetime;

private:
    void update_metainfo(Torrent const& torrent, Source const& stored) const;

    std::filesystem::path folder_;
    std::string store_error_;
};

} // namespace quid::node
