#include "quid/simnet/curious/amounts.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace quid::sim {
namespace {

/// No clue is so sure that others cannot outweigh it.
constexpr double benefit_of_doubt = 1e-3;

/// Positions among the deposits.
using Burst = std::vector<std::size_t>;

/// The first key's coins, cut wherever none came for `pause`.
std::vector<Burst> bursts_of(BankRecord const& record, Duration pause, bool by_seller) {
    std::vector<Burst> bursts;
    std::map<std::size_t, std::size_t> open;
    for (std::size_t index = 0; index < record.deposits.size(); ++index) {
        if (auto const& coin = record.deposits[index]; coin.kind.is_under_first_key) {
            auto const [entry, is_first] = open.try_emplace(by_seller ? coin.member : 0);
            if (is_first || coin.time - record.deposits[bursts[entry->second].back()].time > pause) {
                entry->second = bursts.size();
                bursts.emplace_back();
            }
            bursts[entry->second].push_back(index);
        }
    }
    return bursts;
}

/// From the chance of each sum so far, that of each sum after `amount` has been added with the chance `prior`.
std::vector<double> with_amount(std::vector<double> sums, std::size_t amount, double prior) {
    for (auto sum = sums.size(); sum-- > 0;) {
        sums[sum] = (1 - prior) * sums[sum] + (sum >= amount ? prior * sums[sum - amount] : 0);
    }
    return sums;
}

/// Each amount is part of a sum with the chance `prior`. How many times likelier is that, given that the sum is
/// `total`?
std::vector<double> odds_of_being_part(std::vector<std::int64_t> const& amounts, std::size_t total, double prior) {
    // So many sums are reached in so many ways that they say nothing.
    constexpr std::size_t most_sums = 10'000'000;
    std::vector odds(amounts.size(), 1.0);
    std::vector<std::size_t> spenders;
    for (std::size_t member = 0; member < amounts.size(); ++member) {
        if (amounts[member] > 0) {
            spenders.push_back(member);
        }
    }
    if (spenders.size() * total > most_sums) {
        return odds;
    }
    std::vector<double> of_later(total + 1);
    of_later.front() = 1;
    std::vector<std::vector<double>> of_first{of_later};
    of_first.reserve(spenders.size() + 1);
    for (auto const member : spenders) {
        of_first.push_back(with_amount(of_first.back(), amounts[member], prior));
    }
    auto const of_total = of_first.back().back();
    for (auto place = spenders.size(); of_total > 0 && place-- > 0;) {
        auto const amount = static_cast<std::size_t>(amounts[spenders[place]]);
        double of_rest = 0;
        for (std::size_t sum = 0; sum + amount <= total; ++sum) {
            of_rest += of_first[place][sum] * of_later[total - amount - sum];
        }
        odds[spenders[place]] = benefit_of_doubt + of_rest / of_total;
        of_later = with_amount(std::move(of_later), amount, prior);
    }
    return odds;
}

std::size_t sum_of(BankRecord const& record, Burst const& burst, Spending const& spending) {
    std::size_t sum = 0;
    for (auto const index : burst) {
        sum += spending.part(record.deposits[index].kind);
    }
    return sum;
}

double share_of_all(std::size_t credits, Spending const& totals) {
    auto const all = std::accumulate(totals.by_member.begin(), totals.by_member.end(), 1.0);
    return std::clamp(static_cast<double>(credits) / all, 0.02, 0.98);
}

/// Members who spent the same probably bought the same torrent, and so count as one customer of its seller.
void match_sellers(Suspicion& suspicion, BankRecord const& record, Spending const& totals) {
    auto const& spent = totals.by_member;
    auto const first_like = [&](std::int64_t amount) { return std::ranges::find(spent, amount) - spent.begin(); };
    std::vector<std::int64_t> together(spent.size());
    for (auto const amount : spent) {
        together[first_like(amount)] += amount;
    }
    for (auto const& sales : bursts_of(record, Duration::max(), true)) {
        auto const credits = sum_of(record, sales, totals);
        auto odds = odds_of_being_part(together, credits, share_of_all(credits, totals));
        for (std::size_t member = 0; member < spent.size(); ++member) {
            odds[member] = odds[first_like(spent[member])];
        }
        std::ranges::for_each(sales, [&](std::size_t index) { suspicion.weigh(index, odds); });
    }
}

void scale_to(Suspicion& suspicion, BankRecord const& record, Spending const& spending) {
    std::vector<double> factors(record.members.size());
    Burst counted;
    for (std::size_t index = 0; index < record.deposits.size(); ++index) {
        if (auto const part = static_cast<double>(spending.part(record.deposits[index].kind)); part > 0) {
            counted.push_back(index);
            std::ranges::transform(factors, suspicion.of(index), factors.begin(),
                                   [part](double sum, double weight) { return sum + part * weight; });
        }
    }
    std::ranges::transform(spending.by_member, factors, factors.begin(), [](std::int64_t spent, double expected) {
        return spent > 0 && expected > 0 ? static_cast<double>(spent) / expected : 0;
    });
    std::ranges::for_each(counted, [&](std::size_t index) { suspicion.weigh(index, factors); });
}

void follow_to_next_key(Suspicion& suspicion, BankRecord const& record) {
    constexpr double memory = 0.9;
    auto const members = record.members.size();
    std::vector customers(members, std::vector(members, benefit_of_doubt));
    for (std::size_t index = 0; index < record.deposits.size(); ++index) {
        auto& recent = customers[record.deposits[index].member];
        if (record.deposits[index].kind.is_under_first_key) {
            std::ranges::transform(recent, suspicion.of(index), recent.begin(), [](double before, double weight) {
                return memory * before + (1 - memory) * (weight + benefit_of_doubt);
            });
        } else {
            suspicion.weigh(index, recent);
        }
    }
}

} // namespace

std::int64_t Spending::part(CoinKind const& coin) const {
    if (kind) {
        return kind == coin ? 1 : 0;
    }
    return coin.is_under_first_key ? coin.denomination : 0;
}

std::vector<Spending> count_spending(std::size_t members,
                                     std::vector<std::pair<SeenPurse, std::int64_t>> const& coins) {
    std::vector<Spending> counts{{std::nullopt, std::vector<std::int64_t>(members)}};
    for (auto const& [coin, times] : coins) {
        if (coin.kind.is_under_first_key &&
            std::ranges::count(counts, std::optional(coin.kind), &Spending::kind) == 0) {
            counts.push_back({coin.kind, std::vector<std::int64_t>(members)});
        }
        for (auto& spending : counts) {
            spending.by_member[coin.member] += times * spending.part(coin.kind);
        }
    }
    return counts;
}

std::vector<Spending> left_out_of_returns(BankRecord const& record) {
    if (!record.rotation) {
        return {};
    }
    std::vector<std::pair<SeenPurse, std::int64_t>> coins;
    coins.reserve(record.withdrawals.size() + record.returns.size());
    for (auto const& purse : record.withdrawals) {
        coins.emplace_back(purse, purse.kind.purse_size);
    }
    for (auto const& coin : record.returns) {
        coins.emplace_back(SeenPurse{coin.time, coin.member, coin.kind}, -1);
    }
    return count_spending(record.members.size(), coins);
}

std::vector<Spending> with_likely_coins(BankRecord const& record, Spending const& totals) {
    std::map<CoinKind, std::int64_t> deposited;
    for (auto const& coin : record.deposits) {
        if (coin.kind.is_under_first_key) {
            ++deposited[coin.kind];
        }
    }
    std::vector known{totals};
    auto rest = totals.by_member;
    for (auto kind = deposited.begin(); kind != deposited.end(); ++kind) {
        auto const value = kind->first.denomination;
        auto const next_value = std::next(kind) == deposited.end() ? value : std::next(kind)->first.denomination;
        auto coins = rest;
        // The fewest that anyone can have had of them, if so many were deposited.
        for (std::int64_t level = 0; level <= kind->second; ++level) {
            std::ranges::transform(rest, coins.begin(), [&](std::int64_t credits) {
                auto const in_larger =
                    (std::max<std::int64_t>(credits - level * value, 0) + next_value - 1) / next_value * next_value;
                return std::max(credits - in_larger, credits % next_value) / value;
            });
            if (std::accumulate(coins.begin(), coins.end(), std::int64_t{0}) >= kind->second) {
                break;
            }
        }
        std::ranges::transform(rest, coins, rest.begin(),
                               [&](std::int64_t credits, std::int64_t number) { return credits - number * value; });
        known.push_back({kind->first, std::move(coins)});
    }
    return known;
}

Suspicion by_holdings(BankRecord const& record) {
    struct Holding {
        Duration since = Duration::max();
        /// For each number in a purse, the coins that are not known to have been returned.
        std::vector<double> left;
    };
    std::map<CoinKind, std::vector<Holding>> holdings;
    auto const holders_of = [&](CoinKind const& kind) -> auto& {
        if (!holdings.contains(kind)) {
            holdings[kind].assign(record.members.size(), {.left = std::vector<double>(kind.purse_size)});
        }
        return holdings[kind];
    };
    for (auto const& purse : record.withdrawals) {
        auto& holding = holders_of(purse.kind)[purse.member];
        holding.since = std::min(holding.since, purse.time);
        std::ranges::for_each(holding.left, [](double& coins) { ++coins; });
    }
    for (auto const& coin : record.returns) {
        if (coin.number) {
            --holders_of(coin.kind)[coin.member].left.at(*coin.number);
        }
    }
    Suspicion suspicion(record);
    std::vector<double> factors(record.members.size());
    for (std::size_t index = 0; index < record.deposits.size(); ++index) {
        auto const& coin = record.deposits[index];
        std::ranges::transform(holders_of(coin.kind), factors.begin(), [&](Holding const& holding) {
            auto const alike = holding.left.at(coin.number.value());
            return holding.since <= coin.time && alike > 0
                       ? alike / std::accumulate(holding.left.begin(), holding.left.end(), 0.0)
                       : 0;
        });
        suspicion.weigh(index, factors);
    }
    return suspicion;
}

void match_bursts(Suspicion& suspicion, BankRecord const& record, std::span<Spending const> known) {
    constexpr Duration pause = std::chrono::seconds(45);
    if (known.empty()) {
        return;
    }
    match_sellers(suspicion, record, known.front());
    for (bool const by_seller : {true, false}) {
        for (auto const& burst : bursts_of(record, pause, by_seller)) {
            auto const prior = share_of_all(sum_of(record, burst, known.front()), known.front());
            std::vector odds(record.members.size(), 1.0);
            for (auto const& spending : known) {
                std::ranges::transform(odds,
                                       odds_of_being_part(spending.by_member, sum_of(record, burst, spending), prior),
                                       odds.begin(), std::multiplies());
            }
            std::ranges::for_each(burst, [&](std::size_t index) { suspicion.weigh(index, odds); });
        }
    }
}

void balance(Suspicion& suspicion, BankRecord const& record, std::span<Spending const> known) {
    constexpr int rounds = 12;
    for (int round = 0; round < rounds; ++round) {
        std::ranges::for_each(known, [&](Spending const& spending) { scale_to(suspicion, record, spending); });
    }
    if (!known.empty()) {
        follow_to_next_key(suspicion, record);
    }
}

} // namespace quid::sim
