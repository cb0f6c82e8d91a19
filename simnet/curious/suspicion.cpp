#include "quid/simnet/curious/suspicion.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace quid::sim {
namespace {

/// The chance that a member is among the `places` heaviest, if ties are broken at random.
double chance_of_place(std::span<double const> weights, std::size_t member, std::size_t places) {
    // Equal weights may have been rounded differently.
    auto const margin = weights[member] * 1e-9;
    double ahead = 0;
    double level = 0;
    for (auto const weight : weights) {
        auto const lead = weight - weights[member];
        ahead += lead > margin ? 1 : 0;
        level += std::abs(lead) <= margin ? 1 : 0;
    }
    return std::clamp((static_cast<double>(places) - ahead) / level, 0.0, 1.0);
}

} // namespace

Suspicion::Suspicion(BankRecord const& record)
    : members_(record.members.size()),
      weights_(record.deposits.size() * members_, 1 / static_cast<double>(members_ - 1)) {
    for (std::size_t coin = 0; coin < record.deposits.size(); ++coin) {
        of(coin)[record.deposits[coin].member] = 0;
    }
}

void Suspicion::weigh(std::size_t coin, std::span<double const> factors) {
    auto const weights = of(coin);
    auto const sum = std::inner_product(weights.begin(), weights.end(), factors.begin(), 0.0);
    // A clue that clears everybody is wrong.
    if (sum > 0) {
        std::ranges::transform(weights, factors, weights.begin(),
                               [sum](double weight, double factor) { return weight * factor / sum; });
    }
}

Suspicion& Suspicion::operator*=(Suspicion const& other) {
    for (std::size_t coin = 0; coin < weights_.size() / members_; ++coin) {
        weigh(coin, other.of(coin));
    }
    return *this;
}

double Suspicion::success(std::span<std::size_t const> payers) const {
    double right = 0;
    for (std::size_t coin = 0; coin < payers.size(); ++coin) {
        right += chance_of_place(of(coin), payers[coin], 1);
    }
    return right / static_cast<double>(payers.size());
}

double Suspicion::payers_found(std::span<std::size_t const> payers) const {
    std::vector<double> sums(members_);
    for (std::size_t coin = 0; coin < payers.size(); ++coin) {
        std::ranges::transform(sums, of(coin), sums.begin(), std::plus());
    }
    std::set const buyers(payers.begin(), payers.end());
    double found = 0;
    for (auto const buyer : buyers) {
        found += chance_of_place(sums, buyer, buyers.size());
    }
    return found / static_cast<double>(buyers.size());
}

} // namespace quid::sim
