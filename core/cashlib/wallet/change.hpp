// The last resort: how to get coins for one price from the bank, which then learns that this member is buying.
#pragma once

#include "quid/cashlib/wallet/stock.hpp"

namespace quid::wallet {

/// A price that the wallet was asked to pay and had no coins for.
struct Want {
    Credits amount{};
    std::size_t most_coins = 0;
    /// ChangeWish describes it.
    Credits ahead{};

    [[nodiscard]] bool is_met_by(Stock const& stock) const {
        return select_coins(stock, amount, most_coins).has_value();
    }
    [[nodiscard]] bool suits_standard_coins() const;
};

struct Means {
    Stock free;
    /// The parts of the account that can be withdrawn now, and once its hold ends.
    Credits available{};
    Credits held{};
    /// What can still be returned without a hold, and how many coins can be withdrawn or returned today.
    Credits allowance{};
    std::uint32_t quota = 0;
};

struct Change {
    enum class Step : std::uint8_t { withdraw, give_back, lack_credit, await_allowance, await_quota };

    Step step = Step::lack_credit;
    std::vector<PurseOrder> purses;
    Stock returns;
};

/// The next step towards a want that the free coins do not meet. After `withdraw` they do.
[[nodiscard]] Change plan_change(Want const& want, Means const& means, community::Parameters const& parameters);

} // namespace quid::wallet
