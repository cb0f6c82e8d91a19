#pragma once

#include "quid/daemon/node/torrent_engine.hpp"
#include "quid/daemon/tracker/local_peer.hpp"

#include <libtorrent/torrent_handle.hpp>

namespace quid::node {

/// A torrent without metadata or peers, which no user sees. Only a torrent can announce from the socket that carries
/// uTP, and only while one runs does libtorrent report connections, such as the tracker's probe.
class BeaconTorrent {
public:
    /// Without a beacon it announces nothing.
    BeaconTorrent(TorrentEngine& engine, std::optional<tracker::Beacon> const& beacon);
    BeaconTorrent(BeaconTorrent const&) = delete;
    BeaconTorrent& operator=(BeaconTorrent const&) = delete;
    ~BeaconTorrent();

    /// Call it each second or so.
    void keep_alive();
    void announce();

private:
    TorrentEngine& engine_;
    lt::torrent_handle handle_;
    std::chrono::steady_clock::time_point announced_ = std::chrono::steady_clock::now();
};

[[nodiscard]] std::string url_of(tracker::Beacon const& beacon);

} // namespace quid::node
