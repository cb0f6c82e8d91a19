#pragma once

#include "quid/p2p/trader/trade_store.hpp"

#include <libtorrent/fwd.hpp>

namespace quid::p2p {

/// Has libtorrent check the paid pieces that its resume data does not know of. Else they would count as lost after a
/// crash.
void check_paid_pieces_on_loading(lt::add_torrent_params& params, TorrentId const& id, TradeStore& store);

} // namespace quid::p2p
