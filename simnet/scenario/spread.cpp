#include "quid/simnet/scenario/spread.hpp"

#include <algorithm>
#include <numbers>

namespace quid::sim {
namespace {

double draw_unbounded(Spread const& spread, Dice& dice) {
    using std::numbers::ln10, std::numbers::ln2, std::numbers::pi;
    constexpr double normal_p90 = 1.2815515655446004;
    auto const first = static_cast<double>(spread.values.front());
    auto const last = static_cast<double>(spread.values.back());
    auto const fraction = dice.fraction();
    auto const exponential = -std::log1p(-fraction);
    // `place` is 0 at the median, and 1 at the 90th percentile.
    auto const at = [&](double place) { return first * std::pow(last / first, place); };
    switch (spread.shape) {
    case Spread::Shape::log_normal:
        return at(std::sqrt(2 * exponential) * std::cos(2 * pi * dice.fraction()) / normal_p90);
    case Spread::Shape::weibull:
        return at(std::log(exponential / ln2) / std::log(ln10 / ln2));
    case Spread::Shape::pareto:
        return at((exponential - ln2) / (ln10 - ln2));
    case Spread::Shape::uniform:
        return std::lerp(first, last, fraction);
    case Spread::Shape::exponential:
        return first * exponential;
    case Spread::Shape::listed:
        break;
    }
    return static_cast<double>(spread.values[dice.below(spread.values.size())]);
}

} // namespace

std::int64_t Spread::draw(Dice& dice) const {
    if (is_always(values.front())) {
        return values.front();
    }
    return static_cast<std::int64_t>(
        std::clamp(draw_unbounded(*this, dice), static_cast<double>(least), static_cast<double>(most)));
}

} // namespace quid::sim
