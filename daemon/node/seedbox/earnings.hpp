#pragma once

#include "quid/daemon/node/seedbox/takings.hpp"
#include "quid/daemon/node/torrents/library.hpp"

namespace quid::node {

/// What each of the daemon's torrents earned in the last seven days, whoever chose it. Safe to share between threads.
class RecentEarnings {
public:
    RecentEarnings(Library& library, store::Database& database);

    [[nodiscard]] Credits of(Torrent const& torrent) const;

private:
    void note();

    Library& library_;
    Takings takings_;
    bool has_begun_ = !takings_.is_empty();
    std::jthread thread_;
};

} // namespace quid::node
