#pragma once

#include "quid/daemon/node/torrents/torrent.hpp"

#include <atomic>
#include <deque>

namespace quid::node {

/// How long the control API's "recently-active" looks back.
constexpr Duration recently = std::chrono::seconds(60);

/// The torrents in memory, by id, by hash and in the order of the queue.
class TorrentList {
public:
    using Selection = std::vector<Torrent*>;

    /// At the end of the queue.
    Torrent& insert(StoredTorrent stored);
    /// After the torrent has gained a hash.
    void index(Torrent& torrent);
    [[nodiscard]] Torrent extract(Torrent& torrent);
    void reorder(Selection queue) { queue_ = std::move(queue); }

    [[nodiscard]] Selection const& queue() const { return queue_; }
    [[nodiscard]] Selection by_id();
    [[nodiscard]] Torrent* find(std::int64_t id);
    [[nodiscard]] Torrent* find(std::string const& hash);
    [[nodiscard]] std::vector<std::int64_t> recently_removed() const;
    /// Grows whenever a torrent comes, goes or gains a hash. It alone may be read without the library's lock.
    [[nodiscard]] std::uint64_t revision() const { return revision_; }

private:
    std::map<std::int64_t, Torrent> torrents_;
    std::map<std::string, Torrent*> by_hash_;
    Selection queue_;
    std::deque<std::pair<std::int64_t, Instant>> removed_;
    std::atomic<std::uint64_t> revision_ = 0;
};

} // namespace quid::node
