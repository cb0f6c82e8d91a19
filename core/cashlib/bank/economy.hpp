// What the bank can tell of its community's trade. It sees who is paid, and never by whom or for what.
#pragma once

#include "quid/cashlib/bank/economy_store.hpp"

namespace quid::bank {

/// Days begin at midnight UTC, and weeks on Monday.
enum class Stride : std::uint8_t { day = 1, week = 7 };

struct TradePeriod {
    Instant start;
    /// What sellers were paid for the coins that they deposited.
    ledger::Flow turnover{};
    std::int64_t sellers = 0;
    /// The part of the turnover that the best-earning tenth of the members got. The tenth is rounded up.
    ledger::Flow top_tenth{};
    ledger::Flow granted{};

    /// `top_tenth` as a share of the turnover, if there is any.
    [[nodiscard]] std::optional<std::int64_t> top_percentage() const;
};

/// The last seven days have had no trade, or less than a quarter of the usual.
struct Drought {
    ledger::Flow last_week{};
    /// The mean of up to four weeks before.
    ledger::Flow usual_week{};

    /// A sentence for the operator.
    [[nodiscard]] std::string describe() const;
};

/// It reads running totals, so it takes no longer as coins are spent.
class EconomyView {
public:
    explicit EconomyView(BankStore& store);

    [[nodiscard]] std::vector<MemberFigures> members();
    /// These two leave out closed accounts.
    [[nodiscard]] std::int64_t member_count() { return members_seen_since({}); }
    [[nodiscard]] std::int64_t members_seen_since(Instant time) { return economy_.members_seen_since(time); }
    [[nodiscard]] ledger::Measures measures() { return economy_.measures(); }
    /// Gifts that nobody has received yet, and the fees of paid invites.
    [[nodiscard]] Credits in_gifts();
    /// Oldest first, up to the running one. None ends before the first member joined.
    [[nodiscard]] std::vector<TradePeriod> periods(Instant now, Stride stride, std::uint32_t most);
    /// Today and the six days before.
    [[nodiscard]] ledger::Flow last_week(Instant now);
    /// Never in the week after the second member joined.
    [[nodiscard]] std::optional<Drought> drought(Instant now);

private:
    BankStore& store_;
    EconomyStore economy_;
};

} // namespace quid::bank
