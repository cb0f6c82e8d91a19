// Sharing a speed limit among torrents by their bandwidth priorities.
#pragma once

#include "quid/daemon/node/torrents/torrent.hpp"

#include <libtorrent/session_handle.hpp>

#include <set>

namespace quid::node {

/// One torrent's claim on the limit of one direction.
struct BandwidthClaim {
    /// -1, 0 or 1.
    int priority = 0;
    /// Those that wait for bandwidth.
    int connections = 0;
    /// Bytes a second, lately.
    double rate = 0;
    bool trades = false;
};

/// libtorrent shares a limit among connections, by weights from 1 to 255. These are the weights for each torrent's
/// connections that give it three times the share of a torrent one priority below, however many peers each has.
[[nodiscard]] std::vector<int> connection_weights(std::vector<BandwidthClaim> const& claims);

/// libtorrent gives a connection no more than it asks for, and one that trades asks for too little to fill a large
/// share. So the torrents below a trading one are held back, to leave it room to grow. Zero is no cap.
[[nodiscard]] std::vector<int> rate_caps(int limit, std::vector<BandwidthClaim> const& claims);

/// Keeps those weights and caps up to date. While all running torrents have the same priority, it leaves libtorrent
/// alone.
class BandwidthSharing {
public:
    explicit BandwidthSharing(lt::session_handle session) : session_(std::move(session)) {}

    /// Call it each second. It does not wait for libtorrent.
    void follow(std::vector<Torrent*> const& torrents, bool has_speed_limit);

private:
    lt::session_handle session_;
    /// The torrents that may have weights above 1, or caps.
    std::set<lt::torrent_handle> weighted_;
};

} // namespace quid::node
