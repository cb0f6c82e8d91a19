#pragma once

#include "quid/cashlib/arbiter/claim.hpp"
#include "quid/cashlib/community/feed.hpp"
#include "quid/store/driver.hpp"

namespace quid::arbiter {

/// What the arbiter's rules need of a database. Safe to share between threads; a failure throws.
class ArbiterStore {
public:
    virtual ~ArbiterStore() = default;

    /// Runs `work` durably, whole or not at all, and never beside another transaction.
    virtual void transact(std::function<void()> const& work) = 0;

    /// The latest time at which anything was decided or dated.
    [[nodiscard]] virtual Instant clock() = 0;
    virtual void set_clock(Instant now) = 0;

    [[nodiscard]] virtual std::optional<Claim> find(ContractId const& contract) = 0;
    virtual void save(Instant now, Claim const& claim) = 0;
    virtual void erase(ContractId const& contract) = 0;
    /// The claim whose `due` comes first, if that is no later than `now`.
    [[nodiscard]] virtual std::optional<Claim> next_due(Instant now) = 0;
    /// Erases all half-made claims but the `kept` that were saved last.
    virtual void trim_half_made(std::size_t kept) = 0;
    /// Half-made claims are not counted.
    [[nodiscard]] virtual std::int64_t count_claims() = 0;

    virtual void publish(community::ClaimEntry const& entry) = 0;
    [[nodiscard]] virtual community::FeedPage feed_page(Instant now, std::uint64_t from, SigningKey const& key,
                                                        Primitives const& primitives) = 0;
};

extern store::Schema const schema;

/// Several processes may open it.
[[nodiscard]] Result<std::unique_ptr<ArbiterStore>> open_store(store::Place const& place,
                                                               store::IfMissing if_missing = store::IfMissing::create);
[[nodiscard]] std::unique_ptr<ArbiterStore> in_memory_store();

} // namespace quid::arbiter
