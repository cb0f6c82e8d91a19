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

    /// Runs `decision(time)` in one transaction, once every change that is due has been made. `time` is `now`, or the
    /// store's if that is later. Proofs and pieces are checked before this, so that they hold up nobody else.
    template <class Decision>
    auto decide(Instant now, Decision const& decision) const {
        decltype(decision(now)) outcome;
        for (std::optional<Instant> time; !time;) {
            store->transact([&] {
                time = advance(now);
                if (time) {
                    outcome = decision(*time);
                }
            });
        }
        return outcome;
    }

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

    /// Belongs in a transaction. Makes changes that are due, and returns the time that counts once none is left.
    [[nodiscard]] std::optional<Instant> advance(Instant now) const;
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
