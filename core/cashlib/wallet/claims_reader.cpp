#include "quid/cashlib/wallet/claims_reader.hpp"

#include "quid/cashlib/community/newer.hpp"

namespace quid::wallet {
namespace {

constexpr auto claims_feed = community::FeedName::claims;

template <class T>
Result<T> decode_from_arbiter(ByteView bytes) {
    auto decoded = decode<T>(bytes);
    if (!decoded && decoded.error().kind == ErrorKind::incompatible) {
        return community::runs_newer_quid("arbiter");
    }
    return decoded;
}

} // namespace

Result<> ClaimsReader::read(Instant now, Credentials const& member) {
    QUID_TRY(continues, read_on(now, member));
    if (continues) {
        return {};
    }
    auto const head = store_.last_claims_head();
    // The pages since the last dated head prove nothing to the arbiter, so they are just read again.
    if (auto const dated = head ? head->value.position : community::FeedPosition();
        store_.position(claims_feed) != dated) {
        store_.transact([&] {
            store_.save(claims_feed, dated);
            // A wallet of the first release kept no head, so perhaps nobody can make the arbiter list this gap.
            if (!head) {
                doubt_the_past();
            }
        });
        QUID_TRY(continues_from_there, read_on(now, member));
        if (continues_from_there) {
            return {};
        }
    }
    if (head) {
        QUID_CHECK(report_loss(member, *head));
        // We cannot tell where the two feeds part.
        store_.save(claims_feed, community::FeedPosition());
        QUID_TRY(is_whole, read_on(now, member));
        if (is_whole) {
            return {};
        }
    }
    return fail("the feed does not continue what it showed before");
}

Result<bool> ClaimsReader::read_on(Instant now, Credentials const& member) {
    auto const& arbiter = member.charter.current().arbiter;
    auto const last = store_.last_claims_head();
    while (true) {
        auto const from = store_.position(claims_feed);
        QUID_TRY(reply,
                 link_.read_arbiter_feed(arbiter.server, encode(community::FeedRequest{claims_feed, from.length})));
        QUID_TRY(page, decode_from_arbiter<community::FeedPage>(reply));
        auto const date = page.head.value.complete_at;
        if (!page.check(claims_feed, arbiter.feed_key, from, member.primitives)) {
            if (page.head.value.name != claims_feed || !member.primitives.verify(arbiter.feed_key, page.head)) {
                return fail("the feed's signature is wrong");
            }
            return false;
        }
        if (date && last && date < last->value.complete_at) {
            return false;
        }
        std::vector<community::ClaimsFeedEntry> entries;
        entries.reserve(page.entries.size());
        for (auto const& encoded : page.entries) {
            QUID_TRY(entry, decode_from_arbiter<community::ClaimsFeedEntry>(encoded));
            entries.push_back(entry);
        }
        if (date && !lists_its_gaps(entries, *date)) {
            return false;
        }
        take(now, entries, page.head);
        if (date) {
            context_.live()->claims_as_of = *date;
            context_.changed();
            return true;
        }
    }
}

bool ClaimsReader::lists_its_gaps(std::vector<community::ClaimsFeedEntry> const& entries, Instant date) {
    auto listed = store_.listed_claims_gap();
    for (auto const& [news] : entries) {
        if (auto const* const gap = std::get_if<community::ClaimsGap>(&news);
            gap != nullptr && listed < gap->lost_until) {
            listed = gap->lost_until;
        }
    }
    // Otherwise an arbiter could show one wallet a feed of its own, and take it back with no trace in the public one.
    return listed >= store_.admitted_claims_gap() && listed < date;
}

void ClaimsReader::doubt_the_past() {
    store_.forget_open_claims();
    store_.doubt_promised_setups();
}

void ClaimsReader::take(Instant now, std::vector<community::ClaimsFeedEntry> const& entries,
                        Signed<community::FeedHead> const& head) {
    store_.transact([&] {
        for (auto const& [news] : entries) {
            if (auto const* const claim = std::get_if<community::ClaimEntry>(&news)) {
                store_.save(*claim);
            } else if (auto const end = std::get<community::ClaimsGap>(news).lost_until;
                       store_.listed_claims_gap() < end) {
                store_.save_listed_claims_gap(end);
                // The arbiter voids the open claims that it knows of, and will never speak of the others.
                doubt_the_past();
            }
        }
        if (!entries.empty()) {
            promises_.spend_awarded(now);
            store_.save(claims_feed, head.value.position);
        }
        // No coin comes free by a date that we could not prove afterwards.
        if (head.value.complete_at) {
            store_.save_claims_head(head);
        }
    });
}

Result<> ClaimsReader::report_loss(Credentials const& member, Signed<community::FeedHead> const& head) {
    auto const& arbiter = member.charter.current().arbiter;
    QUID_TRY(reply, link_.read_arbiter_feed(arbiter.server, encode(community::ClaimsFeedRequest{head})));
    auto const gap = decode<Signed<community::ClaimsGap>>(reply);
    if (!gap || !member.primitives.verify(arbiter.feed_key, *gap) || gap->value.lost_until < head.value.complete_at) {
        return fail("the feed does not continue what it showed before, and the arbiter admits no loss");
    }
    store_.save_admitted_claims_gap(gap->value.lost_until);
    return {};
}

} // namespace quid::wallet
