#include "quid/p2p/plugin/peer_places.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace quid::p2p {

void PlaceClaim::observe(Instant now, std::int64_t lot_bytes, bool is_settling,
                         std::function<bool()> const& member_has_a_place) {
    // Longer than a buyer rests between orders.
    constexpr Duration trade_memory = std::chrono::seconds(30);
    bool const has_moved = std::exchange(lot_bytes_, lot_bytes) != lot_bytes;
    if ((has_moved || is_settling) && (holds(now) || !member_has_a_place())) {
        ends_ = now + trade_memory;
    }
}

bool newcomer_would_evict_trader(std::span<Crowd const> torrents) {
    auto const rank = [](Crowd const& crowd) { return std::tuple(crowd.peers > 0, crowd.is_finished, crowd.peers); };
    auto const fullest = std::ranges::max_element(torrents, {}, rank);
    return std::ranges::any_of(torrents, [&](Crowd const& crowd) {
        // A torrent's only peer is safe, as the newcomer's own torrent has at least as many.
        return rank(crowd) == rank(*fullest) && crowd.peers > 1 && crowd.all_are_trading;
    });
}

bool is_nearly_full(std::size_t peers, int limit) {
    // With fewer places, turning them over would do more harm than good.
    constexpr int smallest_limit = 6;
    return limit >= smallest_limit && peers >= static_cast<std::size_t>(limit) * 9 / 10;
}

std::vector<std::size_t> places_to_free(std::span<PlaceHolder const> holders, int candidates) {
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < holders.size(); ++place) {
        if (!holders[place].is_trading) {
            places.push_back(place);
        }
    }
    std::ranges::stable_sort(places, {}, [&](std::size_t place) {
        return std::pair(holders[place].is_interesting, holders[place].free_rate);
    });
    auto const few = std::max<std::size_t>(holders.size() / 25, 1);
    places.resize(std::min({places.size(), few, static_cast<std::size_t>(std::max(candidates, 0))}));
    return places;
}

} // namespace quid::p2p
