#include "quid/p2p/plugin/doorkeeper.hpp"

#include "quid/p2p/plugin/torrent_extension.hpp"

namespace quid::p2p {
namespace {

/// Null before joining, and once trading has stopped.
Market* market_of(std::weak_ptr<TorrentExtension> const& weak) {
    auto const torrent = weak.lock();
    return torrent && !torrent->thread().has_stopped && torrent->thread().market ? &*torrent->thread().market : nullptr;
}

} // namespace

bool Doorkeeper::keeps_outsiders_out() const {
    auto const torrent = torrent_.lock();
    return !torrent || torrent->community().has_value();
}

bool Doorkeeper::lets_members_in() const {
    auto const torrent = torrent_.lock();
    return market_of(torrent_) != nullptr && torrent->mode() == TradeMode::paid && !torrent->is_foreign();
}

std::optional<CommunityId> Doorkeeper::community() const {
    auto const torrent = torrent_.lock();
    return torrent ? torrent->thread().community : std::nullopt;
}

bool Doorkeeper::show_pass(std::string const& address, Digest const& context, Then<ShownPass> then) const {
    auto* const market = market_of(torrent_);
    return market != nullptr && market->show_pass(running_clock(), address, context, std::move(then));
}

bool Doorkeeper::check_pass(std::string const& address, ShownPass pass, Digest const& context, Then<> then) const {
    auto* const market = market_of(torrent_);
    return market != nullptr && market->check_pass(running_clock(), address, std::move(pass), context, std::move(then));
}

void Doorkeeper::pass_was_honoured(std::string const& address) const {
    if (auto* const market = market_of(torrent_)) {
        market->pass_was_honoured(address);
    }
}

void Doorkeeper::note_demand(bool is_of_our_community) const {
    if (auto const torrent = torrent_.lock()) {
        torrent->note_demand(running_clock(), is_of_our_community);
    }
}

} // namespace quid::p2p
