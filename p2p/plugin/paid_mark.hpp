// The entries "quid" of a community torrent: {"community": 32 bytes, "price": a relative price}. The one in the info
// dictionary has a price only if Quid 0.1.0 made it. The other is at the top of the .torrent file.
#pragma once

#include "quid/p2p/policy/torrent_terms.hpp"

#include <libtorrent/fwd.hpp>

namespace quid::p2p {

/// `torrent` is what lt::create_torrent::generate returned.
void write_paid_mark(lt::entry& torrent, PaidMark const& mark);
/// The value of the outer entry.
[[nodiscard]] lt::entry outer_mark_entry(PaidMark const& mark);
/// `root` is a .torrent file's outer dictionary. What is malformed counts as absent.
[[nodiscard]] OuterMark read_outer_mark(lt::bdecode_node const& root);

/// Nothing for an ordinary torrent. A damaged mark still makes the torrent paid, so that it is never given away.
[[nodiscard]] std::optional<PaidMark> read_paid_mark(lt::torrent_info const& torrent);

} // namespace quid::p2p
