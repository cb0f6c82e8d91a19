#include "quid/cashlib/exchange/contract.hpp"

#include "quid/base/random.hpp"

namespace quid {
namespace {

Result<SealingKey> escrow_sealing_key(AgreementSecret const& ours, AgreementKey const& theirs,
                                      AgreementKey const& ephemeral, ContractId const& label,
                                      Primitives const& primitives) {
    QUID_TRY(shared, primitives.agree(ours, theirs));
    return primitives.derive<SealingKey>(shared, "quid escrowed key", ephemeral, label);
}

bool has_lot_size(LotSummary const& lot) {
    return lot.piece_count > 0 && lot.piece_count <= max_lot_pieces;
}

} // namespace

ContractId Contract::id() const {
    return hash_of<ContractId>("quid contract id", *this);
}

EscrowedKey escrow_key(StreamKey const& key, AgreementKey const& arbiter, ContractId const& label,
                       Primitives const& primitives) {
    auto const secret = random_value<AgreementSecret>();
    EscrowedKey escrowed{primitives.agreement_key(secret)};
    auto const sealing = or_throw(escrow_sealing_key(secret, arbiter, escrowed.ephemeral, label, primitives));
    std::ranges::copy(seal(sealing, 0, key), escrowed.sealed.begin());
    return escrowed;
}

Result<StreamKey> open_escrowed_key(EscrowedKey const& escrowed, AgreementSecret const& arbiter,
                                    ContractId const& label, Primitives const& primitives) {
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

Signed<Agreement> Notary::agree_to(Contract const& contract, OwnSetup const& setup,
                                   std::optional<StreamKey> const& return_key) {
    Agreement agreement{contract};
    if (return_key) {
        agreement.return_key = escrow_key(*return_key, setup.facts.arbiter_key, contract.id(), primitives());
    }
    return primitives().sign(setup.signing_key, agreement);
}

Result<> Notary::check(Signed<Agreement> const& agreement, SetupFacts const& setup) {
    auto const& [contract, return_key] = agreement.value;
    if (contract.setup != setup.id) {
        return fail("the contract is for another setup");
    }
    if (!has_lot_size(contract.goods) || (contract.return_goods && !has_lot_size(*contract.return_goods)) ||
        contract.return_goods.has_value() != return_key.has_value()) {
        return fail("the contract is malformed");
    }
    if (contract.kind() == TradeKind::buy ? contract.price != setup.value : contract.price > setup.value) {
        return fail("the setup's coins do not match the contract's price");
    }
    if (!primitives().verify(setup.buyer_key, agreement)) {
        return fail("the contract is not signed by the buyer");
    }
    return {};
}

} // namespace quid
