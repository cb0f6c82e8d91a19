// The arbiter's rules. They do no network I/O and read no clock.
#pragma once

#include "quid/cashlib/arbiter/limits.hpp"
#include "quid/cashlib/arbiter/question.hpp"
#include "quid/cashlib/community/claims_gap.hpp"
#include "quid/cashlib/community/parameters_source.hpp"
#include "quid/store/place.hpp"

namespace quid::arbiter {

class ArbiterStore;

/// Safe to share between threads, and several processes may share one store. A failing store throws.
///
/// Each `now` is the arbiter's own time, which a `Clock` keeps. It never runs back: a `now` earlier than one that the
/// store has seen counts as that one. So a contract whose deadline was before T, and that a feed dated T omits, is
/// never awarded.
class Arbiter {
public:
    /// With the real cryptography, over a store that must exist.
    [[nodiscard]] static Result<std::unique_ptr<Arbiter>>
    open(store::Place const& place, community::ArbiterSecrets const& secrets, community::ParametersSource parameters);
    /// Without a source of `parameters`, it goes by those that `learn` has stored.
    Arbiter(std::unique_ptr<ArbiterStore> store, community::ArbiterSecrets secrets,
            std::shared_ptr<EscrowKeeper> escrows, community::ParametersSource parameters = {},
            ecash::Scheme& scheme = ecash::cl_scheme(), std::shared_ptr<Notary> notary = std::make_shared<Notary>(),
            Limits const& limits = {});
    ~Arbiter();

    /// The error is `incompatible` for a new claim of the first release that this arbiter no longer takes.
    [[nodiscard]] Result<DisputeAnswer> answer(Instant now, DisputeRequest const& request);
    /// The two halves of `answer` for Evidence. Between them the caller judges the piece, as it arrives.
    [[nodiscard]] Result<Hearing> hear(Instant now, Signed<EvidenceHeader> const& header);
    [[nodiscard]] Result<DisputeAnswer> rule(Instant now, Question const& question, Verdict verdict);
    /// The entries that follow the first `from`. When many claims end at once, it lists some as open for a while
    /// longer.
    [[nodiscard]] community::FeedPage feed(Instant now, std::uint64_t from);
    [[nodiscard]] std::uint64_t feed_length();
    /// Takes a head that the feed no longer continues, as gap.hpp describes. `date` is the calendar's.
    [[nodiscard]] Result<Signed<community::ClaimsGap>> admit_gap(Instant now, Instant date,
                                                                 Signed<community::FeedHead> const& head);
    [[nodiscard]] std::optional<community::ClaimsGap> last_gap();
    /// Answers an encoded ClaimsFeedRequest by `feed` or `admit_gap`.
    [[nodiscard]] Result<Bytes> answer_reader(Instant now, Instant date, ByteView request);

    /// A store that is marked as a copy, or that nobody has served lately, may have lost time. Then the arbiter waits
    /// for running wallets to say so: its time stands still, and disputes are put off. A server calls this before each
    /// request, and stores no time while it returns true.
    bool waits_for_wallets(Instant monotonic, Instant date);

    /// The latest time that is stored. Nothing for a store that has never been used.
    [[nodiscard]] std::optional<Instant> stored_time();
    /// Stores the time, and the calendar's `date` beside it, from which follows how old a pass may be.
    void store_time(Instant now, Instant date);

    /// Null while the arbiter does not know its community, and so can open no claim.
    [[nodiscard]] std::shared_ptr<community::Charter const> charter();
    /// How often this object has put off a request that newer parameters might have let it judge.
    [[nodiscard]] std::uint64_t requests_put_off() const;
    /// Stores versions of a community's parameters, which may repeat those that are known. The first call fixes the
    /// community for good. Refuses another one, and one that names another arbiter.
    [[nodiscard]] Result<> learn(CommunityId const& community, std::span<Signed<community::Parameters> const> versions);

    /// Whether the store holds a claim for the contract, also a half-made one.
    [[nodiscard]] bool knows(ContractId const& contract);
    /// Nothing unless the request is about such a claim, and is signed by the party that may make it.
    [[nodiscard]] std::optional<Sender> sender_of(DisputeRequest const& request);
    /// How many claims have been made, whatever became of them.
    [[nodiscard]] std::int64_t claims();

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace quid::arbiter
