#pragma once

#include "quid/base/time.hpp"

#include <cstddef>
#include <cstdint>

namespace quid::p2p {

/// How many peers of a torrent are sent to at once. A lot is of no use to anyone until all of it has come, so it should
/// be as few as fill the uplink. Nobody knows the uplink's speed, so more are tried for as long as that sends more.
class Uplink {
public:
    /// One keeps the link busy while the other's next lot is being agreed.
    static constexpr std::size_t fewest_places = 2;

    [[nodiscard]] std::size_t places() const { return places_; }
    /// An order has found no place.
    void note_line() { had_a_line_ = true; }
    void count_sent(std::int64_t bytes) { sent_ += bytes; }
    void advance(Instant now);

private:
    std::size_t places_ = fewest_places;
    Instant since_;
    std::int64_t sent_ = 0;
    bool had_a_line_ = false;
    /// In bytes a second. It fades, since links change.
    double best_rate_ = 0;
    int steady_periods_ = 0;
};

} // namespace quid::p2p
