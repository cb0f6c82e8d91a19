// What the bank keeps of a coin.
#include "mint.hpp"

namespace quid::ecash::testing {

TEST_CASE_METHOD(Mint, "A stub is short, and with a second payment names the coin's owner") {
    auto const purse = withdraw();
    auto const first = coin(purse);
    auto const stub = scheme.stub_of({first.coin, first.endorsement}, open(first)).value();
    must(scheme.check_stub(stub));
    CHECK(encode(stub).size() < 300);
    CHECK(must(scheme.identify(stub.opened, open(coin(purse)))) == holder.account);
}

TEST_CASE_METHOD(Mint, "A bank cannot make a stub of its own from a payment") {
    auto const purse = withdraw();
    auto const paid = coin(purse);
    auto const stub = scheme.stub_of({paid.coin, paid.endorsement}, open(paid)).value();
    auto const other = open(coin(purse, 2));
    std::vector forged(4, stub);
    forged[0].opened.payee = other.payee;
    forged[1].opened.tag = other.tag;
    forged[2].opened.serial = other.serial;
    forged[3].shape.denomination = Credits{16};
    for (auto const& forgery : forged) {
        require_refused(scheme.check_stub(forgery), "stub is invalid");
    }
    require_each_change_refused(
        stub.proof, [&](StubProof const& proof) { return scheme.check_stub({stub.shape, stub.opened, proof}); });
}

TEST_CASE_METHOD(Mint, "A spender who works with the bank cannot sign a tag that names another account") {
    auto const& curve = cl::curve();
    auto const purse = withdraw();
    auto const second = open(coin(purse));
    auto const first_terms = terms();
    Holder const victim;
    // The tag with which the two payments would name the victim.
    auto const pk = must(curve.group.decode(victim.account));
    auto const ratio =
        curve.exponent(first_terms.payee()) * curve.exponent(second.payee).inverse_mod(curve.order()).value();
    auto const tag = pk * (must(curve.group.decode(second.tag)) / pk).pow(ratio.mod(curve.order()));
    OpenedCoin const framing{second.serial, cl::to_point<decltype(second.tag)>(tag), first_terms.payee()};
    REQUIRE(must(scheme.identify(framing, second)) == victim.account);

    auto const data = must(decode<cl::PurseData>(purse));
    auto const alpha = (data.s + 1).inverse_mod(curve.order()).value();
    require_refused(scheme.check_stub({shape, framing, cl::prove_stub(first_terms, alpha, data.sk)}),
                    "stub is invalid");
    OpenedCoin const own{second.serial, {holder.account.bytes}, first_terms.payee()};
    must(scheme.check_stub({shape, own, cl::prove_stub(first_terms, alpha, data.sk)}));
}

TEST_CASE_METHOD(Mint, "An endorsement with another coin's stub is refused, and one of the first release has none") {
    auto const purse = withdraw();
    auto const own = coin(purse);
    auto data = must(decode<cl::EndorsementData>(own.endorsement));
    data.stub = must(decode<cl::EndorsementData>(coin(purse).endorsement)).stub;
    require_refused(scheme.open_coin(arbiter, {own.coin, Endorsement{encode_secret(data)}}), "stub is invalid");

    EndorsedCoin const old{own.coin, Endorsement{encode_secret(cl::EndorsementDataV1{data.x1, data.x2, data.ry})}};
    CHECK_FALSE(scheme.stub_of(old, must(scheme.open_coin(arbiter, old))));
}

} // namespace quid::ecash::testing
