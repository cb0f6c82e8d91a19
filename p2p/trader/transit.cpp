#include "quid/p2p/trader/transit.hpp"

namespace quid::p2p {
namespace {

/// A lot has this long to show its speed.
constexpr Duration trial_in_transit = std::chrono::seconds(10);
constexpr Duration pause_between_drops = std::chrono::seconds(1);

} // namespace

std::shared_ptr<Supplying> Transit::Entry::travelling() const {
    auto alive = lot.lock();
    return alive && alive->is_in_transit() && alive->counterpart().link != nullptr ? alive : nullptr;
}

// By this measure lots that are nearly there are spared, so even a crowded uplink finishes some.
double Transit::Entry::seconds_left(Instant now) const {
    auto const alive = travelling();
    if (now < since + trial_in_transit) {
        return 0;
    }
    auto const sent = alive->counterpart().link->traffic().sent - sent_before;
    auto const left = alive->awaits_a_lot() ? alive->goods().bytes() : alive->goods().bytes() - sent;
    return std::chrono::duration<double>(now - since).count() * static_cast<double>(std::max<std::int64_t>(left, 1)) /
           static_cast<double>(sent + 1);
}

void Transit::add(Instant now, std::shared_ptr<Supplying> const& lot) {
    entries_.push_back({lot, now, lot->counterpart().link->traffic().sent});
}

std::int64_t Transit::bytes_to(Pseudonym const& member) const {
    std::int64_t bytes = 0;
    for (auto const& entry : entries_) {
        auto const lot = entry.travelling();
        bytes += lot && lot->counterpart().member == member ? lot->goods().bytes() : 0;
    }
    return bytes;
}

bool Transit::make_room(Instant now, std::int64_t bytes) {
    entries_.remove_if([](Entry const& entry) { return !entry.travelling(); });
    for (auto const& entry : entries_) {
        bytes += entry.travelling()->goods().bytes();
    }
    if (bytes <= allowance_ || entries_.empty()) {
        return true;
    }
    auto const& slowest =
        *std::ranges::max_element(entries_, {}, [&](Entry const& entry) { return entry.seconds_left(now); });
    if (now < next_drop_ || slowest.seconds_left(now) <= 0) {
        return false;
    }
    next_drop_ = now + pause_between_drops;
    auto const dropped = slowest.travelling();
    dropped->refuse(now, RefusalReason::busy);
    return bytes - dropped->goods().bytes() <= allowance_;
}

} // namespace quid::p2p
