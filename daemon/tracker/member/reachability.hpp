#pragma once

#include "quid/daemon/tracker/messages.hpp"
#include "quid/daemon/tracker/pacing.hpp"

namespace quid::tracker {

/// Finds out from the tracker's probes whether a daemon takes connections. It does no I/O and reads no clock.
class Reachability {
public:
    /// After each Hello. `probes_heard` is the count from before it. What is known holds for the same socket only.
    void greeted(Moment now, Greeting const& greeting, std::uint16_t port, std::uint64_t probes_heard);
    void observe(Moment now, std::uint64_t probes_heard);

    [[nodiscard]] bool is_reachable() const { return is_reachable_; }
    /// Whether a probe may be just about to change that, so that an announce should wait.
    [[nodiscard]] bool is_about_to_know(Moment now) const;
    [[nodiscard]] bool awaits_probe() const { return heard_before_.has_value(); }
    [[nodiscard]] bool wants_probe(Moment now) const { return !heard_before_ && now >= next_probe_; }
    [[nodiscard]] Reach reach(Moment now, bool tracker_hears_beacon) const;

private:
    std::optional<Socket> socket_;
    Moment first_greeted_;
    Moment last_greeted_;
    /// Set while a probe is expected.
    std::optional<std::uint64_t> heard_before_;
    bool is_reachable_ = false;
    int misses_ = 0;
    Moment next_probe_ = Moment::max();
};

} // namespace quid::tracker
