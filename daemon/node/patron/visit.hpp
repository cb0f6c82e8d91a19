#pragma once

#include "quid/daemon/node/patron/store.hpp"
#include "quid/daemon/node/torrents/library.hpp"

namespace quid::node {

/// A patron's stay in one swarm. If the daemon has the torrent, that one is used. Otherwise it is added to libtorrent
/// for these few seconds, with no files, and the library knows nothing of it. Use it without the library's lock.
class SwarmVisit {
public:
    /// Refuses a torrent that the daemon has and does not run.
    [[nodiscard]] static Result<std::unique_ptr<SwarmVisit>> begin(Library& library, WardRecord const& ward,
                                                                   std::optional<WardMetadata> const& metadata);
    SwarmVisit(SwarmVisit const&) = delete;
    SwarmVisit& operator=(SwarmVisit const&) = delete;
    ~SwarmVisit();

    /// Call it a few times a second. An error ends the visit, and says why in words for the user.
    [[nodiscard]] Result<p2p::WageReport> poll();
    /// All the seeders that the tracker counts are here, or the others have had their time.
    [[nodiscard]] bool has_gathered(p2p::WageReport const& report) const;
    void pay(p2p::Payroll const& payroll);
    /// Nothing if the report was lost with the torrent.
    [[nodiscard]] std::optional<p2p::WageReport> end();

    /// These two are for a visit whose report has the torrent's bulk.
    void describe(WardRecord& ward) const;
    /// Nothing unless it was fetched on this visit.
    [[nodiscard]] std::optional<WardMetadata> new_metadata();

private:
    using Clock = std::chrono::steady_clock;
    /// Filled on libtorrent's thread.
    struct Letterbox {
        std::mutex mutex;
        std::string metadata;
    };

    SwarmVisit(Library& library, TorrentId const& id) : library_(library), id_(id), key_(id) {}
    [[nodiscard]] Result<> join_own(Torrent const& torrent);
    [[nodiscard]] Result<> add_visitor(WardRecord const& ward, std::optional<WardMetadata> const& metadata);
    [[nodiscard]] Result<> take_metadata();
    /// By the tracker, and without ourselves.
    [[nodiscard]] std::optional<std::size_t> other_seeders() const;

    Library& library_;
    TorrentId id_;
    /// What trading knows the torrent by.
    TorrentId key_;
    lt::torrent_handle handle_;
    std::shared_ptr<Letterbox> letterbox_ = std::make_shared<Letterbox>();
    Bytes fetched_metainfo_;
    Clock::time_point begun_ = Clock::now();
    std::optional<Clock::time_point> first_met_;
    bool is_seeded_here_ = false;
    bool is_paying_ = false;
};

/// The daemon's own torrent with one of these hashes, or null. It needs the library's lock.
[[nodiscard]] Torrent const* own_torrent(Library& library, InfoHashes const& hashes);

} // namespace quid::node
