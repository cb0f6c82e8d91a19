#include "quid/daemon/node/torrents/decision.hpp"

namespace quid::node {

Step next_step(Situation const& torrent) {
    auto const attach = torrent.was_refused ? Step::none : Step::attach;
    if (torrent.is_busy) {
        return Step::none;
    }
    if (!torrent.has_metadata) {
        return torrent.is_attached ? Step::none : attach;
    }
    // A magnet link whose metadata has just come keeps its peers through a quick look.
    if (torrent.needs_survey && !torrent.needs_check && !torrent.must_move && !torrent.has_access) {
        return Step::look;
    }
    if (!torrent.must_move && !torrent.needs_survey && !torrent.is_kept_from_files) {
        return !torrent.is_attached ? attach : torrent.has_access ? Step::none : Step::give_access;
    }
    if (torrent.is_attached) {
        return Step::detach;
    }
    if (torrent.must_move) {
        return torrent.may_move ? Step::move : Step::none;
    }
    return torrent.needs_survey && torrent.may_check ? Step::check : Step::none;
}

bool undercuts(p2p::Stance const& ours, bool user_named_price, p2p::Stance const& other) {
    if (other.mode != p2p::TradeMode::paid) {
        return false;
    }
    return ours.mode != p2p::TradeMode::paid || (!user_named_price && ours.price < other.price);
}

} // namespace quid::node
