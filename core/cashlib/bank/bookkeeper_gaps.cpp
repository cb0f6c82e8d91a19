// The part of Bookkeeper that ordinary requests need once the bank's history has a gap.
#include "quid/cashlib/bank/bookkeeper.hpp"

namespace quid::bank {

bool Bookkeeper::make_room(ecash::PurseShape const& shape) {
    auto const lacking = shape.denomination - store_.room_under(shape.key);
    if (lacking <= Credits{}) {
        return true;
    }
    auto gaps = store_.gaps();
    auto key = gaps.advance(shape.key);
    key.advanced += lacking;
    if (count(key.advanced) > count(key.recovered)) {
        return false;
    }
    gaps.save(shape.key, key);
    gaps.raise_cap(shape.key, lacking);
    gaps.add_cost(lacking);
    return true;
}

void Bookkeeper::collect_for_gaps(AccountNumber number) {
    auto gaps = store_.gaps();
    auto recovery = gaps.recovery(number);
    if (recovery.owed_for_purses + recovery.owed_for_charges == Credits{}) {
        return;
    }
    auto account = store_.account(number).value();
    auto const for_purses = std::min(recovery.owed_for_purses, account.balance);
    auto const for_charges = std::min(recovery.owed_for_charges, account.balance - for_purses);
    account.balance -= for_purses + for_charges;
    account.withdrawn += for_purses;
    account.charged += for_charges;
    recovery.owed_for_purses -= for_purses;
    recovery.owed_for_charges -= for_charges;
    store_.save(account);
    gaps.save(number, recovery);
    gaps.reduce_cost(for_purses + for_charges);
}

void Bookkeeper::beyond_quota(AccountNumber number, std::function<void()> const& work) {
    auto account = store_.account(number).value();
    auto const usage = std::exchange(account.usage, {});
    store_.save(account);
    work();
    account = store_.account(number).value();
    account.usage = usage;
    store_.save(account);
}

void Bookkeeper::book_kept(community::Charter const& charter) {
    auto gaps = store_.gaps();
    for (std::size_t booked = 0; booked < max_batch; ++booked) {
        auto const kept = gaps.bookable_coin();
        if (!kept) {
            return;
        }
        gaps.remove(*kept);
        beyond_quota(kept->account, [&] {
            if (auto const* const coin = std::get_if<ecash::EndorsedCoin>(&kept->coin)) {
                std::ignore =
                    deposit(charter, kept->account, {*coin, or_throw(community::open_coin(scheme_, charter, *coin))});
            } else {
                std::ignore = take_back(charter, kept->account, std::get<ecash::ReturnedCoin>(kept->coin), true);
            }
        });
    }
}

} // namespace quid::bank
