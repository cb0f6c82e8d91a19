#include "quid/simnet/strategies/choking.hpp"

namespace quid::sim {
namespace {

void unchoke_optimistically(ChokeRound& round, Slot const& slot) {
    constexpr int rounds_per_try = 3;
    Neighbour* chosen = nullptr;
    std::ranges::sort(round.neighbours, std::greater(), &Neighbour::luck);
    for (auto* const neighbour : round.neighbours) {
        bool const stays = std::exchange(neighbour->is_optimistic, false) && round.number % rounds_per_try != 0;
        if (!neighbour->slot && (chosen == nullptr || stays)) {
            chosen = neighbour;
        }
    }
    if (chosen != nullptr) {
        chosen->is_optimistic = true;
        chosen->slot = slot;
    }
}

} // namespace

void choke_tit_for_tat(ChokeRound& round) {
    auto ranked = round.neighbours;
    std::ranges::sort(ranked, std::less(), [](Neighbour const* neighbour) {
        return std::tuple(neighbour->is_interesting ? -neighbour->rate : 0, neighbour->last_served, neighbour->luck);
    });
    for (std::size_t rank = 0; rank < std::min(round.slots - 1, ranked.size()); ++rank) {
        ranked[rank]->slot = Slot();
    }
    unchoke_optimistically(round, {});
}

void choke_proportionally(ChokeRound& round) {
    constexpr double earned_part = 0.8;
    double received = 0;
    for (auto const* const neighbour : round.neighbours) {
        received += neighbour->rate;
    }
    if (received == 0 || !round.is_downloading) {
        return choke_tit_for_tat(round);
    }
    // The weights add up to the number of slots, as under tit-for-tat.
    auto const total = static_cast<double>(round.slots);
    for (auto* const neighbour : round.neighbours) {
        if (neighbour->rate > 0) {
            neighbour->slot = Slot{total * earned_part * neighbour->rate / received};
        }
    }
    unchoke_optimistically(round, {total * (1 - earned_part)});
}

} // namespace quid::sim
