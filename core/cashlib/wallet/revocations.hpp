// Every version of the revocation list, as far as the wallet has checked it.
#pragma once

#include "quid/cashlib/wallet/store.hpp"

namespace quid::wallet {

/// Safe to share between threads.
class Revocations {
public:
    Revocations(WalletStore& store, ecash::Scheme& scheme)
        : store_(store), scheme_(scheme), start_(store.position(community::FeedName::revocations)),
          entries_(store.revocations()) {}

    /// For a new wallet, which needs nothing from before.
    void start_at(community::FeedPosition const& start);

    [[nodiscard]] community::FeedPosition position() const;
    /// The accounts that a version lists and that can have coins of this era, in an order that all wallets share. The
    /// version must be one that we hold.
    [[nodiscard]] std::vector<ecash::AccountKey> listed_at(std::uint64_t version, community::KeyEra const& era) const;
    /// The newest head that the bank signed as complete. There is none after a start, until the bank has been asked.
    [[nodiscard]] std::optional<Signed<community::FeedHead>> head() const;

    enum class Source : std::uint8_t { bank, seller };
    /// Takes the entries that end at the page's head, and lists those accounts whose evidence holds. Refuses a forged
    /// page or another history. The error is transient if we lack entries or parameters that come before.
    [[nodiscard]] Result<> learn(community::Charter const& charter, community::FeedPage const& page, Source source);

private:
    [[nodiscard]] community::FeedPosition position_at(std::uint64_t version) const;
    [[nodiscard]] Result<Revocation> judge(community::Charter const& charter, ByteView entry) const;

    WalletStore& store_;
    ecash::Scheme& scheme_;
    /// Held while evidence is checked, which readers need not wait for.
    std::mutex learning_;
    mutable std::mutex mutex_;
    community::FeedPosition start_;
    std::vector<Revocation> entries_;
    std::optional<Signed<community::FeedHead>> head_;
};

} // namespace quid::wallet
