#include "quid/p2p/policy/lot_pace.hpp"

#include <bit>

namespace quid::p2p {
namespace {

std::int64_t power_of_two_within(std::int64_t value) {
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(value)));
}

} // namespace

std::int64_t LotPace::next_lot(std::int64_t bytes_left, std::size_t sellers, std::int64_t proven_bytes) const {
    auto const share = bytes_left / static_cast<std::int64_t>(2 * std::max<std::size_t>(sellers, 1));
    return power_of_two_within(
        std::min(std::clamp(share, lot_bytes_ / 4, lot_bytes_), std::max(4 * proven_bytes, smallest_lot)));
}

void LotPace::lot_arrived(std::int64_t bytes, Duration took) {
    using namespace std::chrono_literals;
    last_took_ = took;
    if (took <= 3s) {
        lots_in_flight_ = std::max<std::size_t>(lots_in_flight_, 2);
    }
    if (took < 1s) {
        lots_in_flight_ = most_in_flight;
        lot_bytes_ = std::clamp(power_of_two_within(bytes) * (took < 250ms ? 4 : 2), lot_bytes_, largest_lot);
        lots_in_flight_ -= lot_bytes_ == largest_lot ? 1 : 0;
    } else if (took > 3s) {
        lots_in_flight_ -= lots_in_flight_ > 1 && lot_bytes_ <= smallest_lot ? 1 : 0;
        lot_bytes_ = std::min(std::max(power_of_two_within(bytes) / 2, smallest_lot), lot_bytes_);
    }
}

void LotPace::lot_carried(std::int64_t bytes, Duration took) {
    carried_bytes_ = carried_bytes_ / 2 + bytes;
    carrying_time_ = carrying_time_ / 2 + took;
}

bool LotPace::is_fast() const {
    // A smaller lot can come in one burst under a speed limit.
    return carried_bytes_ >= 4 * mebibyte && carrying_time_ <= carried_bytes_ * Duration(1000) / (128 * mebibyte);
}

std::int64_t LotPace::unhurried_lot(std::int64_t bytes_left, std::size_t sellers, std::int64_t proven_bytes) const {
    constexpr Duration longest = std::chrono::seconds(5);
    auto const share = bytes_left / static_cast<std::int64_t>(4 * std::max<std::size_t>(sellers, 1));
    auto const carried = carried_bytes_ * longest.count() / std::max<std::int64_t>(carrying_time_.count(), 1);
    return power_of_two_within(std::min({carried, share, proven_bytes, 4 * mebibyte}));
}

std::size_t LotPace::enlarged_in_flight() const {
    return last_took_ && *last_took_ <= std::chrono::seconds(5) ? std::min<std::size_t>(lots_in_flight_, 2) : 1;
}

void LotPace::shrink() {
    // Down to one piece, since the coins at hand may pay for no more.
    constexpr std::int64_t below_any_piece = 1 << 10;
    lot_bytes_ = std::max(lot_bytes_ / 2, below_any_piece);
}

Credits collateral_for(Credits spendable, std::int64_t piece_bytes, std::int64_t bytes_left, Price price) {
    constexpr std::int64_t ample_bytes = 16 * mebibyte;
    auto const one_piece = count(cost_of(piece_bytes, price));
    if (count(spendable) < one_piece) {
        return {};
    }
    auto const ample = std::min(count(cost_of(std::min(bytes_left, ample_bytes), price)), count(spendable) / 8);
    auto const lots = static_cast<std::int64_t>(piece_bytes > ample_bytes ? 2 : LotPace::most_in_flight);
    return Credits{std::min(std::max(power_of_two_within(ample), lots * one_piece), count(spendable))};
}

} // namespace quid::p2p
