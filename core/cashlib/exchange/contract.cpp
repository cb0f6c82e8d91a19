#include "quid/cashlib/exchange/contract.hpp"

#include "quid/base/random.hpp"

namespace quid {
namespace {

Result<SealingKey> escrow_sealing_key(AgreementSecret const& ours, AgreementKey const& theirs,
                                      AgreementKey const& ephemeral, EscrowLabel const& label,
                                      Primitives const& primitives) {
    QUID_TRY(shared, primitives.agree(ours, theirs));
    return primitives.derive<SealingKey>(shared, "quid escrowed key", ephemeral, label);
}

bool has_size_within(LotSummary const& lot, std::size_t most) {
    return lot.piece_count > 0 && lot.piece_count <= most;
}

} // namespace

EscrowLabel ContractTerms::key_label() const {
    return hash_of<EscrowLabel>("quid contract terms", *this);
}

ContractId Contract::id() const {
    return hash_of<ContractId>("quid offered contract", *this);
}

EscrowedKey escrow_key(StreamKey const& key, AgreementKey const& arbiter, EscrowLabel const& label,
                       Primitives const& primitives) {
    auto const secret = random_value<AgreementSecret>();
    EscrowedKey escrowed{primitives.agreement_key(secret)};
    auto const sealing = or_throw(escrow_sealing_key(secret, arbiter, escrowed.ephemeral, label, primitives));
    std::ranges::copy(seal(sealing, 0, key), escrowed.sealed.begin());
    return escrowed;
}

Result<StreamKey> open_escrowed_key(EscrowedKey const& escrowed, AgreementSecret const& arbiter,
                                    EscrowLabel const& label, Primitives const& primitives) {
    QUID_TRY(sealing, escrow_sealing_key(arbiter, escrowed.ephemeral, escrowed.ephemeral, label, primitives));
    QUID_TRY(opened, unseal(sealing, 0, escrowed.sealed));
    StreamKey key;
    std::ranges::copy(opened, key.bytes.begin());
    return key;
}

StreamKey Notary::fresh_cipher_key() {
    return random_value<StreamKey>();
}

LotKeys Notary::fresh_seller_keys() {
    auto const signing = random_value<SigningKey>();
    return {fresh_cipher_key(), signing, primitives().verifying_key(signing)};
}

Signed<Contract> Notary::offer(ContractTerms const& terms, LotKeys const& keys, SetupFacts const& setup) {
    return primitives().sign(keys.signing, Contract{terms, escrow(keys.cipher, setup.arbiter_key, terms.key_label())});
}

Commitment Notary::commit(ContractId const& contract, OwnSetup const& setup,
                          std::optional<StreamKey> const& return_key) {
    Agreement agreement{contract};
    if (return_key) {
        agreement.return_key = escrow(*return_key, setup.facts.arbiter_key, return_key_label(contract));
    }
    return {primitives().sign(setup.signing_key, agreement), setup.escrows};
}

Result<> check_terms(ContractTerms const& terms, SetupFacts const& setup, std::size_t most_barter_pieces) {
    if (terms.setup != setup.id) {
        return fail("the contract is for another setup");
    }
    auto const most = terms.return_goods ? most_barter_pieces : max_lot_pieces;
    if (!has_size_within(terms.goods, most) || (terms.return_goods && !has_size_within(*terms.return_goods, most))) {
        return fail("the contract is malformed");
    }
    if (terms.kind() == TradeKind::buy ? terms.price != setup.value : terms.price > setup.value) {
        return fail("the setup's coins do not match the contract's price");
    }
    return {};
}

Result<> Notary::check(Signed<Contract> const& offer, SetupFacts const& setup) const {
    QUID_CHECK(check_terms(offer.value.terms, setup));
    if (!primitives().verify(offer.value.terms.seller_key, offer)) {
        return fail("the offer is not signed by the seller");
    }
    return {};
}

Result<> Notary::check(Signed<Agreement> const& agreement, Contract const& contract, SetupFacts const& setup) const {
    if (agreement.value.contract != contract.id()) {
        return fail("the buyer's signature is for another contract");
    }
    if (agreement.value.return_key.has_value() != contract.terms.return_goods.has_value()) {
        return fail("the contract is malformed");
    }
    if (!primitives().verify(setup.buyer_key, agreement)) {
        return fail("the contract is not signed by the buyer");
    }
    return {};
}

} // namespace quid
