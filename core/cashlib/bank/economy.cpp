#include "quid/cashlib/bank/economy.hpp"

#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/community/pass.hpp"

#include <cmath>

namespace quid::bank {
namespace {

constexpr std::int64_t days_per_week = 7;

std::int64_t day_number(Instant time) {
    return static_cast<std::int64_t>(community::day_at(time));
}

Days days_before(std::int64_t end, std::int64_t length) {
    auto const day = [](std::int64_t number) { return static_cast<Day>(std::max<std::int64_t>(number, 0)); };
    return {day(end - length), day(end)};
}

ledger::Flow sum_of_flows(std::span<ledger::Flow const> flows) {
    std::int64_t sum = 0;
    for (auto const flow : flows) {
        sum += count(flow);
    }
    return ledger::Flow{sum};
}

} // namespace

std::optional<std::int64_t> TradePeriod::top_percentage() const {
    if (turnover == ledger::Flow{}) {
        return std::nullopt;
    }
    return std::llround(100 * static_cast<double>(count(top_tenth)) / static_cast<double>(count(turnover)));
}

std::string Drought::describe() const {
    if (last_week == ledger::Flow{}) {
        return "Trade has dried up: no member has earned anything in the last 7 days.";
    }
    return fmt::format("Trade is drying up: members earned {} credits in the last 7 days, and {} a week before that.",
                       last_week, usual_week);
}

EconomyView Bank::economy() {
    return EconomyView(*store_);
}

EconomyView::EconomyView(BankStore& store) : store_(store), economy_(store.database()) {}

std::vector<MemberFigures> EconomyView::members() {
    auto const read = [&] {
        auto accounts = store_.summaries();
        std::vector<MemberFigures> members;
        members.reserve(accounts.size());
        for (auto& account : accounts) {
            members.push_back(economy_.figures(std::move(account)));
        }
        return members;
    };
    return store_.transact(read, store::Access::read);
}

Credits EconomyView::in_gifts() {
    auto const pool = store_.gifts().pool();
    return pool ? store_.account(*pool).value().balance : Credits{};
}

std::vector<TradePeriod> EconomyView::periods(Instant now, Stride stride, std::uint32_t most) {
    auto const length = static_cast<std::int64_t>(stride);
    auto const today = day_number(now);
    // Day 0 was a Thursday.
    auto end = today - (today + 3) % length + length;
    std::vector<TradePeriod> periods;
    for (; periods.size() < most; end -= length) {
        auto const days = days_before(end, length);
        auto const members = static_cast<std::size_t>(economy_.members_before(community::start_of(days.end)));
        if (members == 0) {
            break;
        }
        auto const earnings = economy_.earnings_in(days);
        auto const best = std::span(earnings).first(std::min(earnings.size(), (members + 9) / 10));
        periods.push_back({community::start_of(days.first), sum_of_flows(earnings), std::ssize(earnings),
                           sum_of_flows(best), economy_.granted_in(days)});
    }
    std::ranges::reverse(periods);
    return periods;
}

ledger::Flow EconomyView::last_week(Instant now) {
    return economy_.turnover_in(days_before(day_number(now) + 1, days_per_week));
}

std::optional<Drought> EconomyView::drought(Instant now) {
    auto const since = economy_.trade_possible_since();
    if (!since || now < *since + std::chrono::weeks(1)) {
        return std::nullopt;
    }
    auto const week_began = day_number(now) + 1 - days_per_week;
    auto const earlier_days = std::clamp(week_began - day_number(*since), days_per_week, 4 * days_per_week);
    auto const earlier = economy_.turnover_in(days_before(week_began, earlier_days));
    Drought const figures{last_week(now), ledger::Flow{count(earlier) * days_per_week / earlier_days}};
    bool const is_dry = figures.last_week == ledger::Flow{} || 4 * count(figures.last_week) < count(figures.usual_week);
    return is_dry ? std::optional(figures) : std::nullopt;
}

} // namespace quid::bank
