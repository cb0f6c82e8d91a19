// What the rules of both releases share: the store, the keys, and the effects of time.
#pragma once

#include "quid/cashlib/arbiter/limits.hpp"
#include "quid/cashlib/arbiter/store.hpp"

namespace quid::arbiter {

struct Docket {
    std::unique_ptr<ArbiterStore> store;
    community::ArbiterSecrets secrets;
    std::shared_ptr<EscrowKeeper> escrows;
    std::shared_ptr<Notary> notary;
    Limits limits;

    /// Runs `decision(time)` in one transaction, after a batch of the changes that are due. `time` is `now`, or the
    /// store's if that is later. Proofs and pieces are checked before this, so that they hold up nobody else.
    template <class Decision>
    auto decide(Instant now, Decision const& decision) const {
        decltype(decision(now)) outcome;
        store->transact([&] { outcome = decision(advance(now)); });
        return outcome;
    }

    /// Belongs in a decision. The claim with every change that is due by `time`, even if others wait for theirs.
    [[nodiscard]] std::optional<Claim> current_claim(Instant time, ContractId const& contract) const;

    /// The pieces that a seller must show. They follow from a secret and the contract, so nobody foresees them, and a
    /// forgotten claim gets no second draw.
    [[nodiscard]] ClaimProgress draw(ContractId const& contract, LotSummary const& goods) const;

    template <class Request>
    [[nodiscard]] Result<> check_signer(Signed<Request> const& request, VerifyingKey const& key,
                                        std::string_view party) const {
        if (!notary->primitives().verify(key, request)) {
            return fail("the request is not signed by the contract's {}", party);
        }
        return {};
    }

    /// Belongs in a transaction. Makes a batch of the changes that are due, and returns the time that counts.
    [[nodiscard]] Instant advance(Instant now) const;
};

[[nodiscard]] bool lists_position(ClaimProgress const& progress, std::uint32_t position);
[[nodiscard]] Result<> check_size(EncodedSetup const& setup);

[[nodiscard]] inline tl::unexpected<Error> claim_is_late() {
    return fail("the contract's deadline has passed");
}

[[nodiscard]] inline tl::unexpected<Error> no_such_claim() {
    return fail("there is no claim for this contract");
}

} // namespace quid::arbiter
