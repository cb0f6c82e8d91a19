// The arbiter's rules. They do no network I/O and read no clock.
#pragma once

#include "quid/cashlib/community/arbiter_keys.hpp"
#include "quid/cashlib/community/feed.hpp"
#include "quid/cashlib/exchange/dispute.hpp"
#include "quid/store/place.hpp"

#include <functional>

namespace quid::arbiter {

class ArbiterStore;
struct Claim;

/// The largest piece with its path, signature and framing. A server may refuse longer requests unread.
constexpr std::size_t max_request_bytes = max_piece_bytes + 4096;
/// Far more than the most coins of a setup, each with proofs against a long revocation list.
constexpr std::size_t max_setup_bytes = std::size_t{4} << 20;
/// Past this, the half-made claim that has been idle longest is forgotten. Refusing new ones instead would let a flood
/// keep honest sellers out.
constexpr std::size_t max_half_made_claims = 16384;

/// Safe to share between threads, and several processes may share one store. A failing store throws.
///
/// Its time never runs back: a `now` earlier than one that the store has seen counts as that one. So whatever a feed
/// dated T says, or omits, about a deadline or window that ended by T is final.
class Arbiter {
public:
    /// With the real cryptography, over a store that must exist.
    [[nodiscard]] static Result<std::unique_ptr<Arbiter>> open(store::Place const& place,
                                                               community::ArbiterSecrets const& secrets);
    /// The same over a store that it makes if there is none.
    [[nodiscard]] static Result<std::unique_ptr<Arbiter>> create(store::Place const& place,
                                                                 community::ArbiterSecrets const& secrets);
    Arbiter(std::unique_ptr<ArbiterStore> store, community::ArbiterSecrets secrets,
            std::shared_ptr<EscrowKeeper> escrows, std::shared_ptr<Notary> notary = std::make_shared<Notary>(),
            std::size_t half_made_limit = max_half_made_claims);
    ~Arbiter();

    /// After a transient error in making a claim, begin again with OpenClaim: it tells what is still missing.
    [[nodiscard]] Result<DisputeAnswer> answer(Instant now, DisputeRequest const& request);
    /// The ClaimEntry items that follow the first `from`, with every change that is due by `now`.
    [[nodiscard]] community::FeedPage feed(Instant now, std::uint64_t from);
    /// Whether the store holds a claim for the contract, also a half-made one.
    [[nodiscard]] bool knows(ContractId const& contract);
    /// How many claims have been made, in whatever state they are now.
    [[nodiscard]] std::int64_t claims();

private:
    using Decision = std::function<Result<DisputeAnswer>(Instant now, std::optional<Claim> claim)>;

    Result<DisputeAnswer> handle(Instant now, Signed<first_release::OpenClaim> const& request);
    Result<DisputeAnswer> handle(Instant now, Signed<first_release::ShowPiece> const& request);
    Result<DisputeAnswer> handle(Instant now, Signed<FetchKey> const& request);
    Result<DisputeAnswer> handle(Instant now, Signed<first_release::Complaint> const& request);
    Result<DisputeAnswer> handle(Instant now, Signed<first_release::CollectAward> const& request);
    Result<DisputeAnswer> handle(Instant /*now*/, auto const& /*request*/) {
        return fail_as_incompatible("this arbiter does not know the request");
    }

    [[nodiscard]] Result<Claim> examine(Instant now, first_release::OpenClaim const& request);
    [[nodiscard]] ClaimProgress draw(ContractTerms const& contract) const;
    /// A claim that exists, as it was last stored.
    [[nodiscard]] Result<Claim> made_claim(ContractId const& contract);

    /// Decides in one transaction, on the claim as it is once the clock has had its effect. Proofs and pieces are
    /// checked before this, so that they hold up nobody else.
    Result<DisputeAnswer> decide(Instant now, ContractId const& contract, Decision const& decision);
    /// Makes every change that is due, and returns the time that counts.
    Instant advance(Instant now);
    void enter(Instant now, Claim& claim, ClaimState state);

    std::unique_ptr<ArbiterStore> store_;
    community::ArbiterSecrets secrets_;
    std::shared_ptr<EscrowKeeper> escrows_;
    std::shared_ptr<Notary> notary_;
    std::size_t half_made_limit_;
};

} // namespace quid::arbiter
