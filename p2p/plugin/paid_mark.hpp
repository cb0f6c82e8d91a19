// The entry "quid" in a paid torrent's info dictionary: {"community": 32 bytes, "price": credits per GiB}.
#pragma once

#include "quid/p2p/policy/torrent_terms.hpp"

#include <libtorrent/fwd.hpp>

namespace quid::p2p {

/// `torrent` is what lt::create_torrent::generate returned.
void write_paid_mark(lt::entry& torrent, PaidMark const& mark);

/// Nothing for an ordinary torrent. A damaged mark still makes the torrent paid, so that it is never given away.
[[nodiscard]] std::optional<PaidMark> read_paid_mark(lt::torrent_info const& torrent);

} // namespace quid::p2p
