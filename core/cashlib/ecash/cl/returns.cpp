// Giving coins back to the bank.
#include "quid/cashlib/ecash/cl/cl_scheme.hpp"
#include "quid/cashlib/ecash/cl/proof_batch.hpp"

namespace quid::ecash::cl {

Result<zkp::Values> return_inputs(ReturnTerms const& terms) {
    QUID_TRY(pk, about("the account's key", curve().group.decode(terms.account)));
    QUID_TRY(serial, about("the serial", curve().group.decode(terms.serial)));
    return zkp::Values{{"pk", pk},
                       {"serial", serial},
                       {"W", Integer(terms.shape.size)},
                       {"d", Integer(count(terms.shape.denomination))}};
}

Digest return_context(ReturnTerms const& terms) {
    return hash_of("quid return terms", terms);
}

ReturnProof ClScheme::prove_return(BankKey const& key, Purse const& purse, std::uint16_t index,
                                   ReturnTerms const& terms) {
    auto const group = or_throw(key_group(key));
    auto inputs = purse_inputs(*group, or_throw(decode<PurseData>(purse))).merge(or_throw(return_inputs(terms)));
    inputs.set("J", Integer(index));
    return {or_throw(group->give_back.prove(inputs, return_context(terms), zkp::SelfCheck::off)).proof.bytes};
}

std::vector<Result<>> ClScheme::check_returns(std::span<KeyedReturn const> coins) {
    ProofBatch batch(&KeyGroup::give_back);
    for (auto const& [key, coin] : coins) {
        batch.add(*key, return_inputs(coin->terms).map([&returned = *coin](zkp::Values inputs) {
            return ProofBatch::Item{std::move(inputs), {returned.proof.bytes}, return_context(returned.terms)};
        }));
    }
    return batch.verify("the return");
}

} // namespace quid::ecash::cl
