// How peers are dialled: by TCP, which is faster, and by uTP where that fails or a NAT is in the way.
#pragma once

#include "quid/daemon/tracker/local_peer.hpp"

#include <libtorrent/fwd.hpp>
#include <libtorrent/socket.hpp>

namespace quid::node {

/// It applies to the torrents that are added to the session after it. Any thread may call it.
class Dialler {
public:
    struct Shared;

    explicit Dialler(lt::session& session);

    /// Must agree with libtorrent's `enable_outgoing_utp`.
    void allow_utp(bool is_allowed);
    /// Whether a peer is tried with encryption and then without, or the other way round.
    void encrypt_first(bool is_first);
    /// Whether the peer port is known to be closed to the internet.
    void set_port_closed(bool is_closed);
    /// Within a second, whatever has failed before, unless the peer is connected.
    void dial(lt::torrent_handle const& torrent, lt::tcp::endpoint const& peer, tracker::Way way) const;

private:
    std::shared_ptr<Shared> shared_;
};

} // namespace quid::node
