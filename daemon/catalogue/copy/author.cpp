#include "quid/daemon/catalogue/copy/author.hpp"

#include <spdlog/spdlog.h>

namespace quid::catalogue {

Result<Publication> Author::publish(Listing const& listing) {
    QUID_CHECK(listing.check());
    std::scoped_lock const lock(mutex_);
    return send(listing);
}

Result<> Author::change_price(TorrentId const& torrent, Price price) {
    std::scoped_lock const lock(mutex_);
    auto const own = index_.own_entries();
    QUID_TRY(entry, index_.find(to_hex(torrent)));
    if (!entry || !own.contains(torrent) || own.at(torrent).stage != OwnEntry::Stage::seen_in_feed) {
        return {};
    }
    entry->listing.price = price;
    QUID_CHECK(send(entry->listing));
    return {};
}

Result<> Author::withdraw(TorrentId const& torrent) {
    std::scoped_lock const lock(mutex_);
    return send_withdrawal(torrent);
}

Result<Publication> Author::send(Listing const& listing) {
    QUID_TRY(publication, caller_.ask<Publication>(Publish{listing}));
    index_.keep_own({listing});
    ++changes_;
    return publication;
}

Result<> Author::send_withdrawal(TorrentId const& torrent) {
    QUID_CHECK(caller_.ask<Done>(Withdraw{torrent}));
    index_.keep_own({{.torrent = torrent}, OwnEntry::Stage::withdrawn});
    ++changes_;
    return {};
}

Result<> Author::reconcile(std::uint64_t changes_before) {
    // A change under way is followed by a reading of its own.
    std::unique_lock const lock(mutex_, std::try_to_lock);
    if (!lock || changes_ != changes_before) {
        return {};
    }
    auto const now = std::chrono::steady_clock::now();
    bool const asks_again = now >= next_asking_;
    next_asking_ = asks_again ? now + std::chrono::days(1) : next_asking_;
    Result<> outcome;
    for (auto const& [torrent, own] : index_.own_entries()) {
        // One request that must wait speaks for the others.
        if (outcome) {
            outcome = reconcile(own, asks_again);
        } else if (!own.is_in_doubt) {
            std::ignore = reconcile(own, false);
        }
    }
    return outcome;
}

Result<> Author::reconcile(OwnEntry own, bool asks_again) {
    using enum OwnEntry::Stage;
    auto const torrent = own.listing.torrent;
    QUID_TRY(entry, index_.find(to_hex(torrent)));
    if (!index_.is_whole()) {
        return {};
    }
    bool const is_as_we_left_it = own.stage == withdrawn ? !entry : entry && entry->listing == own.listing;
    if (is_as_we_left_it && (own.is_in_doubt || own.stage == sent)) {
        index_.keep_own({std::move(own.listing), own.stage == sent ? seen_in_feed : own.stage});
    } else if (own.is_in_doubt || (own.stage == sent && asks_again)) {
        auto repeated = own.stage == withdrawn ? send_withdrawal(torrent) : send(own.listing).map([](Publication) {});
        if (repeated || !repeated.error().is_verdict()) {
            return repeated;
        }
        spdlog::warn("The catalogue refuses what we sent about {}: {}", to_hex(torrent), repeated.error().message);
        // The operator has rejected an edit, and the earlier words stand.
        entry && !own.is_in_doubt ? index_.keep_own({entry->listing, seen_in_feed}) : index_.forget_own(torrent);
    } else if (own.stage == seen_in_feed && !entry) {
        spdlog::warn("{} has been taken out of the catalogue", own.listing.name);
        index_.forget_own(torrent);
    }
    return {};
}

} // namespace quid::catalogue
