// A torrent's list of peers in libtorrent, which decides how and when each is dialled, and which plugins are not shown.
// All of this must run on the network thread.
#pragma once

#include <libtorrent/fwd.hpp>
#include <libtorrent/socket.hpp>
#include <libtorrent/torrent_peer.hpp>

namespace quid::node {

[[nodiscard]] std::vector<lt::torrent_peer*> peer_entries(lt::torrent_handle const& torrent);
/// Null if the peer is not listed, or the torrent is gone.
[[nodiscard]] lt::torrent_peer* peer_entry(lt::torrent_handle const& torrent, lt::tcp::endpoint const& peer);
/// libtorrent no longer finds or dials the entry, and erases it with its connection.
void retire(lt::torrent_peer& entry);

} // namespace quid::node
