#include "quid/simnet/curious/tracing.hpp"

#include "quid/simnet/curious/amounts.hpp"
#include "quid/simnet/curious/timing.hpp"

namespace quid::sim {
namespace {

SolvedRecord until_rotation(SolvedRecord record) {
    auto& seen = record.seen;
    auto const is_late = [end = seen.rotation.value_or(Duration::max())](auto const& event) {
        return event.time >= end;
    };
    std::erase_if(seen.requests, is_late);
    std::erase_if(seen.withdrawals, is_late);
    std::erase_if(seen.returns, is_late);
    std::erase_if(seen.deposits, is_late);
    seen.rotation.reset();
    record.payers.resize(seen.deposits.size());
    return record;
}

std::vector<Spending> true_spending(SolvedRecord const& record) {
    std::vector<std::pair<SeenPurse, std::int64_t>> coins;
    coins.reserve(record.payers.size());
    for (std::size_t index = 0; auto const& coin : record.seen.deposits) {
        coins.emplace_back(SeenPurse{coin.time, record.payers[index++], coin.kind}, 1);
    }
    return count_spending(record.seen.members.size(), coins);
}

Suspicion with_amounts(Suspicion suspicion, BankRecord const& record, std::span<Spending const> known) {
    match_bursts(suspicion, record, known);
    balance(suspicion, record, known);
    return suspicion;
}

Guesses guess(SolvedRecord const& record) {
    auto const& [seen, payers] = record;
    Guesses guesses{payers.size(), {}};
    auto const note = [&](std::string_view guesser, double share) {
        guesses.rates.push_back({guesser, record.payers.empty() ? std::nullopt : std::optional(share)});
    };
    auto const score = [&](std::string_view guesser, Suspicion suspicion) {
        note(guesser, suspicion.success(record.payers));
        return suspicion;
    };
    auto const blind = score("chance", Suspicion(seen));
    score("last_withdrawal", by_last_withdrawal(seen));
    score("last_request", by_last_request(seen));
    auto clues = score("odd_requests", by_odd_requests(seen));
    auto const sales = score("sales", by_sales(seen));
    clues *= sales;

    auto const left_out = left_out_of_returns(seen);
    auto held = by_holdings(seen);
    clues *= held;
    score("amounts", with_amounts(held, seen, left_out));
    balance(held, seen, left_out);
    score("returns", std::move(held));
    note("buyers_found", score("combined", with_amounts(std::move(clues), seen, left_out)).payers_found(payers));
    note("buyers_by_chance", blind.payers_found(payers));
    if (seen.rotation) {
        auto const told = true_spending(record);
        score("told_totals", with_amounts(sales, seen, std::span(told).first(1)));
        score("told_policy", with_amounts(sales, seen, with_likely_coins(seen, told.front())));
        score("told_denominations", with_amounts(sales, seen, told));
    }
    return guesses;
}

} // namespace

Tracing trace(SolvedRecord const& record) {
    return {guess(until_rotation(record)), guess(record)};
}

} // namespace quid::sim
