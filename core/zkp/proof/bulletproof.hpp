// Aggregated range proofs in a prime-order group (Bünz, Bootle, Boneh, Poelstra, Wuille and Maxwell, 2018).
//
// A value's bits have the weights 1, 2, 4 and so on, except that the last makes them sum to the range's limit. So any
// range [0, limit] takes one value, and ranges of different lengths share one proof.
#pragma once

#include "quid/zkp/proof/channel.hpp"
#include "quid/zkp/proof/statement.hpp"

namespace quid::zkp {

constexpr std::size_t max_bulletproof_bits = 4096;

/// The ranges' bits together, rounded up to a power of two.
[[nodiscard]] std::size_t bulletproof_bits(std::vector<BoundedCommitment> const& ranges);
[[nodiscard]] std::size_t bulletproof_size(RangeBatch const& batch);

/// The challenges follow from `context`, which must cover the batch, and from all that the proof holds so far.
void prove_ranges(RangeBatch const& batch, Digest const& context, ProofWriter& out);
[[nodiscard]] bool verify_ranges(RangeBatch const& batch, Digest const& context, ProofReader& in);

} // namespace quid::zkp
