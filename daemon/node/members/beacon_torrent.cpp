#include "quid/daemon/node/members/beacon_torrent.hpp"

#include "quid/base/random.hpp"
#include "quid/daemon/node/dialling/peer_entries.hpp"

#include <libtorrent/add_torrent_params.hpp>
#include <libtorrent/announce_entry.hpp>
#include <libtorrent/extensions.hpp>
#include <libtorrent/peer_connection_handle.hpp>
#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

/// Many NATs forget a UDP port after 30 silent seconds.
constexpr auto beacon_interval = std::chrono::seconds(22);

class HangUp final : public lt::peer_plugin {
public:
    explicit HangUp(lt::peer_connection_handle connection) : connection_(std::move(connection)) {}

    bool on_handshake(lt::span<char const> /*reserved*/) override {
        connection_.disconnect(lt::errors::invalid_info_hash, lt::operation_t::bittorrent);
        return true;
    }

private:
    lt::peer_connection_handle connection_;
};

class NoPeers final : public lt::torrent_plugin {
public:
    explicit NoPeers(lt::torrent_handle torrent) : torrent_(std::move(torrent)) {}

    void on_add_peer(lt::tcp::endpoint const& peer, lt::peer_source_flags_t /*source*/,
                     lt::add_peer_flags_t /*flags*/) override {
        if (auto* const entry = peer_entry(torrent_, peer)) {
            entry->connectable = false;
        }
    }
    std::shared_ptr<lt::peer_plugin> new_connection(lt::peer_connection_handle const& connection) override {
        return std::make_shared<HangUp>(connection);
    }

private:
    lt::torrent_handle torrent_;
};

} // namespace

std::string url_of(tracker::Beacon const& beacon) {
    return "udp://" + beacon.tracker.text();
}

BeaconTorrent::BeaconTorrent(TorrentEngine& engine, std::optional<tracker::Beacon> const& beacon) : engine_(engine) {
    namespace flags = lt::torrent_flags;
    lt::add_torrent_params params;
    auto const id = beacon ? beacon->id : random_value<decltype(tracker::Beacon::id)>();
    std::ranges::copy(id.bytes, params.info_hashes.v1.begin());
    params.name = "Beacon";
    params.save_path = "/";
    params.flags = flags::disable_dht | flags::disable_lsd | flags::disable_pex | flags::apply_ip_filter |
                   flags::duplicate_is_error;
    if (beacon) {
        params.trackers.push_back(url_of(*beacon));
    }
    params.extensions.emplace_back(
        [](lt::torrent_handle const& torrent, lt::client_data_t) { return std::make_shared<NoPeers>(torrent); });
    if (auto const added = engine.add(std::move(params))) {
        handle_ = *added;
    } else {
        spdlog::warn("The community's tracker will not learn this daemon's port: {}", added.error().message);
    }
}

BeaconTorrent::~BeaconTorrent() {
    if (handle_.is_valid()) {
        handle_.replace_trackers({}); // or a stopping daemon would wait for the answer to its goodbye
        engine_.remove(handle_);
    }
}

void BeaconTorrent::keep_alive() {
    if (std::chrono::steady_clock::now() - announced_ >= beacon_interval) {
        announce();
    }
}

void BeaconTorrent::announce() {
    announced_ = std::chrono::steady_clock::now();
    if (handle_.is_valid()) {
        handle_.force_reannounce(0, -1, lt::torrent_handle::ignore_min_interval);
    }
}

} // namespace quid::node
