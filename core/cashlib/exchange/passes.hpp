#pragma once

#include "quid/base/hash.hpp"
#include "quid/cashlib/ecash/pass.hpp"

namespace quid {

/// A member's passes, and its check of a peer's. Calls block on proofs, never on the network, and may come from several
/// threads. A proof holds only for the `context` that it was made for.
class Passes {
public:
    virtual ~Passes() = default;

    /// Shows the pass of `day` if the wallet has it, and otherwise today's. The error is transient while the wallet has
    /// neither.
    [[nodiscard]] virtual Result<ShownPass> show_pass(Instant now, PassScope scope, Digest const& context,
                                                      std::optional<Day> day) = 0;
    /// Checks a pass that was shown to peers. A false proof is a peer's fault. The error is transient for a pass of
    /// another day or an unknown key.
    [[nodiscard]] virtual Result<> check_pass(Instant now, ShownPass const& pass, Digest const& context) = 0;
};

} // namespace quid
