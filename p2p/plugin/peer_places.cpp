#include "quid/p2p/plugin/peer_places.hpp"

#include <algorithm>
#include <tuple>

namespace quid::p2p {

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
