#include "quid/p2p/policy/picker.hpp"

#include <bit>

namespace quid::p2p {

Picker::Picker(std::vector<std::uint32_t> lengths, std::uint64_t start)
    : lengths_(std::move(lengths)), copies_(lengths_.size()), have_(lengths_.size()), needed_(lengths_.size()),
      start_(start % lengths_.size()), longest_piece_(std::ranges::max(lengths_)) {
    set_priorities(std::vector<std::uint8_t>(lengths_.size(), 1));
}

void Picker::set_priorities(std::vector<std::uint8_t> priorities) {
    priorities_ = std::move(priorities);
    wanted_bytes_ = 0;
    wanted_pieces_ = 0;
    for (std::size_t index = 0; index < piece_count(); ++index) {
        bool const is_wanted = priorities_.at(index) > 0;
        needed_[index] = is_wanted && !have_[index];
        wanted_bytes_ += is_wanted ? lengths_[index] : 0;
        wanted_pieces_ += is_wanted ? 1 : 0;
    }
}

void Picker::mark_had(PieceIndex piece) {
    have_.set(position(piece));
    needed_.reset(position(piece));
}

void Picker::count_copies(PieceIndex piece, int change) {
    copies_[position(piece)] = static_cast<std::uint16_t>(copies_[position(piece)] + change);
}

void Picker::count_copies(PieceSet const& pieces, int change) {
    for_each_piece(pieces, [&](PieceIndex piece) { count_copies(piece, change); });
}

void Picker::set_urgency(Urgency urgency) {
    auto const expected = soonest();
    urgency_ = std::move(urgency);
    jumps_ += due().is_subset_of(expected) ? 0 : 1;
}

PieceSet Picker::soonest() const {
    PieceSet pieces(piece_count());
    auto room = std::max(4 * longest_lot_for_players(), 8 * longest_piece_);
    for (auto const piece : urgency_.pieces) {
        room -= length(piece);
        pieces[position(piece)] = room >= 0;
    }
    return pieces;
}

PieceSet Picker::due() const {
    PieceSet pieces(piece_count());
    for (auto const piece : std::span(urgency_.pieces).first(urgency_.due)) {
        pieces.set(position(piece));
    }
    return pieces & needed_;
}

// With half of the lead, a film plays on if the link is half as fast again as the film.
std::int64_t Picker::longest_lot_for_players() const {
    auto const half = static_cast<std::uint64_t>(std::clamp(urgency_.lead_bytes / 2, mebibyte, max_lot_bytes));
    return urgency_.pieces.empty() ? max_lot_bytes : static_cast<std::int64_t>(std::bit_floor(half));
}

PieceList Picker::pick(PieceSet const& candidates, LotLimits const& limits) const {
    if (urgency_.pieces.empty()) {
        return pick_unhurried(candidates, limits);
    }
    PieceList lot;
    auto others = candidates;
    auto room = std::min({limits.target_bytes, limits.ceiling_bytes, max_lot_bytes});
    auto const take = [&](PieceIndex piece) {
        bool const fits = lot.size() < limits.pieces && (lot.empty() || length(piece) <= room);
        if (fits) {
            room -= length(piece);
            lot.push_back(piece);
        }
        return fits;
    };
    for (auto const piece : urgency_.pieces) {
        if (length(piece) <= limits.ceiling_bytes && others.test_set(position(piece), false) && !take(piece)) {
            return lot;
        }
    }
    for (auto const piece : pick_unhurried(others, limits)) {
        if (!take(piece)) {
            break;
        }
    }
    return lot;
}

PieceList Picker::pick_unhurried(PieceSet const& candidates, LotLimits const& limits) const {
    // One integer a piece, lowest first: priority, then copies, then distance from the start.
    constexpr std::uint64_t distance_bits = 0xffff'ffff;
    std::vector<std::uint64_t> ranks;
    for_each_piece(candidates, [&](PieceIndex piece) {
        auto const index = position(piece);
        if (lengths_[index] <= limits.ceiling_bytes) {
            std::uint64_t const lateness = 0xffU - priorities_[index];
            std::uint64_t const copies = sequential_ ? 0 : copies_[index];
            ranks.push_back(lateness << 48U | copies << 32U | index);
        }
    });
    if (ranks.empty()) {
        return {};
    }
    // The start lies as far into the best pieces as `start_` does into the torrent. From a fixed one, all members would
    // want the first of a run of rare pieces, and its seeder would send that run one piece at a time.
    auto best = ranks;
    std::erase_if(best, [worst = std::ranges::min(ranks) | distance_bits](auto rank) { return rank > worst; });
    auto const start = sequential_ ? 0 : best[start_ * best.size() / piece_count()] & distance_bits;
    for (auto& rank : ranks) {
        rank = (rank & distance_bits) >= start ? rank - start : rank + piece_count() - start;
    }
    std::ranges::make_heap(ranks, std::greater());

    PieceList lot;
    auto room = std::min({limits.target_bytes, limits.ceiling_bytes, max_lot_bytes});
    while (!ranks.empty() && lot.size() < limits.pieces) {
        auto const piece = static_cast<PieceIndex>(((ranks.front() & distance_bits) + start) % piece_count());
        room -= length(piece);
        if (room < 0 && !lot.empty()) {
            break;
        }
        lot.push_back(piece);
        std::ranges::pop_heap(ranks, std::greater());
        ranks.pop_back();
    }
    return lot;
}

} // namespace quid::p2p
