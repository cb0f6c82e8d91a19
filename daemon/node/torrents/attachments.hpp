#pragma once

#include "quid/daemon/node/files/libtorrent_disk.hpp"
#include "quid/daemon/node/members/finder.hpp"
#include "quid/daemon/node/priorities.hpp"
#include "quid/daemon/node/scrapes/book.hpp"
#include "quid/daemon/node/torrent_engine.hpp"
#include "quid/daemon/node/torrents/inbox.hpp"
#include "quid/daemon/node/torrents/torrent.hpp"

namespace quid::node {

/// The library's part for libtorrent: it puts torrents in, keeps them in step with their records, reads their figures,
/// and takes them out. Its calls wait for libtorrent's network thread, and never for a drive.
class Attachments {
public:
    /// Two torrents have turned out to be the same, with this metadata.
    using OnDuplicate = std::function<void(Torrent&, Torrent&, lt::torrent_info const&)>;
    /// Peers have sent metadata that has a magnet link's hash. libtorrent has not seen it.
    using OnMetadata = std::function<void(Torrent&, std::string_view)>;

    /// The first four must outlive it.
    Attachments(Settings const& settings, Network const& network, Inbox& inbox, MemberFinder& finder,
                std::function<bool()> is_member)
        : settings_(settings), network_(network), inbox_(inbox), finder_(finder), is_member_(std::move(is_member)) {}
    [[nodiscard]] Result<> start(std::filesystem::path const& folder, OnDuplicate on_duplicate, OnMetadata on_metadata);

    [[nodiscard]] TorrentEngine& engine() { return *engine_; }
    [[nodiscard]] ScrapeBook& scrapes() { return scrapes_; }
    [[nodiscard]] Torrent* find(lt::torrent_handle const& handle) const;
    /// By TCP, since uTP may have come through a hole that we made.
    [[nodiscard]] bool has_had_incoming_peer() const { return incoming_peer_seen_ && finder_.has_heard_connection(); }

    /// It starts paused, and without its files.
    void attach(Torrent& torrent);
    /// Returns false if it has turned out to be the same as another torrent, of which `OnDuplicate` will hear.
    [[nodiscard]] bool give_metadata(Torrent& torrent, std::string_view metadata);
    void give_access(Torrent& torrent, LibtorrentDisk::Pieces pieces);
    /// Takes the resume data of a torrent that has its files, and that libtorrent is not checking.
    [[nodiscard]] std::optional<Bytes> resume_data(Torrent& torrent);
    /// Keeps its peers in mind, and saves nothing.
    void release(Torrent& torrent);

    /// Also gives it the default trackers, or takes them away.
    void push_options(Torrent const& torrent);
    void push_trackers(Torrent const& torrent);
    /// Call it each second.
    void share_bandwidth(std::vector<Torrent*> const& torrents);
    void push_files(Torrent& torrent);
    void dial(Torrent const& torrent) const;
    /// Has it start no trade. True if it can be paused or released, and else the inbox hears when it can.
    [[nodiscard]] bool wind_down(Torrent& torrent);
    /// Resumes or pauses it, as its activity demands.
    void follow_activity(Torrent& torrent, Instant now);
    /// Lets a running torrent trade again, unless a request waits for it to be at rest.
    void resume_trading(Torrent& torrent);
    void clear_disk_error(Torrent& torrent);

    void sample(Torrent& torrent);
    void sample_changed();

private:
    void listen(lt::alert const& alert);
    void listen_for_scrapes(lt::alert const& alert);
    [[nodiscard]] std::string_view default_trackers_of(Torrent const& torrent) const;
    void post_metadata(lt::torrent_handle const& handle, std::string metadata);
    void absorb(Torrent& torrent, lt::torrent_status status);

    Settings const& settings_;
    Network const& network_;
    Inbox& inbox_;
    MemberFinder& finder_;
    std::function<bool()> is_member_;
    OnDuplicate on_duplicate_;
    OnMetadata on_metadata_;
    std::map<lt::torrent_handle, Torrent*> by_handle_;
    /// By id, a hash of the default trackers that libtorrent has for each torrent.
    std::map<std::int64_t, std::size_t> pushed_defaults_;
    ScrapeBook scrapes_;
    std::optional<BandwidthSharing> sharing_;
    bool incoming_peer_seen_ = false;
    LibtorrentDisk disk_;
    std::unique_ptr<TorrentEngine> engine_;
};

} // namespace quid::node
