#include "quid/cashlib/wallet/restocker.hpp"

#include "quid/cashlib/community/timing.hpp"
#include "quid/cashlib/wallet/holdings.hpp"

namespace quid::wallet {
namespace {

/// Lots of one price come in bursts, as many as are in flight.
constexpr std::size_t prepared_when_used = 4;

/// The same after a restart, and unrelated to the time of the first part.
Instant time_to_return_the_rest(Credentials const& member) {
    Changeover const changeover(member.charter);
    auto const draw = member.primitives.derive<Digest>(member.seed, "quid change of coins",
                                                       member.charter.current().era, changeover.switch_time);
    return changeover.switch_time + Duration(Reader(draw).read<std::uint32_t>() % changeover.spread.count());
}

} // namespace

void Restocker::after_visit(Instant now, Credentials const& member) {
    may_refill_ = true;
    return_unusable_coins(member);
    follow_rotation(now, member);
    // A download that has made no change for so long was given up. Its credit would else be withdrawn as it is spent.
    if (auto plan = store_.stock_plan();
        now >= plan.changed + community::time_to_settle(member.charter) + std::chrono::days(1)) {
        auto const kept = plan.kept;
        plan.end_change();
        if (plan.kept != kept) {
            store_.save(plan);
        }
    }
}

void Restocker::return_unusable_coins(Credentials const& member) {
    auto const leeway = context_.live()->leeway;
    auto const listed = member.listed_keys();
    for (auto const& [key, stock] : store_.free_stock()) {
        if (std::ranges::count(listed, key) == 0 || leeway.is_exhausted(key)) {
            store_.return_free_coins(key);
        }
    }
}

void Restocker::follow_rotation(Instant now, Credentials const& member) {
    auto const leeway = context_.live()->leeway;
    auto const keys = member.listed_keys();
    auto const plan = store_.stock_plan();
    if ((plan.key == keys.back() && !plan.is_rotating) || leeway.is_exhausted(keys.back())) {
        return;
    }
    if (plan.key == keys.back()) {
        // The first part must have become new coins, or nothing would be left to pay with.
        if (now >= time_to_return_the_rest(member) && !store_.has_coins_to_return() &&
            store_.books().account.held == Credits{} && !plan_if_due(member, true)) {
            auto done = plan;
            done.is_rotating = false;
            store_.transact([&] {
                if (keys.size() > 1) {
                    store_.return_free_coins(keys.front());
                }
                store_.save(done);
            });
        }
        return;
    }
    bool const can_wait = plan.key == keys.front() && !leeway.is_exhausted(plan.key);
    if (can_wait && now < member.time_to_change_coins()) {
        return;
    }
    store_.transact([&] {
        auto free = store_.free_stock();
        auto const old = keys.size() > 1 ? free[keys.front()] : Stock();
        // An exact share would tell the bank already now what this member has spent.
        auto const value = static_cast<std::uint64_t>(count(value_of(old)));
        auto left = static_cast<std::int64_t>(value / 3 + random_below(context_.scheme, value / 6 + 1));
        // The small coins stay, so that they are still spent first.
        for (auto coin = old.rbegin(); coin != old.rend() && left > 0; ++coin) {
            auto const each = count(coin->first);
            auto const part = store_.first_free_coins(keys.front(), coin->first, (left + each - 1) / each);
            queue_returns(part);
            left -= each * std::ssize(part);
        }
        store_.save(
            StockPlan{.key = keys.back(), .kept = plan.kept, .is_rotating = keys.size() > 1, .changed = plan.changed});
    });
}

void Restocker::queue_returns(std::vector<CoinId> const& coins) {
    for (auto const coin : coins) {
        store_.move_coin(coin, CoinState::free, CoinState::to_return);
    }
}

std::optional<StockPlan> Restocker::plan_if_due(Credentials const& member, bool may_refill) {
    auto const quota = context_.live()->leeway.coins_today;
    auto plan = store_.stock_plan();
    // A bank that understates the quota must not leave one member without small coins.
    if (quota < bank::daily_coins / 2 && plan.withdrawn > stock_cap) {
        plan.skip_to_large_purse();
    }
    if (quota < standard_purse_size || !plan.is_covered_by(sharing_.stockable(store_.books().available(), plan.kept)) ||
        plan.key != member.listed_keys().back()) {
        return std::nullopt;
    }
    bool const must_wait =
        plan.starts_a_refill() && (!may_refill || value_of(store_.free_stock()[plan.key]) + stock_tranche > stock_cap);
    return must_wait ? std::nullopt : std::optional(plan);
}

Result<bool> Restocker::withdraw(Credentials const& member, PurseOrder const& order) {
    auto const before = store_.books().withdrawn;
    QUID_CHECK(errands_.withdraw(member, order));
    auto const value = store_.books().withdrawn - before;
    sharing_.note_withdrawal(value);
    return value != Credits{};
}

Result<bool> Restocker::restock(Instant now, Credentials const& member) {
    auto const newest = member.listed_keys().back();
    if (auto const live = context_.live(); live->leeway.is_exhausted(newest)) {
        live->wants.clear();
        return false;
    }
    auto const wants = context_.live()->wants;
    if (!wants.empty()) {
        sharing_.widen_share(now);
    }
    // A want that the standard stock will meet is best left to that.
    bool const may_go_first = wants.empty() || wants.front().suits_standard_coins();
    if (auto plan = may_go_first ? plan_if_due(member, may_refill_ || !wants.empty()) : std::nullopt) {
        QUID_TRY(was_issued, withdraw(member, plan->next_purse()));
        if (was_issued) {
            plan->note_next_purse();
            store_.save(*plan);
        }
        return true;
    }
    may_refill_ = false;
    if (wants.empty()) {
        return false;
    }
    // A purchase that still waits will ask again.
    context_.live()->wants.pop_front();
    QUID_CHECK(make_change(now, member, wants.front()));
    context_.changed();
    return true;
}

Result<> Restocker::make_change(Instant now, Credentials const& member, Want const& want) {
    Holdings const holdings(context_, member, now);
    auto const books = store_.books();
    if (want.is_met_by(holdings.all()) || !books.may_withdraw()) {
        return {};
    }
    auto const leeway = context_.live()->leeway;
    auto const change = plan_change(want, means_of(holdings, books, leeway), member.charter.current());
    auto plan = store_.stock_plan();
    plan.changed = now;
    if (change.step == Change::Step::give_back) {
        // Or it would be withdrawn again in the same coins.
        plan.kept = std::max(plan.kept, books.available()) + value_of(change.returns);
        store_.transact([&] {
            queue_returns(holdings.next(change.returns));
            store_.save(plan);
        });
    }
    for (auto const& order : change.purses) {
        QUID_TRY(was_issued, withdraw(member, order));
        if (!was_issued) {
            break;
        }
        plan.note_change(order.value(), store_.books().available());
        store_.save(plan);
    }
    return {};
}

bool Restocker::prepare_offer(Instant now, Credentials const& member) {
    Holdings const holdings(context_, member, now);
    auto const used = context_.live()->used;
    auto const reserved = context_.live()->reserved;
    auto ahead = holdings.preferred();
    for (auto& [denomination, number] : ahead) {
        number = used.contains(denomination) ? prepared_when_used : 1;
    }
    auto const coins = holdings.next(ahead, reserved);
    std::erase_if(prepared_, [&](CoinId id) { return std::ranges::count(coins, id) == 0; });
    auto const next = std::ranges::find_if(coins, [&](CoinId id) { return !prepared_.contains(id); });
    auto const coin = next == coins.end() ? std::nullopt : store_.coin(*next);
    if (!coin) {
        return false;
    }
    auto const& parameters = *or_throw(member.charter.parameters_for(coin->shape));
    context_.scheme.prepare_offer(**parameters.key_for(coin->shape), coin->purse, coin->index,
                                  parameters.arbiter.escrow_key);
    prepared_.insert(coin->id);
    return true;
}

} // namespace quid::wallet
