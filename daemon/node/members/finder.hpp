#pragma once

#include "quid/daemon/node/members/beacon_torrent.hpp"
#include "quid/daemon/node/torrents/torrent.hpp"

#include <condition_variable>
#include <mutex>
#include <set>

namespace quid::node {

/// The node as the tracker's client sees it. The library leaves here what the client asks for, so that the client never
/// waits for the library's lock.
class MemberFinder final : public tracker::LocalPeer {
public:
    using CommunitySource = std::function<std::optional<CommunityId>()>;
    explicit MemberFinder(CommunitySource community) : ask_community_(std::move(community)) {}

    /// Before all else but `hear_connection`. The engine must live until `stop`.
    void start(TorrentEngine& engine) { engine_ = &engine; }
    void stop();

    /// Under the library's lock, after each change and each second. It keeps `Torrent::members` up to date.
    void observe(std::vector<Torrent*> const& torrents, Settings const& settings, Network const& network, bool offline);
    /// Under the library's lock.
    void reannounce(Torrent& torrent);
    /// For a patron's round: meets the torrent's seeders, and does not count as wanting it.
    void seek_seeders(TorrentId const& torrent, lt::torrent_handle const& handle);
    void stop_seeking(TorrentId const& torrent);
    [[nodiscard]] bool is_offline();
    /// Somebody has connected by TCP.
    void hear_connection(lt::address const& from);
    [[nodiscard]] bool has_heard_connection() const { return has_heard_connection_; }
    [[nodiscard]] Connectivity connectivity();

    [[nodiscard]] std::shared_ptr<tracker::Presence const> presence() override;
    void await_change(Duration longest, std::stop_token const& stop) override;
    void meet(TorrentId const& torrent, std::vector<tracker::Contact> const& contacts) override;
    void aim_beacon(std::optional<tracker::Beacon> const& beacon) override;
    void expect_probe(std::vector<std::string> const& addresses) override;
    void report(tracker::Status status) override;

private:
    struct Running {
        TorrentId id;
        tracker::Role role{};
        bool is_lonely = false;
        bool seeks_seeders = false;
        lt::torrent_handle handle;

        bool operator==(Running const&) const = default;
    };
    /// All that the presence is made from.
    struct Facts {
        bool is_enabled = false;
        bool is_offline = false;
        bool speaks_utp = false;
        Network network;
        std::string local_address;
        std::uint64_t probes_heard = 0;
        std::uint64_t reannounces = 0;
        std::vector<Running> torrents;
        std::map<TorrentId, lt::torrent_handle> seeking;
    };
    struct BeaconPlan {
        std::optional<tracker::Beacon> beacon;
        http::Route route;
        std::uint16_t port = 0;

        bool operator==(BeaconPlan const&) const = default;
    };

    /// These need `mutex_`.
    template <class T>
    void note(T Facts::* fact, std::type_identity_t<T> value);
    [[nodiscard]] Connectivity connectivity_now() const;
    [[nodiscard]] std::optional<BeaconPlan> beacon_plan() const;
    void find_local_address();

    void follow_beacon_plan(bool announces_now);

    CommunitySource ask_community_;
    TorrentEngine* engine_ = nullptr;
    std::atomic<bool> has_heard_connection_ = false;
    /// Under the library's lock. The presence gets it together with the torrents that it concerns.
    std::uint64_t reannounces_ = 0;

    std::mutex mutex_;
    std::condition_variable_any presence_is_stale_;
    std::optional<CommunityId> community_;
    Facts facts_;
    /// Null once the facts have changed.
    std::shared_ptr<tracker::Presence const> presence_;
    std::map<TorrentId, lt::torrent_handle> handles_;
    std::shared_ptr<tracker::Status const> status_ = std::make_shared<tracker::Status>();
    std::set<lt::address> probers_;
    std::chrono::steady_clock::time_point local_address_found_;
    std::optional<tracker::Beacon> beacon_;

    /// Held while libtorrent is waited for, and taken before `mutex_`.
    std::mutex beacon_mutex_;
    std::optional<BeaconPlan> followed_plan_;
    std::optional<BeaconTorrent> beacon_torrent_;
};

} // namespace quid::node
