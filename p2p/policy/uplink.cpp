#include "quid/p2p/policy/uplink.hpp"

#include <algorithm>
#include <utility>

namespace quid::p2p {
namespace {

constexpr Duration uplink_period = std::chrono::seconds(1);
constexpr int periods_between_trials = 15;
constexpr std::size_t most_places = 4096;

} // namespace

void Uplink::advance(Instant now) {
    if (now < since_ + uplink_period) {
        return;
    }
    auto const rate = static_cast<double>(std::exchange(sent_, 0)) /
                      std::chrono::duration<double>(now - std::exchange(since_, now)).count();
    if (std::exchange(had_a_line_, false)) {
        bool const has_grown = rate > 1.25 * best_rate_;
        if (has_grown || ++steady_periods_ == periods_between_trials) {
            steady_periods_ = 0;
            places_ *= 2;
        } else if (rate < 0.95 * best_rate_ || rate == 0) {
            // Slow readers have the places.
            places_ += places_ / 2;
        } else {
            places_ -= (places_ + 3) / 4;
        }
        places_ = std::clamp(places_, fewest_places, most_places);
    }
    best_rate_ = std::max(0.99 * best_rate_, rate);
}

} // namespace quid::p2p
