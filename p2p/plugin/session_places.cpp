#include "quid/p2p/plugin/session_places.hpp"

#include "quid/p2p/plugin/torrent_extension.hpp"

#include <libtorrent/settings_pack.hpp>

namespace quid::p2p {

// It still runs once, 90 seconds after the start, and then takes one peer from a torrent that is quite full.
void SessionPlaces::adjust_settings(lt::settings_pack& settings) {
    settings.set_int(lt::settings_pack::peer_turnover, 0);
    settings.set_int(lt::settings_pack::peer_turnover_cutoff, 100);
    settings.set_int(lt::settings_pack::peer_turnover_interval, std::numeric_limits<int>::max());
}

void SessionPlaces::start(Instant now, lt::session_handle const& session) {
    session_ = session;
    next_turnover_ = now + turnover_interval;
}

void SessionPlaces::tick(Instant now, std::map<lt::torrent_handle, TorrentExtension*> const& torrents) {
    std::vector<Crowd> crowds;
    crowds.reserve(torrents.size());
    std::size_t peers = 0;
    for (auto const& [handle, torrent] : torrents) {
        peers += crowds.emplace_back(torrent->crowd(now)).peers;
    }
    if (refuses_newcomers_ != newcomer_would_evict_trader(crowds)) {
        refuses_newcomers_ = !refuses_newcomers_;
        // The slack is how many libtorrent lets in beyond the limit, each to take another's place.
        constexpr auto slack = lt::settings_pack::connections_slack;
        lt::settings_pack change;
        change.set_int(slack, refuses_newcomers_ ? 0 : lt::default_settings().get_int(slack));
        session_.apply_settings(std::move(change));
    }
    if (now < next_turnover_) {
        return;
    }
    next_turnover_ = now + turnover_interval;
    bool const is_full = is_nearly_full(peers, session_.get_settings().get_int(lt::settings_pack::connections_limit));
    auto const fullest = std::ranges::max_element(crowds, {}, &Crowd::peers) - crowds.begin();
    std::ptrdiff_t position = 0;
    for (auto const& [handle, torrent] : torrents) {
        torrent->turn_over_peers(now, position++ == fullest && is_full);
    }
}

} // namespace quid::p2p
