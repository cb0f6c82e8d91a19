// A private tracker's torrent is not sold. Its peers could no longer download from us, and the tracker bans for that.
#pragma once

#include "quid/daemon/node/torrents/record.hpp"

#include <libtorrent/fwd.hpp>

namespace quid::node {

/// A community's own private torrent names the community within its hash. What a link adds to that, anybody can write.
[[nodiscard]] bool is_of_private_tracker(lt::torrent_info const& info);

/// Takes away all that would have the torrent sold, and returns whether there was any.
bool stop_selling(Record& record);

} // namespace quid::node
