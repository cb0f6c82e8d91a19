#include "quid/cashlib/wallet/wants.hpp"

namespace quid::wallet {
namespace {

constexpr std::size_t max_wants = 16;

Shortage ask_other_machines(Context& context, Instant now, Credits missing, Credits needed_in_account) {
    bool is_news = false;
    {
        auto const live = context.live();
        if (live->coins_elsewhere() < missing) {
            return Shortage::no_credit;
        }
        is_news = live->lacking_now(now) == Credits{};
        live->wants_visit |= is_news;
        live->lacking = needed_in_account;
        live->lacking_at = now;
    }
    if (is_news) {
        context.has_work();
    }
    return Shortage::coins_elsewhere;
}

} // namespace

Shortage ask_for_coins(Context& context, Instant now, Credentials const& member, Want const& want,
                       Holdings const& holdings) {
    auto const leeway = context.live()->leeway;
    auto [books, in_coins, returning] = context.store.read([&store = context.store] {
        return std::tuple(store.books(), store.value_in(CoinState::free), store.value_in_change());
    });
    if (!books.may_withdraw()) {
        return Shortage::no_credit;
    }
    if (auto const here = books.available() + in_coins + returning; here < want.amount) {
        return ask_other_machines(context, now, want.amount - here, want.amount - in_coins);
    }
    auto const await_limit = [&](std::optional<Instant> ends) {
        context.live()->limit_ends = ends;
        context.changed();
        return Shortage::bank_limit;
    };
    if (leeway.is_exhausted(member.listed_keys().back())) {
        return await_limit(std::nullopt);
    }
    auto const step = plan_change(want, means_of(holdings, books, leeway), member.charter.current()).step;
    if (step == Change::Step::await_quota || leeway.coins_today < standard_purse_size) {
        return await_limit(std::chrono::floor<std::chrono::days>(now) + std::chrono::days(1));
    }
    // Coins that are on their way back, or soon will be, change the picture.
    if (returning > Credits{} || in_coins != value_of(holdings.all())) {
        return Shortage::preparing;
    }
    if (step == Change::Step::await_allowance) {
        return await_limit(leeway.allowance_renewed);
    }
    if (step == Change::Step::lack_credit) {
        return Shortage::no_credit;
    }
    if (auto const live = context.live();
        live->wants.size() < max_wants && std::ranges::count(live->wants, want.amount, &Want::amount) == 0) {
        live->wants.push_back(want);
    }
    return Shortage::preparing;
}

} // namespace quid::wallet
