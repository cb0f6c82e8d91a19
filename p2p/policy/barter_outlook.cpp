#include "quid/p2p/policy/barter_outlook.hpp"

#include <cmath>
#include <utility>

namespace quid::p2p {
namespace {

/// Long enough for the other side to pledge and order, or to go from one lot to the next.
constexpr Duration barter_wait = std::chrono::seconds(3);
/// A peer that only hints at barter cannot make us wait more often than this.
constexpr Duration barter_wait_interval = std::chrono::seconds(20);
/// Other sellers get the pieces that barter would not bring within about this long. Otherwise a member would download
/// no faster than it uploads, whatever credit it has.
constexpr Duration barter_horizon = std::chrono::seconds(10);
/// A partner whose lots wait this long for ours could send more than we can, so we also buy from it.
constexpr Duration longest_lag = std::chrono::seconds(10);

} // namespace

void BarterOutlook::observe(Instant now, Observation const& seen) {
    bool const was_possible = std::exchange(is_possible_, seen.is_possible);
    if (is_possible_ && !trial_ends_) {
        trial_ends_ = now + barter_wait;
    }
    bool const has_paid_off = seen.bytes_received != bytes_seen_;
    if (has_paid_off) {
        recent_bytes_ = recently_bartered(now) + static_cast<double>(seen.bytes_received - bytes_seen_);
        bytes_seen_ = seen.bytes_received;
        last_lot_ = now;
    }
    if (!is_possible_ || !seen.owes_a_lot) {
        last_even_ = now;
    } else if (now - last_even_ > longest_lag) {
        lagging_until_ = now + barter_wait_interval;
    }
    if (has_paid_off || (is_possible_ && !was_possible && now >= last_wait_ + barter_wait_interval)) {
        last_wait_ = now;
    }
    if (last_wait_ == now || (seen.is_under_way && now < last_wait_ + barter_wait_interval)) {
        expected_until_ = now + barter_wait;
    }
}

bool BarterOutlook::is_promising(Instant now) const {
    return is_possible_ && now < expected_until_ && now >= lagging_until_;
}

std::optional<std::int64_t> BarterOutlook::bytes_to_set_aside(Instant now) const {
    return now >= trial_ends_ ? std::optional(static_cast<std::int64_t>(recently_bartered(now))) : std::nullopt;
}

double BarterOutlook::recently_bartered(Instant now) const {
    return recent_bytes_ * std::exp(-std::chrono::duration<double>(now - last_lot_) / barter_horizon);
}

} // namespace quid::p2p
