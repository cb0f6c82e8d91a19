#pragma once

#include "quid/daemon/node/torrents/torrent.hpp"

namespace quid::node {

/// The user's choices as libtorrent takes them, by its file index. The torrent has its metadata.
[[nodiscard]] std::vector<lt::download_priority_t> file_priorities(Torrent const& torrent);

} // namespace quid::node
