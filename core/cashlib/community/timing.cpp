#include "quid/cashlib/community/timing.hpp"

namespace quid::community {
namespace {

Duration shorter_window(DisputeWindows const& windows) {
    return std::min(windows.claim, windows.complaint);
}

Duration date_step(DisputeWindows const& windows) {
    return std::min<Duration>(shorter_window(windows) / 6, std::chrono::minutes(10));
}

} // namespace

Instant payment_date(Instant feed_date, DisputeWindows const& windows) {
    return feed_date - feed_date.time_since_epoch() % date_step(windows);
}

Duration visit_interval(DisputeWindows const& windows) {
    return std::min<Duration>(shorter_window(windows) / 4, std::chrono::minutes(1));
}

Duration lease(DisputeWindows const& windows) {
    return std::max<Duration>(2 * visit_interval(windows), std::chrono::seconds(2));
}

Duration time_to_settle(Charter const& charter) {
    Duration longest{};
    for (std::uint32_t version = 1; version <= charter.version(); ++version) {
        auto const& windows = (*charter.at(version))->windows;
        auto const time_to_deposit = std::min<Duration>(windows.claim, std::chrono::minutes(10));
        // An award takes one complaint window. The other is for the age of tickets and pledges, and for the lot's way.
        longest = std::max(longest, date_step(windows) + windows.claim + 2 * windows.complaint + time_to_deposit);
    }
    return longest;
}

} // namespace quid::community
