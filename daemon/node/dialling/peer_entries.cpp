#include "quid/daemon/node/dialling/peer_entries.hpp"

#include <libtorrent/peer_list.hpp>
#include <libtorrent/torrent.hpp>

#include <set>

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

std::ranges::subrange<lt::peer_list::iterator> entries_at(lt::torrent_handle const& torrent,
                                                          lt::address const& address) {
    auto* const list = peer_list_of(torrent);
    if (list == nullptr) {
        return {};
    }
    return std::ranges::equal_range(*list, address, {}, address_of_entry);
}

} // namespace

std::vector<lt::torrent_peer*> peer_entries(lt::torrent_handle const& torrent) {
    auto* const list = peer_list_of(torrent);
    return list != nullptr ? std::vector(list->begin(), list->end()) : std::vector<lt::torrent_peer*>();
}

lt::torrent_peer* peer_entry(lt::torrent_handle const& torrent, lt::tcp::endpoint const& peer) {
    auto const at_address = entries_at(torrent, peer.address());
    auto const found = std::ranges::find(at_address, peer.port(), &lt::torrent_peer::port);
    return found != at_address.end() ? *found : nullptr;
}

bool move_entry(lt::torrent_handle const& torrent, lt::torrent_peer& entry, std::uint16_t port) {
    if (peer_entry(torrent, {address_of_entry(&entry), port}) != nullptr) {
        return false;
    }
    entry.port = port;
    return true;
}

void set_aside(lt::torrent_handle const& torrent, lt::torrent_peer& entry) {
    std::set<std::uint16_t> taken;
    for (auto const* const neighbour : entries_at(torrent, address_of_entry(&entry))) {
        taken.insert(neighbour->port);
    }
    // A list holds a few thousand entries at most.
    std::uint16_t port = 0;
    while (taken.contains(port)) {
        ++port;
    }
    entry.port = port;
    entry.connectable = false;
}

} // namespace quid::node
