#include "quid/daemon/node/torrents/clock_steps.hpp"

#include "quid/base/uptime.hpp"
#include "quid/daemon/node/torrents/torrent.hpp"

namespace quid::node {
namespace {

/// Less than this may be a pause between reading the two clocks, and does no harm.
constexpr auto smallest_clock_step = std::chrono::seconds(5);

Duration calendar_lead() {
    return wall_clock().time_since_epoch() - std::chrono::duration_cast<Duration>(Uptime::now().time_since_epoch());
}

/// A time that was noted after the step is right already.
void move_along(Instant& time, Duration step, Instant now) {
    if (time != Instant() && (step > Duration() ? time + step <= now + smallest_clock_step : time > now)) {
        time = std::min(time + step, now);
    }
}

} // namespace

ClockSteps::ClockSteps() : lead_(calendar_lead()) {}

void ClockSteps::follow(std::vector<Torrent*> const& torrents) {
    auto const step = calendar_lead() - lead_;
    if (std::chrono::abs(step) < smallest_clock_step) {
        return;
    }
    lead_ += step;
    auto const now = wall_clock();
    for (auto* const torrent : torrents) {
        // A past date from before its start may have been noted while the clock was right.
        if (step < Duration() || (torrent->started != Instant() && torrent->totals.last_active >= torrent->started)) {
            move_along(torrent->totals.last_active, step, now);
        }
        for (auto* const time : {&torrent->started, &torrent->touched, &torrent->resume_saved, &torrent->retried,
                                 &torrent->free_received, &torrent->free_sent}) {
            move_along(*time, step, now);
        }
        if (torrent->members && torrent->members->cut_off_since) {
            move_along(*torrent->members->cut_off_since, step, now);
        }
    }
}

} // namespace quid::node
