#pragma once

#include "quid/simnet/engine/dice.hpp"

namespace quid::sim {

/// A quantity that can differ from peer to peer, or from time to time. It counts bytes a second, or milliseconds.
struct Spread {
    enum class Shape : std::uint8_t { log_normal, weibull, pareto, uniform, exponential, listed };

    [[nodiscard]] static Spread fixed(std::int64_t value) { return {Shape::listed, {value}}; }
    [[nodiscard]] static Spread fixed(Duration value) { return fixed(value.count()); }

    [[nodiscard]] bool is_always(std::int64_t value) const {
        return shape == Shape::listed && values == std::vector{value};
    }
    /// A fixed one leaves the dice alone.
    [[nodiscard]] std::int64_t draw(Dice& dice) const;
    [[nodiscard]] Duration draw_time(Dice& dice) const { return Duration(draw(dice)); }

    Shape shape = Shape::listed;
    /// The median and the 90th percentile for the first three shapes, both ends, the mean, or all that it can be.
    std::vector<std::int64_t> values;
    /// A draw beyond these counts as these.
    std::int64_t least = 0;
    std::int64_t most = std::int64_t{1} << 53;
};

} // namespace quid::sim
