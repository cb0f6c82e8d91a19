#include "quid/simnet/curious/first_release.hpp"

#include "quid/simnet/engine/clock.hpp"

#include <algorithm>
#include <bit>
#include <deque>
#include <numeric>

namespace quid::sim {
namespace {

/// Keeps about 64 credits of each denomination up to 64, and more of those that it uses.
class FirstWallet {
public:
    FirstWallet(std::size_t member, BankRecord& record, Clock const& clock, Dice dice)
        : member_(member), record_(record), clock_(clock), dice_(dice) {}

    void receive(std::int64_t credits) {
        balance_ += credits;
        refill();
    }

    std::vector<SeenCoin> pay(std::int64_t price) {
        constexpr int tolerated_extra_coins = 3;
        auto chosen = select(price);
        while (!chosen ||
               std::ssize(*chosen) > std::popcount(static_cast<std::uint64_t>(price)) + tolerated_extra_coins) {
            make_change(price);
            chosen = select(price);
        }
        std::vector<SeenCoin> coins;
        coins.reserve(chosen->size());
        for (auto const denomination : *chosen) {
            ++used_[denomination];
            coins.push_back(take(denomination));
        }
        refill();
        return coins;
    }

    void change_key() {
        for (auto const& [denomination, coins] : free_) {
            while (!coins.empty()) {
                give_back(denomination);
            }
        }
        has_first_key_ = false;
        refill();
    }

private:
    static constexpr std::int64_t usual_lot = 64;
    static constexpr std::int64_t smallest_refill = 4;
    static constexpr std::int64_t largest_purse = 64;

    /// The denominations of the fewest coins at hand that make the price.
    [[nodiscard]] std::optional<std::vector<std::int64_t>> select(std::int64_t price) const {
        std::vector<std::int64_t> chosen;
        for (auto coins = free_.rbegin(); coins != free_.rend(); ++coins) {
            auto const taken = std::min(std::ssize(coins->second), price / coins->first);
            chosen.insert(chosen.end(), taken, coins->first);
            price -= taken * coins->first;
        }
        return price == 0 ? std::optional(chosen) : std::nullopt;
    }

    /// One step towards having a coin for each bit of the price.
    void make_change(std::int64_t price) {
        std::int64_t lacking = 0;
        for (std::int64_t denomination = 1; denomination <= price; denomination *= 2) {
            lacking += free_[denomination].empty() ? price & denomination : 0;
        }
        std::int64_t to_break = 0;
        for (auto const& [denomination, coins] : free_) {
            if (to_break < lacking - balance_ && coins.size() > ((price & denomination) != 0 ? 1U : 0U)) {
                to_break = denomination;
            }
        }
        if (to_break > 0) {
            return give_back(to_break);
        }
        auto const denomination = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(lacking)));
        withdraw(denomination, purse_within(denomination, balance_ - lacking + denomination));
    }

    void refill() {
        while (refill_one(true) || refill_one(false)) {
        }
    }

    bool refill_one(bool in_demand) {
        for (std::int64_t denomination = 1; denomination <= balance_; denomination *= 2) {
            auto const size = purse_within(denomination, balance_);
            if (is_in_demand(denomination) == in_demand && size >= smallest_refill &&
                std::ssize(free_[denomination]) <= target(denomination) / 4) {
                withdraw(denomination, size);
                return true;
            }
        }
        return false;
    }

    bool is_in_demand(std::int64_t denomination) { return used_[denomination] >= 2; }

    std::int64_t target(std::int64_t denomination) {
        auto const unasked = denomination <= usual_lot ? std::max(usual_lot / denomination, smallest_refill) : 0;
        return std::min(std::max(unasked, 2 * used_[denomination]), largest_purse);
    }

    /// Purses hold 1, 4, 16 or 64 coins.
    std::uint16_t purse_within(std::int64_t denomination, std::int64_t budget) {
        auto const most = std::min(target(denomination), budget / (is_in_demand(denomination) ? 1 : 2) / denomination);
        std::int64_t size = 1;
        while (4 * size <= most) {
            size *= 4;
        }
        return static_cast<std::uint16_t>(size);
    }

    void withdraw(std::int64_t denomination, std::uint16_t size) {
        CoinKind const kind{has_first_key_, denomination, size};
        record_.withdrawals.push_back({clock_.elapsed(), member_, kind});
        balance_ -= denomination * size;
        std::vector<std::uint16_t> numbers(size);
        std::iota(numbers.begin(), numbers.end(), 0);
        dice_.shuffle(numbers);
        for (auto const number : numbers) {
            free_[denomination].push_back({{}, member_, kind, number});
        }
    }

    SeenCoin take(std::int64_t denomination) {
        auto coin = free_[denomination].front();
        free_[denomination].pop_front();
        coin.time = clock_.elapsed();
        return coin;
    }

    void give_back(std::int64_t denomination) {
        record_.returns.push_back(take(denomination));
        balance_ += denomination;
    }

    std::size_t member_;
    BankRecord& record_;
    Clock const& clock_;
    Dice dice_;
    bool has_first_key_ = true;
    std::int64_t balance_ = 0;
    std::map<std::int64_t, std::deque<SeenCoin>> free_;
    std::map<std::int64_t, std::int64_t> used_;
};

} // namespace

SolvedRecord replay_first_release(BankRecord const& actual, std::vector<std::int64_t> const& grants,
                                  std::vector<PaidLot> const& lots, Dice dice) {
    // Wallets read the bank's news this often.
    constexpr Duration time_to_notice = std::chrono::seconds(15);
    SolvedRecord replay{{.members = actual.members, .rotation = actual.rotation}, {}};
    Clock clock;
    std::deque<FirstWallet> wallets;
    for (std::size_t member = 0; member < actual.members.size(); ++member) {
        auto& wallet = wallets.emplace_back(member, replay.seen, clock, dice.fork());
        clock.after(actual.members[member].joined, [&wallet, grant = grants[member]] { wallet.receive(grant); });
        if (actual.rotation) {
            clock.after(*actual.rotation + dice.within(time_to_notice), [&wallet] { wallet.change_key(); });
        }
    }
    auto const deposit = [&](PaidLot const& lot, std::vector<SeenCoin> const& coins) {
        for (auto const& coin : coins) {
            replay.seen.deposits.push_back({lot.deposited, lot.seller, coin.kind, coin.number});
            replay.payers.push_back(lot.payer);
        }
        wallets[lot.seller].receive(lot.credits);
    };
    for (auto const& lot : lots) {
        clock.after(lot.ordered, [&] {
            clock.after(lot.deposited - lot.ordered,
                        [&, coins = wallets[lot.payer].pay(lot.credits)] { deposit(lot, coins); });
        });
    }
    while (clock.step(Instant::max())) {
    }
    return replay;
}

} // namespace quid::sim
