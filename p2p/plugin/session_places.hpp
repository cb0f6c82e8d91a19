#pragma once

#include "quid/base/time.hpp"

#include <libtorrent/session_handle.hpp>

#include <map>

namespace quid::p2p {

class TorrentExtension;

/// Applies the rules of peer_places.hpp to a session.
class SessionPlaces {
public:
    /// Turns libtorrent's own turnover of peers off, as far as that can be done.
    static void adjust_settings(lt::settings_pack& settings);

    void start(Instant now, lt::session_handle const& session);
    void tick(Instant now, std::map<lt::torrent_handle, TorrentExtension*> const& torrents);

private:
    lt::session_handle session_;
    Instant next_turnover_;
    bool refuses_newcomers_ = false;
};

} // namespace quid::p2p
