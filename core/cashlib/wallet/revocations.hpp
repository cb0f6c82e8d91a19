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
    /// The accounts that a version lists and that can have coins of this era, in an order that all wallets share.
    /// Ask `holds` afterwards: a gap at the bank may have taken the version away.
    [[nodiscard]] std::vector<ecash::AccountKey> listed_at(std::uint64_t version, community::KeyEra const& era) const;
    /// The newest head that the bank signed as complete. There is none after a start, until the bank has been asked.
    [[nodiscard]] std::optional<Signed<community::FeedHead>> head() const;

    [[nodiscard]] bool holds(community::FeedPosition const& position) const;
    /// Whether we hold another version of that length.
    [[nodiscard]] bool contradicts(community::FeedPosition const& position) const;
    /// Forgets all after an earlier position.
    void rewind(community::FeedPosition const& earlier);
    /// A signed head from a seller that contradicts our list, until `end_dispute`.
    [[nodiscard]] std::optional<Signed<community::FeedHead>> disputed() const;
    void end_dispute();

    enum class Source : std::uint8_t { bank, seller };
    /// Takes the entries that end at the page's head, and lists those accounts whose evidence holds. Refuses a forged
    /// page. The error is transient if we lack entries or parameters that come before, or the bank signed two lists.
    [[nodiscard]] Result<> learn(community::Charter const& charter, community::FeedPage const& page, Source source);

private:
    [[nodiscard]] community::FeedPosition position_at(std::uint64_t version) const;
    /// That the page leads from `from` to its head, and that we hold no other history.
    [[nodiscard]] Result<> check(community::Charter const& charter, community::FeedPage const& page,
                                 community::FeedPosition const& from);
    [[nodiscard]] Result<Revocation> judge(community::Charter const& charter, ByteView entry) const;

    WalletStore& store_;
    ecash::Scheme& scheme_;
    /// Held while evidence is checked, which readers need not wait for.
    std::mutex learning_;
    mutable std::mutex mutex_;
    community::FeedPosition start_;
    std::vector<Revocation> entries_;
    std::optional<Signed<community::FeedHead>> head_;
    std::optional<Signed<community::FeedHead>> disputed_;
};

} // namespace quid::wallet
