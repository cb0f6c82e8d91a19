// What the tests of a single trade share.
#pragma once

#include "quid/tests/support/catch.hpp"

#include "quid/tests/bazaar/bazaar.hpp"

namespace quid::test {

template <class Kind>
bool withhold(Message const& message) {
    return !std::holds_alternative<Kind>(message);
}

/// A filter that lets `change` at every message of one kind.
template <class Kind>
std::function<bool(Message&)> tamper(std::function<void(Kind&)> change) {
    return [change = std::move(change)](Message& message) {
        if (auto* const body = std::get_if<Kind>(&message)) {
            change(*body);
        }
        return true;
    };
}

inline void require_banned(Trader& judge, Trader& cheat, std::string const& reason) {
    REQUIRE(judge.bans.contains(cheat.pseudonym()));
    INFO(judge.bans.at(cheat.pseudonym()));
    REQUIRE(judge.bans.at(cheat.pseudonym()).find(reason) != std::string::npos);
}

/// A filter that holds back every request of one kind.
template <class Kind>
bool omit(DisputeRequest const& request) {
    return !std::holds_alternative<Signed<Kind>>(request);
}

inline bool omit_all(DisputeRequest const& /*request*/) {
    return false;
}

/// A torrent of one lot, so that each case is about one contract.
struct OneLot {
    explicit OneLot(BazaarOptions const& options = {.pieces = 32}) : bazaar(options) {}

    void trade() {
        bazaar.connect(buyer, seller);
        bazaar.run_for(std::chrono::seconds(15));
    }

    Bazaar bazaar;
    Trader& seller = bazaar.add(0).seeding();
    Trader& buyer = bazaar.add(100).start();
};

} // namespace quid::test
