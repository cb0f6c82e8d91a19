#pragma once

#include "quid/daemon/node/dialling/dialler.hpp"
#include "quid/tests/support/process.hpp"

#include <libtorrent/peer_info.hpp>
#include <libtorrent/session.hpp>
#include <libtorrent/session_params.hpp>

namespace quid::test {

inline lt::settings_pack quiet_settings(std::string const& host, std::uint16_t port) {
    using Pack = lt::settings_pack;
    Pack settings;
    settings.set_str(Pack::listen_interfaces, fmt::format("{}:{}", host, port));
    settings.set_str(Pack::outgoing_interfaces, host);
    settings.set_str(Pack::dht_bootstrap_nodes, "");
    for (auto const feature : {Pack::enable_dht, Pack::enable_lsd, Pack::enable_upnp, Pack::enable_natpmp}) {
        settings.set_bool(feature, false);
    }
    settings.set_bool(Pack::allow_multiple_connections_per_ip, true);
    // No later dial makes up for one that went wrong.
    settings.set_int(Pack::min_reconnect_time, 600);
    return settings;
}

inline lt::add_torrent_params running_in(std::filesystem::path const& folder) {
    lt::add_torrent_params params;
    params.save_path = folder.string();
    params.flags &= ~(lt::torrent_flags::paused | lt::torrent_flags::auto_managed);
    return params;
}

/// A session with the dialler, and torrents that never get their metadata and so keep their peers.
struct DiallingPeer {
    DiallingPeer(std::string const& host, std::uint16_t port, std::size_t count)
        : endpoint(lt::make_address(host), port), session(quiet_settings(host, port)) {
        dialler.allow_utp(true);
        torrents.reserve(count);
        for (std::size_t number = 1; number <= count; ++number) {
            auto params = running_in(folder.path());
            params.info_hashes.v1[0] = static_cast<std::uint8_t>(number);
            torrents.push_back(session.add_torrent(std::move(params)));
        }
    }

    /// For each torrent, a letter for each connection: t for TCP, u for uTP, and ? before its handshake.
    [[nodiscard]] std::string connections() const {
        std::string letters;
        for (auto const& torrent : torrents) {
            std::vector<lt::peer_info> peers;
            torrent.get_peer_info(peers);
            for (auto const& peer : peers) {
                letters += peer.flags & (lt::peer_info::connecting | lt::peer_info::handshake) ? '?'
                           : peer.flags & lt::peer_info::utp_socket                            ? 'u'
                                                                                               : 't';
            }
            letters += ',';
        }
        return letters;
    }

    TempFolder folder;
    lt::tcp::endpoint endpoint;
    lt::session session;
    node::Dialler dialler{session};
    std::vector<lt::torrent_handle> torrents;
};

} // namespace quid::test
