#pragma once

#include "quid/daemon/catalogue/copy/caller.hpp"
#include "quid/daemon/catalogue/copy/index.hpp"

#include <atomic>

namespace quid::catalogue {

/// This daemon as a publisher. Safe to share between threads.
class Author {
public:
    Author(Index& index, guests::Credentials const& credentials, guests::Courier courier)
        : index_(index), caller_(PassScope::publisher, credentials, std::move(courier)) {}

    [[nodiscard]] Result<Publication> publish(Listing const& listing);
    /// Changes nothing else, and nothing at all of an entry that is not in the catalogue or not ours.
    [[nodiscard]] Result<> change_price(TorrentId const& torrent, Price price);
    [[nodiscard]] Result<> withdraw(TorrentId const& torrent);

    /// Grows with each of the above.
    [[nodiscard]] std::uint64_t changes() const { return changes_; }
    /// Call it after a reading to the end of the feed, with the `changes` from before that began. It notes which own
    /// entries have appeared or been removed, and repeats what a restored server has lost. Now and then it asks what
    /// has become of those that await approval.
    [[nodiscard]] Result<> reconcile(std::uint64_t changes_before);

private:
    [[nodiscard]] Result<Publication> send(Listing const& listing);
    [[nodiscard]] Result<> send_withdrawal(TorrentId const& torrent);
    [[nodiscard]] Result<> reconcile(OwnEntry own, bool asks_again);

    Index& index_;
    Caller caller_;
    /// Held while a change is under way.
    std::mutex mutex_;
    std::atomic<std::uint64_t> changes_ = 0;
    /// Not at the start, when the wallet visits the bank by name.
    std::chrono::steady_clock::time_point next_asking_ = std::chrono::steady_clock::now() + std::chrono::minutes(10);
};

} // namespace quid::catalogue
