#pragma once

#include "quid/cashlib/arbiter/claim.hpp"
#include "quid/cashlib/arbiter/first_release_claim.hpp"
#include "quid/cashlib/community/claims_gap.hpp"
#include "quid/cashlib/community/feed_log.hpp"
#include "quid/cashlib/community/parameters.hpp"

namespace quid::arbiter {

/// What one pseudonym has taken up.
struct Usage {
    std::int64_t undecided = 0;
    /// Of all the claims that it has opened.
    std::size_t bytes = 0;
};

/// The arbiter's tables. Safe to share between threads; a failure throws.
class ArbiterStore {
public:
    explicit ArbiterStore(std::unique_ptr<store::Database> database)
        : database_(std::move(database)), feed_(*database_, community::FeedName::claims) {}

    /// Runs `work` durably, whole or not at all, and never beside another transaction.
    void transact(std::function<void()> const& work) { database_->transact(work); }
    [[nodiscard]] community::FeedLog& feed() { return feed_; }
    /// All that the feed has ever listed, also those that are forgotten.
    [[nodiscard]] std::int64_t count_claims();

    /// The latest time at which anything was decided or dated.
    [[nodiscard]] std::optional<Instant> clock();
    void set_clock(Instant now);
    /// Notes how far the arbiter's time is behind the calendar.
    void note_lag(Instant now, Duration lag);
    /// The least of the lags that are remembered.
    [[nodiscard]] std::optional<Duration> least_lag();
    void forget_lags_before(Instant time);
    /// By the calendar, when a server last kept this store's time.
    [[nodiscard]] std::optional<Instant> last_served();
    void set_last_served(Instant date);
    /// The server that starts from this store will not take it for the newest, however young it is.
    void mark_as_copy() { set_last_served({}); }

    [[nodiscard]] std::optional<community::ClaimsGap> last_gap();
    /// Also lists it in the feed.
    void save(community::ClaimsGap const& gap);
    /// Wallets forget them at a gap.
    void list_open_claims_again();
    /// Of both releases.
    void erase_half_made();

    [[nodiscard]] std::optional<Claim> find(ContractId const& contract);
    /// Also lists the claim in the feed, if its state there has changed.
    void save(Claim const& claim);
    void erase(ContractId const& contract);
    /// The claim whose `due` comes first, if that is no later than `now`.
    [[nodiscard]] std::optional<Claim> next_due(Instant now);
    /// Any in the stage `open`.
    [[nodiscard]] std::optional<Claim> any_open();

    [[nodiscard]] Usage usage_of(Pseudonym const& opener);
    void charge(Instant now, Pseudonym const& opener, std::size_t bytes);
    void forget_charges_before(Instant time);

    /// The latest deadline of a contract of the first release that can still be claimed. Nothing if none can, as in a
    /// store that the first release never used.
    [[nodiscard]] std::optional<Instant> first_release_cutoff();
    void set_first_release_cutoff(Instant deadline);

    /// As above, for contracts of the first release.
    [[nodiscard]] std::optional<FirstReleaseClaim> find_first_release(ContractId const& contract);
    void save(Instant now, FirstReleaseClaim const& claim);
    void erase_first_release(ContractId const& contract);
    [[nodiscard]] std::optional<FirstReleaseClaim> next_first_release_due(Instant now);
    [[nodiscard]] std::optional<FirstReleaseClaim> any_open_of_first_release();
    /// These two count the bytes of the claims that are opened on the day of `now`.
    [[nodiscard]] std::size_t usage_of_first_release(Instant now);
    void charge_first_release(Instant now, std::size_t bytes);
    /// Erases all half-made ones but the `kept` that were saved last.
    void trim_half_made_of_first_release(std::size_t kept);

    /// Only an arbiter that runs apart from its bank keeps these. Versions that are there already stay as they are.
    void add_parameters(std::span<Signed<community::Parameters> const> versions);
    [[nodiscard]] std::vector<Signed<community::Parameters>> parameters_after(std::uint32_t version);

private:
    void publish_change(ContractId const& contract, std::optional<ClaimState> before, std::optional<ClaimState> after);

    std::unique_ptr<store::Database> database_;
    community::FeedLog feed_;
};

extern store::Schema const schema;

/// Several processes may open it.
[[nodiscard]] Result<std::unique_ptr<ArbiterStore>> open_store(store::Place const& place,
                                                               store::IfMissing if_missing = store::IfMissing::create);
[[nodiscard]] std::unique_ptr<ArbiterStore> in_memory_store();

} // namespace quid::arbiter
