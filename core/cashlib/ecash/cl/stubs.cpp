// The short proof that comes with an endorsement, and that the bank keeps in place of the coin.
#include "quid/cashlib/ecash/cl/cl_scheme.hpp"

namespace quid::ecash::cl {
namespace {

Digest stub_context(PurseShape const& shape, Payee const& payee) {
    return hash_of("quid coin stub", shape, payee);
}

} // namespace

StubProof prove_stub(CoinTerms const& terms, Integer const& alpha, Integer const& tau) {
    auto const serial = curve().secret_power_of_g(alpha);
    auto const tag = curve().secret_power_of_g(tau);
    if (serial.is_identity() || tag.is_identity()) {
        return {};
    }
    auto const proved = curve().stub.prove({{"serial", serial}, {"tag", tag}, {"alpha", alpha}, {"tau", tau}},
                                           stub_context(terms.shape, terms.payee()), zkp::SelfCheck::off);
    return {or_throw(proved).proof.bytes};
}

std::optional<CoinStub> ClScheme::stub_of(EndorsedCoin const& coin, OpenedCoin const& opened) {
    auto const* const endorsement = std::get_if<Endorsement>(&coin.opening);
    auto proof = endorsement != nullptr ? or_throw(decode<EndorsementData>(*endorsement)).stub : StubProof();
    return proof.bytes.empty() ? std::nullopt
                               : std::optional(CoinStub{coin.coin.terms.shape, opened, std::move(proof)});
}

Result<> ClScheme::check_stub(CoinStub const& stub) {
    constexpr std::string_view what = "the payment's stub";
    QUID_TRY(serial, about(what, curve().group.decode(stub.opened.serial)));
    QUID_TRY(tag, about(what, curve().group.decode(stub.opened.tag)));
    QUID_CHECK(about(what, curve().stub.verify({{"serial", serial}, {"tag", tag}}, stub.proof,
                                               stub_context(stub.shape, stub.opened.payee))));
    return {};
}

} // namespace quid::ecash::cl
