#pragma once

#include "quid/simnet/swarm/peer.hpp"

namespace quid::sim {

/// A model of ordinary BitTorrent: rarest first, pieces shared out in blocks, and a choker over all its torrents.
[[nodiscard]] std::unique_ptr<Client> make_plain_client(Peer& peer);

} // namespace quid::sim
