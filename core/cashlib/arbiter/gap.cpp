#include "quid/cashlib/arbiter/gap.hpp"

namespace quid::arbiter {
namespace {

constexpr DisputeWindows sample_windows{std::chrono::hours(1), std::chrono::hours(1)};
static_assert(!is_fair_deadline(Instant(sample_windows.claim + greatest_lead(sample_windows) + Duration(1)), Instant(),
                                sample_windows));

} // namespace

Result<community::ClaimsGap> explain(Docket const& docket, Instant now, Instant date, DisputeWindows const& windows,
                                     Signed<community::FeedHead> const& head) {
    auto const& primitives = docket.notary->primitives();
    // Without a date, nothing would tell a head of a new loss from one of an old loss.
    if (head.value.name != community::FeedName::claims || !head.value.complete_at ||
        !primitives.verify(primitives.verifying_key(docket.secrets.feed), head)) {
        return fail("this is no dated head of the arbiter's feed");
    }
    auto const signed_at = *head.value.complete_at;
    auto& store = *docket.store;
    Result<community::ClaimsGap> outcome;
    // Nothing that is due is done first, because that could award a claim which was void in the lost time.
    store.transact([&] {
        if (auto const known = store.last_gap(); known && signed_at <= known->lost_until) {
            outcome = *known;
            return;
        }
        // Every date is stored before it is signed.
        if (store.clock() >= signed_at && store.feed().position(head.value.position.length) == head.value.position) {
            outcome = fail("the arbiter's feed continues this head");
            return;
        }
        // A cheat would bring the earliest head of the lost time. But neither the lost clock nor a member's estimate of
        // it ran faster than the calendar.
        auto const latest_possible = date - store.least_lag().value_or(Duration());
        community::ClaimsGap const gap{std::max({signed_at, latest_possible, now, store.clock().value_or(now)})};
        store.save(gap);
        auto const resumed = first_date_after(gap, windows);
        store.set_clock(resumed);
        store.note_lag(resumed, date - resumed);
        store.erase_half_made();
        while (auto claim = store.any_open()) {
            claim->make_void();
            store.save(*claim);
        }
        // These are barters whose seller has won the pledger's key.
        store.list_open_claims_again();
        while (auto claim = store.any_open_of_first_release()) {
            claim->state = ClaimState::voided;
            store.save(resumed, *claim);
        }
        outcome = gap;
    });
    return outcome;
}

} // namespace quid::arbiter
