#include "mint.hpp"

namespace quid::ecash::testing {
namespace {

struct Escrowed : Mint {
    Purse purse = withdraw();
    OwnCoin own = coin(purse);
    Escrow escrow = scheme.make_escrow(arbiter, own, buyer_key);

    [[nodiscard]] Result<OpenedCoin> open_with(Escrow const& given, Release const& release) const {
        return scheme.open_coin(arbiter, {own.coin, ReleasedEscrow{buyer_key, given, release}});
    }
};

} // namespace

TEST_CASE_METHOD(Escrowed, "a release opens a coin just as its endorsement does") {
    auto const release = must(scheme.release(arbiter_secret, own.coin, buyer_key, escrow));
    auto const opened = must(open_with(escrow, release));
    REQUIRE(opened.serial == open(own).serial);
    REQUIRE(opened.tag == open(own).tag);
    REQUIRE(must(scheme.identify(opened, open(coin(purse)))) == holder.account);

    require_each_change_refused(release, [&](Release const& r) { return open_with(escrow, r); });
    REQUIRE_FALSE(open_with(scheme.make_escrow(arbiter, own, buyer_key), release));
}

TEST_CASE_METHOD(Escrowed, "an escrow with any one field changed is refused") {
    require_each_change_refused(escrow,
                                [&](Escrow const& e) { return scheme.check_escrow(arbiter, own.coin, buyer_key, e); });
}

TEST_CASE_METHOD(Escrowed, "an escrow's label binds it to its coin and its buyer's key") {
    auto other_terms = own.coin;
    other_terms.terms.ticket = scheme.random<Ticket>();
    auto const other_key = scheme.random<VerifyingKey>();
    require_refused(scheme.check_escrow(arbiter, other_terms, buyer_key, escrow), "the escrow is invalid");
    require_refused(scheme.check_escrow(arbiter, own.coin, other_key, escrow), "the escrow is invalid");
    require_refused(scheme.release(arbiter_secret, other_terms, buyer_key, escrow), "the escrow is invalid");
    require_refused(scheme.release(arbiter_secret, own.coin, other_key, escrow), "the escrow is invalid");
}

TEST_CASE_METHOD(Escrowed, "an escrow of another endorsement, or to another arbiter, is refused") {
    auto wrong = own;
    wrong.endorsement = coin(purse).endorsement;
    REQUIRE_FALSE(scheme.check_escrow(arbiter, own.coin, buyer_key, scheme.make_escrow(arbiter, wrong, buyer_key)));

    auto const stranger = scheme.random<EscrowSecret>();
    auto const elsewhere = scheme.make_escrow(scheme.escrow_key(stranger), own, buyer_key);
    REQUIRE_FALSE(scheme.check_escrow(arbiter, own.coin, buyer_key, elsewhere));
    REQUIRE_FALSE(open_with(elsewhere, must(scheme.release(stranger, own.coin, buyer_key, elsewhere))));
}

} // namespace quid::ecash::testing
