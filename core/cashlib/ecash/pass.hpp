// A pass shows that somebody is a member in good standing, and not which one.
#pragma once

#include "quid/cashlib/ecash/values.hpp"

namespace quid {

/// A member has another pseudonym for each.
enum class PassScope : std::uint8_t {
    peer,
    tracker,
    buyer_at_arbiter,
    seller_at_arbiter,
    catalogue_reader,
    /// The only pseudonym that never changes, so that an operator can stop a publisher for good.
    publisher,
    last = publisher
};

using PassProof = Opaque<struct PassProofTag>;

struct ShownPass {
    /// The bank key that signed the pass.
    ecash::KeyId key;
    Day day{};
    Pseudonym pseudonym;
    PassProof proof;

    static auto fields(auto& self) { return std::tie(self.key, self.day, self.pseudonym, self.proof); }
};

} // namespace quid
