// Reads the arbiter's feed, and draws its consequences.
#pragma once

#include "quid/cashlib/community/claims_gap.hpp"
#include "quid/cashlib/wallet/link.hpp"
#include "quid/cashlib/wallet/promises.hpp"

namespace quid::wallet {

/// For one thread at a time.
class ClaimsReader {
public:
    ClaimsReader(Context& context, Link& link, Promises& promises)
        : context_(context), store_(context.store), link_(link), promises_(promises) {}

    /// Reads to the feed's end. If the arbiter has lost what we read before, it proves that and starts over.
    [[nodiscard]] Result<> read(Instant now, Credentials const& member);

private:
    /// False if the arbiter signs a feed that does not continue ours.
    [[nodiscard]] Result<bool> read_on(Instant now, Credentials const& member);
    /// Whether the feed, with these entries, lists the gap that was admitted to us, and has none that ends after
    /// `date`.
    [[nodiscard]] bool lists_its_gaps(std::vector<community::ClaimsFeedEntry> const& entries, Instant date);
    /// Stops counting on what the feed has said so far, unless that was final.
    void doubt_the_past();
    void take(Instant now, std::vector<community::ClaimsFeedEntry> const& entries,
              Signed<community::FeedHead> const& head);
    [[nodiscard]] Result<> report_loss(Credentials const& member, Signed<community::FeedHead> const& head);

    Context& context_;
    WalletStore& store_;
    Link& link_;
    Promises& promises_;
};

} // namespace quid::wallet
