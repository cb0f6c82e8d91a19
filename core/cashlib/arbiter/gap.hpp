// What an arbiter does when a member proves that its store has gone back to an older copy.
//
// It cannot learn which contracts it declared void in the lost time, or which deadlines passed. Their buyers have freed
// the coins, and an award would make double spenders of them. So it gives up every contract that is not decided.
#pragma once

#include "quid/cashlib/arbiter/docket.hpp"

namespace quid::arbiter {

/// How much more than a claim window a fair deadline may lie ahead.
[[nodiscard]] constexpr Duration greatest_lead(DisputeWindows const& windows) {
    return windows.claim / 4;
}

/// Whether a buyer that signs only fair deadlines can have signed this one before the gap was found.
[[nodiscard]] constexpr bool may_precede(community::ClaimsGap const& gap, Instant deadline,
                                         DisputeWindows const& windows) {
    return deadline <= gap.lost_until + windows.claim + greatest_lead(windows);
}

/// The deadlines that members set by this date are later than all that they can have signed before the gap.
[[nodiscard]] constexpr Instant first_date_after(community::ClaimsGap const& gap, DisputeWindows const& windows) {
    return gap.lost_until + greatest_lead(windows) + Duration(1);
}

[[nodiscard]] inline tl::unexpected<Error> contract_precedes_gap() {
    return fail("the arbiter was restored from a backup, and no longer judges the contracts from before that");
}

/// Returns the gap that explains the head, which is a new one unless the last one does. Refuses a head that shows no
/// loss. `date` is the calendar's, and `windows` are those under which members trade now.
[[nodiscard]] Result<community::ClaimsGap> explain(Docket const& docket, Instant now, Instant date,
                                                   DisputeWindows const& windows,
                                                   Signed<community::FeedHead> const& head);

} // namespace quid::arbiter
