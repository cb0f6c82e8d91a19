#include "quid/tests/support/catch.hpp"

#include "quid/tests/bazaar/bazaar.hpp"

#include <numeric>

namespace quid::test {

void require_at_rest(Bazaar& bazaar, Trader& honest) {
    INFO(honest.name);
    REQUIRE(bazaar.economy.bank->audit().is_balanced());
    auto const balance = honest.wallet->balance();
    REQUIRE(count(balance.promised) == 0);
    REQUIRE(count(balance.undeposited) == 0);
    REQUIRE_FALSE(honest.wallet->status().frozen);
    auto const history = honest.wallet->history();
    REQUIRE(std::transform_reduce(history.begin(), history.end(), Credits{}, std::plus(),
                                  [](auto const& line) { return line.change; }) == balance.total);
    REQUIRE(honest.store().records().empty());
    REQUIRE(honest.spools.empty());
    p2p::PieceSet paid_for(bazaar.piece_count());
    for (auto const& lot : honest.store().acquisitions({})) {
        for (auto const piece : lot.pieces) {
            REQUIRE(honest.pieces[position(piece)]);
            // The key of an unsigned barter can come after its pieces were fetched elsewhere, which costs no credit.
            REQUIRE_FALSE((lot.kind == TradeKind::buy && paid_for.test_set(position(piece))));
        }
    }
    // A member can get a lot whose seller never collects, but never pays for one that it did not get.
    REQUIRE(count(balance.spent) <= count(honest.tally().spent));
}

} // namespace quid::test
