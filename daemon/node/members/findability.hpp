// Whether members can find a torrent that this daemon has begun to share.
#pragma once

#include "quid/daemon/catalogue/copy/copy.hpp"
#include "quid/daemon/node/torrents/library.hpp"

namespace quid::node {

/// Fails, with the reason, if the community's tracker is one that can never be used.
[[nodiscard]] Result<> check_member_tracker(catalogue::Copy& copy);

/// Waits a few seconds at most, until the tracker has counted the torrent's seed or has failed. Returns its
/// `tracker_notice`. It takes the library's lock.
std::optional<std::string> await_tracker(Library& library, Library::Select const& select);

} // namespace quid::node
