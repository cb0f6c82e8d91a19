#include "quid/cashlib/wallet/revocations.hpp"

#include "quid/cashlib/community/newer.hpp"
#include "quid/cashlib/community/revocation.hpp"

namespace quid::wallet {

void Revocations::start_at(community::FeedPosition const& start) {
    std::scoped_lock const lock(mutex_);
    start_ = start;
}

community::FeedPosition Revocations::position_at(std::uint64_t version) const {
    std::scoped_lock const lock(mutex_);
    auto const held = std::min<std::uint64_t>(version - std::min(version, start_.length), entries_.size());
    return held == 0 ? start_ : entries_[held - 1].position;
}

community::FeedPosition Revocations::position() const {
    return position_at(std::numeric_limits<std::uint64_t>::max());
}

std::vector<ecash::AccountKey> Revocations::listed_at(std::uint64_t version, community::KeyEra const& era) const {
    std::scoped_lock const lock(mutex_);
    std::set<ecash::AccountKey> listed;
    version = std::min(version, start_.length + entries_.size());
    for (auto length = std::max(era.revocations.length, start_.length); length < version; ++length) {
        if (auto const& entry = entries_.at(length - start_.length); entry.account && entry.is_pardon) {
            listed.erase(*entry.account);
        } else if (entry.account) {
            listed.insert(*entry.account);
        }
    }
    return {listed.begin(), listed.end()};
}

std::optional<Signed<community::FeedHead>> Revocations::head() const {
    std::scoped_lock const lock(mutex_);
    return head_;
}

bool Revocations::holds(community::FeedPosition const& position) const {
    return position_at(position.length) == position;
}

bool Revocations::contradicts(community::FeedPosition const& position) const {
    auto const held = position_at(position.length);
    return held.length == position.length && held != position;
}

void Revocations::rewind(community::FeedPosition const& earlier) {
    std::scoped_lock const learning(learning_);
    auto const first = position_at(0);
    auto const start = earlier.length < first.length ? earlier : first;
    store_.transact([&] {
        store_.remove_revocations_after(earlier.length);
        store_.save(community::FeedName::revocations, start);
    });
    std::scoped_lock const lock(mutex_);
    start_ = start;
    entries_.resize(std::min<std::uint64_t>(earlier.length - start.length, entries_.size()));
    head_.reset();
}

std::optional<Signed<community::FeedHead>> Revocations::disputed() const {
    std::scoped_lock const lock(mutex_);
    return disputed_;
}

void Revocations::end_dispute() {
    std::scoped_lock const lock(mutex_);
    disputed_.reset();
}

Result<> Revocations::check(community::Charter const& charter, community::FeedPage const& page,
                            community::FeedPosition const& from) {
    auto const& head = page.head.value;
    auto checked =
        page.check(community::FeedName::revocations, charter.current().bank_feed_key, from, scheme_.primitives());
    bool const is_contradicted = contradicts(head.position);
    if (checked && !is_contradicted) {
        return {};
    }
    // The entries are forged if they fail to lead between two positions on which we agree with the head.
    if (head.name != community::FeedName::revocations || !charter.is_signed_by_bank(page.head) ||
        (!checked && (from.length == 0 || holds(head.position)))) {
        return checked;
    }
    if (std::scoped_lock const lock(mutex_); is_contradicted) {
        disputed_ = page.head;
    }
    return fail_for_now("the bank has signed two different revocation lists");
}

Result<Revocation> Revocations::judge(community::Charter const& charter, ByteView encoded) const {
    auto const entry = decode<community::RevocationEntry>(encoded);
    if (entry && entry->retirement) {
        bool const is_owners_wish =
            scheme_.check_account(entry->account, *entry->retirement, community::retirement_context(charter.id()))
                .has_value();
        return is_owners_wish ? Revocation{.account = entry->account} : Revocation{};
    }
    if (entry && !entry->evidence) {
        return Revocation{.account = entry->account, .is_pardon = true};
    }
    auto const spender = entry.and_then(
        [&](auto const& decoded) { return community::find_double_spender(scheme_, charter, *decoded.evidence); });
    if (!spender && spender.error().kind == ErrorKind::incompatible) {
        // Passing over it would leave this wallet with another list than its peers have, also after an upgrade.
        return community::runs_newer_quid("bank");
    }
    if (!spender && !spender.error().is_verdict()) {
        return tl::unexpected(spender.error());
    }
    // Every wallet passes over an entry without good evidence, so the bank cannot list a member to see who stops
    // paying.
    return spender && *spender == entry->account ? Revocation{.account = *spender} : Revocation{};
}

Result<> Revocations::learn(community::Charter const& charter, community::FeedPage const& page, Source source) {
    auto const& head = page.head.value;
    if (page.entries.size() > head.position.length) {
        return fail("the revocation list is shorter than its entries");
    }
    auto const start = head.position.length - page.entries.size();
    std::scoped_lock const learning(learning_);
    auto position = position_at(start);
    if (position.length != start) {
        return head.name == community::FeedName::revocations && charter.is_signed_by_bank(page.head)
                   ? fail_for_now("this wallet lacks earlier revocations")
                   : fail("the feed's signature is wrong");
    }
    QUID_CHECK(check(charter, page, position));
    if (source == Source::seller && !holds(head.position)) {
        if (auto const gap = store_.recovery().gap(); gap && head.complete_at <= gap->value.noticed) {
            return fail_for_now("the bank has lost this revocation list");
        }
    }

    for (auto const& entry : page.entries) {
        position = position.after(entry);
        if (auto const held = position_at(position.length); held.length == position.length) {
            if (held != position) {
                return fail_for_now("the bank has signed two different revocation lists");
            }
            continue;
        }
        QUID_TRY(revocation, judge(charter, entry));
        revocation.position = position;
        store_.transact([&] {
            store_.add_revocation(revocation, entry);
            store_.recovery().save(page.head);
        });
        std::scoped_lock const lock(mutex_);
        entries_.push_back(revocation);
    }

    std::scoped_lock const lock(mutex_);
    bool const is_newer = source == Source::bank ? !head_ || head.position.length >= head_->value.position.length
                                                 : head_ && head.position.length > head_->value.position.length;
    if (head.complete_at && is_newer) {
        head_ = page.head;
    }
    return {};
}

} // namespace quid::wallet
