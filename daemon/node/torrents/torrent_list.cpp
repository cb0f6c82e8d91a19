#include "quid/daemon/node/torrents/torrent_list.hpp"

namespace quid::node {

Torrent& TorrentList::insert(StoredTorrent stored) {
    auto& torrent = torrents_[stored.id];
    static_cast<StoredTorrent&>(torrent) = std::move(stored);
    torrent.touched = wall_clock();
    torrent.position = queue_.size();
    queue_.push_back(&torrent);
    index(torrent);
    return torrent;
}

void TorrentList::index(Torrent& torrent) {
    ++revision_;
    for (auto const& hash : torrent.record.hashes.names()) {
        by_hash_[hash] = &torrent;
    }
}

Torrent TorrentList::extract(Torrent& torrent) {
    ++revision_;
    for (auto const& hash : torrent.record.hashes.names()) {
        by_hash_.erase(hash);
    }
    std::erase(queue_, &torrent);
    auto const now = wall_clock();
    while (!removed_.empty() && now - removed_.front().second > recently) {
        removed_.pop_front();
    }
    removed_.emplace_back(torrent.id, now);
    return std::move(torrents_.extract(removed_.back().first).mapped());
}

TorrentList::Selection TorrentList::by_id() {
    Selection all;
    all.reserve(torrents_.size());
    for (auto& [id, torrent] : torrents_) {
        all.push_back(&torrent);
    }
    return all;
}

Torrent* TorrentList::find(std::int64_t id) {
    auto const found = torrents_.find(id);
    return found == torrents_.end() ? nullptr : &found->second;
}

Torrent* TorrentList::find(std::string const& hash) {
    auto const found = by_hash_.find(hash);
    return found == by_hash_.end() ? nullptr : found->second;
}

std::vector<std::int64_t> TorrentList::recently_removed() const {
    std::vector<std::int64_t> ids;
    auto const now = wall_clock();
    for (auto const& [id, time] : removed_) {
        if (now - time <= recently) {
            ids.push_back(id);
        }
    }
    return ids;
}

} // namespace quid::node
