// Chooses coins and makes setups of them.
#pragma once

#include "quid/cashlib/wallet/book.hpp"
#include "quid/cashlib/wallet/context.hpp"

namespace quid::wallet {

class Buyer {
public:
    explicit Buyer(Context& context) : context_(context) {}

    /// Funds describes it.
    [[nodiscard]] tl::expected<OwnSetup, Shortage>
    make_setup(Instant now, SessionId const& session, TicketBook const& encoded, Credits amount, Memo const& memo);

private:
    class Reservation;
    template <class T = void>
    using Outcome = tl::expected<T, Shortage>;

    /// Takes the book's version of the revocation list, if it is one that we can pay under.
    Outcome<> learn_revocations(Credentials const& member, Book const& book);
    /// Refuses a date by which another copy of the wallet may have returned our coins.
    Outcome<> check_lease(Instant date, DisputeWindows const& windows);
    Outcome<> choose_coins(Credentials const& member, Credits amount, std::size_t tickets, Reservation& reservation);
    /// Stores the setup, unless one of its coins has been taken meanwhile.
    Outcome<> promise(StoredSetup const& setup, std::vector<CoinId> const& coins);
    /// Wakes the upkeep, and says what the purchase waits for.
    tl::unexpected<Shortage> wait_for_bank();

    Context& context_;
    /// Makes choosing coins and reserving them one step.
    std::mutex choosing_;
};

} // namespace quid::wallet
