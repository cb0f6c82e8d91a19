#include "quid/daemon/tracker/member/reachability.hpp"

namespace quid::tracker {
namespace {

constexpr Duration usual_probe_time = std::chrono::milliseconds(500);
constexpr Duration longest_probe_time = std::chrono::seconds(10);
/// For the first probe and beacon, before the user is told that they have failed.
constexpr Duration time_to_settle = std::chrono::seconds(3);
/// The early ones are for a router that forwards the port some seconds after the start. The last is repeated.
constexpr std::array<Duration, 4> pauses_after_miss{std::chrono::seconds(1), std::chrono::seconds(30),
                                                    std::chrono::minutes(3), std::chrono::minutes(20)};

} // namespace

void Reachability::greeted(Moment now, Greeting const& greeting, std::uint16_t port, std::uint64_t probes_heard) {
    if (Socket const socket{greeting.seen_at, port}; socket_ != socket) {
        *this = {};
        socket_ = socket;
        first_greeted_ = now;
    }
    last_greeted_ = now;
    heard_before_ = greeting.will_probe ? std::optional(probes_heard) : std::nullopt;
    next_probe_ = port == 0 ? Moment::max() : now + std::chrono::minutes(1);
}

void Reachability::observe(Moment now, std::uint64_t probes_heard) {
    if (heard_before_ && probes_heard > *heard_before_) {
        heard_before_.reset();
        is_reachable_ = true;
        misses_ = 0;
        next_probe_ = now + pauses_after_miss.back();
    } else if (heard_before_ && now >= last_greeted_ + longest_probe_time) {
        heard_before_.reset();
        // A busy tracker drops probes, so one miss does not count.
        is_reachable_ = is_reachable_ && misses_ == 0;
        next_probe_ = now + pauses_after_miss.at(std::min<std::size_t>(misses_++, pauses_after_miss.size() - 1));
    }
}

bool Reachability::is_about_to_know(Moment now) const {
    return heard_before_ && !is_reachable_ && now < first_greeted_ + usual_probe_time;
}

Reach Reachability::reach(Moment now, bool tracker_hears_beacon) const {
    if (is_reachable_) {
        return Reach::direct;
    }
    if (!socket_ || (socket_->port != 0 && now < first_greeted_ + time_to_settle)) {
        return Reach::unknown;
    }
    return tracker_hears_beacon ? Reach::through_nat : Reach::outgoing_only;
}

} // namespace quid::tracker
