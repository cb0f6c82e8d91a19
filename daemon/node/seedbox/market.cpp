#include "quid/daemon/node/seedbox/market.hpp"

namespace quid::node {
namespace {

constexpr Duration longest_wait_for_market = std::chrono::seconds(2);
/// Of each kind, so that a round stays short in a catalogue of a million.
constexpr std::size_t most_entries_considered = 2000;

} // namespace

Result<MarketView> MarketView::read(catalogue::Copy& copy) {
    auto const parameters = copy.parameters();
    if (!parameters) {
        return fail("this daemon has joined no community");
    }
    copy.refresh(longest_wait_for_market);
    if (!copy.index().is_whole()) {
        return fail_for_now("the catalogue has not been read yet");
    }
    auto census = copy.census();
    if (!census) {
        return fail_for_now("the community's tracker has not said who seeds what; `quid network` tells more");
    }
    return MarketView(copy, parameters->id(), std::move(census));
}

p2p::Crowd MarketView::crowd(TorrentId const& torrent) const {
    auto const swarm = tracker::swarm_tag(community_, torrent);
    auto const heads = census_->count(swarm);
    return {heads.seeding, heads.wanting, static_cast<std::int64_t>(wishes_.count(tracker::start_of(swarm)))};
}

Result<std::map<TorrentId, catalogue::Entry>> MarketView::entries(std::span<TorrentId const> named) const {
    using catalogue::Order;
    std::map<TorrentId, catalogue::Entry> found;
    for (auto const order : {Order::demand, Order::cost}) {
        QUID_TRY(hits,
                 index_.search({.order = order, .reversed = order == Order::cost, .limit = most_entries_considered},
                               census_));
        for (auto& hit : hits.page) {
            if (hit.heads.wanting > 0 || hit.wishes > 0 || hit.entry.listing.price == Price::free) {
                auto const torrent = hit.entry.listing.torrent;
                found.try_emplace(torrent, std::move(hit.entry));
            }
        }
    }
    for (auto const& torrent : named) {
        if (found.contains(torrent)) {
            continue;
        }
        QUID_TRY(entry, index_.find(to_hex(torrent)));
        if (entry && entry->listing.torrent == torrent) {
            found.emplace(torrent, std::move(*entry));
        }
    }
    for (auto const& [torrent, own] : index_.own_entries()) {
        found.erase(torrent);
    }
    return found;
}

} // namespace quid::node
