#include "quid/daemon/node/dialling/peer_entries.hpp"

#include <libtorrent/peer_list.hpp>
#include <libtorrent/torrent.hpp>

namespace quid::node {
namespace {

struct ListOwner : lt::torrent_hot_members {
    using torrent_hot_members::m_peer_list;
};

lt::peer_list* peer_list_of(lt::torrent_handle const& handle) {
    auto const torrent = handle.native_handle();
    // Only this form of cast reaches a private base.
    auto const* const owner = (lt::torrent_hot_members const*)torrent.get();
    return owner != nullptr ? (owner->*&ListOwner::m_peer_list).get() : nullptr;
}

/// libtorrent does not export its own function for this.
lt::address address_of_entry(lt::torrent_peer const* entry) {
    if (entry->is_v6_addr) {
        return lt::address_v6(static_cast<lt::ipv6_peer const*>(entry)->addr);
    }
    return entry->is_i2p_addr ? lt::address() : static_cast<lt::ipv4_peer const*>(entry)->addr;
}

} // namespace

std::vector<lt::torrent_peer*> peer_entries(lt::torrent_handle const& torrent) {
    auto* const list = peer_list_of(torrent);
    return list != nullptr ? std::vector(list->begin(), list->end()) : std::vector<lt::torrent_peer*>();
}

lt::torrent_peer* peer_entry(lt::torrent_handle const& torrent, lt::tcp::endpoint const& peer) {
    auto* const list = peer_list_of(torrent);
    if (list == nullptr) {
        return nullptr;
    }
    auto const at_address = std::ranges::equal_range(*list, peer.address(), {}, address_of_entry);
    auto const found = std::ranges::find(at_address, peer.port(), &lt::torrent_peer::port);
    return found != at_address.end() ? *found : nullptr;
}

void retire(lt::torrent_peer& entry) {
    entry.port = 0;
    entry.connectable = false;
}

} // namespace quid::node
