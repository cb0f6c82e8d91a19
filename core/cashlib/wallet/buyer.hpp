// Chooses coins and makes setups of them.
#pragma once

#include "quid/cashlib/wallet/book.hpp"
#include "quid/cashlib/wallet/holdings.hpp"

namespace quid::wallet {

class Buyer {
public:
    explicit Buyer(Context& context) : context_(context) {}

    /// Funds describes it.
    [[nodiscard]] tl::expected<OwnSetup, Shortage> make_setup(Instant now, SessionId const& session,
                                                              TicketBook const& encoded, Credits amount,
                                                              Memo const& memo, ChangeWish const& change);
    [[nodiscard]] CoinsAtHand coins_at_hand();

private:
    class Reservation;
    template <class T = void>
    using Outcome = tl::expected<T, Shortage>;

    /// Takes the book's version of the revocation list, if it is one that we can pay under.
    Outcome<> learn_revocations(Credentials const& member, Book const& book);
    /// Refuses a date by which another copy of the wallet may have returned our coins.
    Outcome<> check_lease(Instant now, Instant date, DisputeWindows const& windows);
    Outcome<> choose_coins(Instant now, Credentials const& member, Want const& want, TradeKind kind,
                           ChangeWish const& change, Reservation& reservation);
    /// Pays with smaller coins than `fewest`, if there has been time for their proofs.
    [[nodiscard]] Stock pace_coins(Instant now, Stock fewest, Stock const& ample, std::size_t tickets);
    /// Stores the setup, unless one of its coins has been taken meanwhile.
    Outcome<> promise(StoredSetup const& setup, std::vector<CoinId> const& coins);
    /// Wakes the upkeep, and says what the purchase waits for.
    tl::unexpected<Shortage> wait_for_bank();

    Context& context_;
    /// Makes choosing coins and reserving them one step.
    std::mutex choosing_;
    /// The time up to which the coins of earlier setups have used the budget for proofs.
    std::optional<Instant> proofs_booked_;
};

} // namespace quid::wallet
