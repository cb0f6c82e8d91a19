#pragma once

#include "quid/daemon/node/torrents/torrent.hpp"

namespace quid::node {

/// Hands out the places for checking, downloading and seeding. libtorrent's own queue cannot, because it takes a
/// torrent that only trades for idle. Show it every torrent, in order.
class QueuePlaces {
public:
    QueuePlaces(Settings const& settings, Instant now) : settings_(settings), now_(now) {}

    [[nodiscard]] Activity assign(Torrent const& torrent);

private:
    [[nodiscard]] bool needs_no_place(Torrent const& torrent) const;

    Settings const& settings_;
    Instant now_;
    std::int64_t checks_ = 0;
    std::int64_t downloads_ = 0;
    std::int64_t seeds_ = 0;
};

} // namespace quid::node
