#include "quid/cashlib/wallet/restocker.hpp"

namespace quid::wallet {
namespace {

/// Lots of one price come in bursts, as many as are in flight.
constexpr std::size_t prepared_when_used = 4;

} // namespace

void Restocker::give_up_old_coins(Instant now, Credentials const& member) {
    if (member.charter.version() == 1) {
        return;
    }
    auto const& keys = member.charter.current().bank_keys;
    auto const& also_kept = now < member.time_to_change_coins() ? keys.front() : keys.back();
    store_.return_free_coins_except(ecash::id_of(keys.back()), ecash::id_of(also_kept));
}

std::vector<FreeCoin> Restocker::unreserved_coins() {
    auto const reserved = context_.live()->reserved;
    auto free = store_.free_coins();
    std::erase_if(free, [&](FreeCoin const& coin) { return reserved.contains(coin.id); });
    return free;
}

bool Restocker::prepare_offer(Credentials const& member) {
    auto const free = unreserved_coins();
    std::erase_if(prepared_, [&](CoinId id) { return !std::ranges::binary_search(free, id, {}, &FreeCoin::id); });
    auto const used = context_.live()->used;
    Stock seen;
    auto const next = std::ranges::find_if(free, [&](FreeCoin const& coin) {
        auto const ahead = used.contains(coin.denomination) ? prepared_when_used : 1;
        return seen[coin.denomination]++ < ahead && !prepared_.contains(coin.id);
    });
    auto const coin = next == free.end() ? std::nullopt : store_.coin(next->id);
    if (!coin) {
        return false;
    }
    auto const& parameters = *or_throw(member.charter.parameters_for(coin->shape));
    context_.scheme.prepare_offer(**parameters.key_for(coin->shape), coin->purse, coin->index,
                                  parameters.arbiter.escrow_key);
    prepared_.insert(coin->id);
    return true;
}

Result<bool> Restocker::restock(Credentials const& member) {
    auto const books = store_.books();
    auto const leeway = context_.live()->leeway;
    if (leeway.coins_today < member.charter.current().purse_sizes.back() ||
        leeway.is_exhausted(ecash::id_of(member.charter.current().bank_keys.back()))) {
        return false;
    }
    auto const free = unreserved_coins();
    StockPlanner planner{member.charter.current(), {}, context_.live()->used, books.available()};
    for (auto const& coin : free) {
        ++planner.free[coin.denomination];
    }

    auto const wants = context_.live()->wants;
    if (wants.empty()) {
        auto const order = planner.refill();
        return order ? errands_.withdraw(member, *order).map([] { return true; }) : false;
    }
    auto step = books.may_withdraw() ? planner.make_change(wants.front()) : std::nullopt;
    if (!step) {
        context_.live()->wants.pop_front();
        context_.changed();
    } else if (auto const* const order = std::get_if<PurseOrder>(&*step)) {
        QUID_CHECK(errands_.withdraw(member, *order));
    } else {
        store_.transact([&] {
            for (auto const& coin : free) {
                if (auto& left = std::get<Stock>(*step)[coin.denomination]; left > 0) {
                    --left;
                    store_.move_coin(coin.id, CoinState::free, CoinState::to_return);
                }
            }
        });
    }
    return true;
}

} // namespace quid::wallet
