#pragma once

#include "quid/daemon/node/torrents/torrent.hpp"
#include "quid/p2p/policy/urgency.hpp"

namespace quid::p2p {
class Trading;
}

namespace quid::node {

/// Tells libtorrent and trading which pieces of one torrent to get first. Use it under the library's lock.
class Haste {
public:
    /// The torrent has its handle, and all the pieces are wanted ones. An empty urgency restores its usual order.
    void apply(Torrent const& torrent, p2p::Trading& trading, p2p::Urgency const& urgency);

private:
    lt::torrent_handle handle_;
    p2p::Urgency applied_;
    /// The pieces whose priority in libtorrent is ours, and whether they have a deadline.
    std::map<int, bool> raised_;
};

} // namespace quid::node
