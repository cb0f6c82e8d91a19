#include "quid/zkp/proof/sigma.hpp"

namespace quid::zkp {
namespace {

/// Equations of one group, each raised to a weight, with the exponents of each base summed.
class Combination {
public:
    void add(PendingEquation const& equation) {
        // One equation alone needs no weight. Nor does the first of many, since the others cannot cancel its error.
        auto const weight = first_messages_.empty() ? Integer(1) : Integer::random_bits(security_bits);
        first_messages_.push_back({equation.first_message, weight});
        for (auto const& power : equation.powers) {
            auto const [place, is_new] = places_.try_emplace(&power.base.data(), powers_.size());
            auto& sum = (is_new ? powers_.emplace_back(Power{power.base, 0}) : powers_[place->second]).exponent;
            sum = sum + weight * power.exponent;
        }
    }

    [[nodiscard]] bool holds(Group const& group) const {
        return group.product(powers_).pow(2) == group.product(first_messages_).pow(2);
    }

private:
    std::vector<Power> first_messages_;
    std::vector<Power> powers_;
    std::map<ElementData const*, std::size_t> places_;
};

} // namespace

bool all_hold(std::span<PendingEquation const> equations) {
    std::map<Domain const*, Combination> combinations;
    for (auto const& equation : equations) {
        combinations[equation.domain].add(equation);
    }
    return std::ranges::all_of(combinations,
                               [](auto const& entry) { return entry.second.holds(entry.first->group()); });
}

} // namespace quid::zkp
