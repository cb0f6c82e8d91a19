// A torrent's list of peers in libtorrent, which decides how and when each is dialled, and which plugins are not shown.
// All of this must run on the network thread, and whoever writes to an entry must keep two rules of libtorrent's:
// - No two entries have the same address and port. It finds the entry to free by these, and would free one in use.
// - It dials only while its count of entries that can be dialled is above zero, and counts only the changes that it
//   makes itself. So `connectable`, `seed` and `failcount` must never make an entry without a connection one of them.
#pragma once

#include <libtorrent/fwd.hpp>
#include <libtorrent/socket.hpp>
#include <libtorrent/torrent_peer.hpp>

namespace quid::node {

[[nodiscard]] std::vector<lt::torrent_peer*> peer_entries(lt::torrent_handle const& torrent);
/// Null if the peer is not listed, or the torrent is gone.
[[nodiscard]] lt::torrent_peer* peer_entry(lt::torrent_handle const& torrent, lt::tcp::endpoint const& peer);
/// Lists the entry at another port of its address, unless an entry is there already. Returns whether it has.
[[nodiscard]] bool move_entry(lt::torrent_handle const& torrent, lt::torrent_peer& entry, std::uint16_t port);
/// Moves an entry that has a connection to an unused port. It is not dialled there, and is erased with its connection.
void set_aside(lt::torrent_handle const& torrent, lt::torrent_peer& entry);

} // namespace quid::node
