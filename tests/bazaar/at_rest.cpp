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
    // A pledger can resolve an unsigned offer for five minutes, but its return pieces are kept for only 20 seconds,
    // or anyone could stall a download by not signing. Its key may then open pieces that were fetched elsewhere.
    std::vector<int> allowed(bazaar.piece_count(), 1);
    for (auto const& [contract, pieces] : honest.late_barters) {
        for (auto const piece : pieces) {
            ++allowed[position(piece)];
        }
    }
    for (auto const& lot : honest.store().acquisitions({})) {
        for (auto const piece : lot.pieces) {
            REQUIRE(honest.pieces[position(piece)]);
            REQUIRE(allowed[position(piece)]-- > 0);
        }
    }
    // A member can get a lot whose seller never collects, but never pays for one that it did not get.
    REQUIRE(count(balance.spent) <= count(honest.tally().spent));
}

} // namespace quid::test
