// The escrow of a coin's endorsement, and the arbiter's release of it.
#include "quid/cashlib/ecash/cl/cl_scheme.hpp"

namespace quid::ecash::cl {
namespace {

Digest escrow_label(Coin const& coin, VerifyingKey const& buyer_key) {
    return hash_of("quid escrow", coin, buyer_key);
}

Digest release_context(Escrow const& escrow) {
    return hash_of("quid release", escrow);
}

zkp::Values escrow_exponents(EscrowSecret const& secret) {
    return {{"a1", curve().exponent(secret, "quid escrow a1")}, {"a2", curve().exponent(secret, "quid escrow a2")}};
}

/// A1 and A2, and the elements of an escrow whose proof holds.
Result<zkp::Values> checked_escrow(EscrowKey const& arbiter, Coin const& coin, VerifyingKey const& buyer_key,
                                   Escrow const& escrow) {
    QUID_TRY(inputs, about("the arbiter's key", escrow_elements(arbiter)));
    QUID_TRY(points, coin_points(coin));
    inputs.set("y", points.element("y"));
    QUID_TRY(carried, about("the escrow", curve().escrow.verify(inputs, escrow, escrow_label(coin, buyer_key))));
    return inputs.merge(carried);
}

} // namespace

Result<Blinders> released_blinders(EscrowKey const& arbiter, Coin const& coin, ReleasedEscrow const& released) {
    QUID_TRY(escrow, checked_escrow(arbiter, coin, released.buyer_key, released.escrow));
    QUID_TRY(masks,
             about("the release", curve().release.verify(escrow, released.release, release_context(released.escrow))));
    return Blinders{escrow.element("E1") / masks.element("M1"), escrow.element("E2") / masks.element("M2")};
}

EscrowKey ClScheme::escrow_key(EscrowSecret const& secret) {
    auto const exponents = escrow_exponents(secret);
    auto const key = [&](char const* name) { return to_point(curve().secret_power_of_g(exponents.integer(name))); };
    return {encode(EscrowKeyData{key("a1"), key("a2")})};
}

void ClScheme::prepare_escrow(EscrowKey const& arbiter) {
    // With any endorsement standing in, only E1 and E2 are left to compute.
    auto inputs = or_throw(escrow_elements(arbiter));
    inputs.merge({{"y", curve().f}, {"x1", Integer(0)}, {"x2", Integer(0)}, {"ry", Integer(1)}});
    prepared_escrows_.add(sha256(arbiter), or_throw(curve().escrow.prepare(inputs)));
}

Escrow ClScheme::make_escrow(EscrowKey const& arbiter, OwnCoin const& coin, VerifyingKey const& buyer_key) {
    auto const endorsement = or_throw(decode<EndorsementData>(coin.endorsement));
    auto inputs = or_throw(escrow_elements(arbiter));
    inputs.set("y", or_throw(curve().group.decode(or_throw(decode<CoinData>(coin.coin.body)).y)))
        .set("x1", Integer::from_bytes(endorsement.x1))
        .set("x2", Integer::from_bytes(endorsement.x2))
        .set("ry", Integer::from_bytes(endorsement.ry));
    auto proved = curve().escrow.prove(inputs, escrow_label(coin.coin, buyer_key), zkp::SelfCheck::off,
                                       prepared_escrows_.take(sha256(arbiter)));
    return {or_throw(std::move(proved)).proof.bytes};
}

Result<> ClScheme::check_escrow(EscrowKey const& arbiter, Coin const& coin, VerifyingKey const& buyer_key,
                                Escrow const& escrow) {
    QUID_CHECK(checked_escrow(arbiter, coin, buyer_key, escrow));
    return {};
}

Result<Release> ClScheme::release(EscrowSecret const& secret, Coin const& coin, VerifyingKey const& buyer_key,
                                  Escrow const& escrow) {
    QUID_TRY(inputs, checked_escrow(escrow_key(secret), coin, buyer_key, escrow));
    QUID_TRY(proved, curve().release.prove(inputs.merge(escrow_exponents(secret)), release_context(escrow)));
    return Release{std::move(proved.proof.bytes)};
}

} // namespace quid::ecash::cl
