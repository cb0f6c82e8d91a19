#pragma once

#include "quid/cashlib/exchange/lot.hpp"
#include "quid/cashlib/exchange/price.hpp"

namespace quid::p2p {

/// The size of the lots that we order from one peer. A lot costs a proof, so large ones are cheaper; but its pieces are
/// of no use until all have come, and a stranger should be trusted with little. So lots start small and grow until the
/// ones in flight hold a second or two of the link. Sizes are powers of two, which at the standard price need few
/// coins.
class LotPace {
public:
    static constexpr std::size_t most_in_flight = 3;
    /// Two such lots fill any link, and the four that are then in hand stay within what the spools may keep in memory.
    static constexpr std::int64_t largest_lot = 16 * mebibyte;
    /// For the sake of the coins, as at a low price.
    static constexpr std::int64_t largest_fitted_lot = 32 * mebibyte;

    /// One for the first lot, and where even the smallest takes seconds: more would only keep pieces from faster peers.
    [[nodiscard]] std::size_t lots_in_flight() const { return lots_in_flight_; }
    [[nodiscard]] std::optional<Duration> last_took() const { return last_took_; }
    /// Shrinks towards the end of a download, so that `sellers` finish together and the last lot is short.
    /// `proven_bytes` came from this peer with a right key. Sending fast earns no trust, since garbage is fast too.
    [[nodiscard]] std::int64_t next_lot(std::int64_t bytes_left, std::size_t sellers, std::int64_t proven_bytes) const;
    /// `took` runs from the order to the lot's last byte.
    void lot_arrived(std::int64_t bytes, Duration took);
    /// A lot was given up after so long. The peer is no quicker than that.
    void lot_abandoned(Duration took) { last_took_ = std::max(last_took_.value_or(took), took); }
    /// The same as `lots_in_flight`, for lots that the coins have made larger than the link calls for.
    [[nodiscard]] std::size_t enlarged_in_flight() const;
    /// `took` is the link's own time for the lot, without the proofs and the lots before it.
    void lot_carried(std::int64_t bytes, Duration took);
    /// The link is faster than a gigabit, so the proofs of small coins would slow it down.
    [[nodiscard]] bool is_fast() const;
    /// Where nobody waits for our pieces, a lot may take some seconds. Each exchange costs both sides several commits.
    [[nodiscard]] std::int64_t unhurried_lot(std::int64_t bytes_left, std::size_t sellers,
                                             std::int64_t proven_bytes) const;
    void shrink();

private:
    static constexpr std::int64_t smallest_lot = 128 << 10;

    std::int64_t lot_bytes_ = smallest_lot;
    std::size_t lots_in_flight_ = 1;
    std::optional<Duration> last_took_;
    /// Both halve with each lot.
    std::int64_t carried_bytes_ = 0;
    Duration carrying_time_{};
};

/// What a seller has on its way to a stranger before any offer. A lot up to this size is always accepted.
constexpr std::int64_t stranger_bytes = 8 * mebibyte;

/// The same for a peer that has paid for `paid_bytes`. It leaves room for the lots that a LotPace orders, and keeps
/// those who only order from filling the seller's cap.
[[nodiscard]] constexpr std::int64_t trusted_in_flight(std::int64_t paid_bytes, std::int64_t piece_bytes) {
    return std::max(stranger_bytes, 3 * piece_bytes) + 16 * paid_bytes;
}

/// What a member may have of our data in offers, unpaid contracts and coins that the bank has not confirmed. It leaves
/// a stranger room for two lots of any size, and the seller's cap bounds it.
[[nodiscard]] constexpr std::int64_t trusted_on_credit(std::int64_t trust, std::int64_t piece_bytes) {
    return 2 * std::max(LotPace::largest_fitted_lot, piece_bytes) + 4 * trust;
}

/// What to pledge for bartering with one peer. It cannot be spent while the barters last, so it is a small part of what
/// we have, but enough for a full pipeline of single pieces if we can afford that. Zero if we cannot cover one piece.
[[nodiscard]] Credits collateral_for(Credits spendable, std::int64_t piece_bytes, std::int64_t bytes_left, Price price);

/// The lots in flight share a collateral evenly.
[[nodiscard]] constexpr std::int64_t largest_barter(Credits collateral, Price price) {
    return Surplus().bytes_within(Credits{count(collateral) / static_cast<std::int64_t>(LotPace::most_in_flight)},
                                  price);
}

} // namespace quid::p2p
