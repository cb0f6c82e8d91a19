// Orders of different accounts that are booked side by side. What they would all change, the totals of a key and the
// feed of serials, they leave as loose ends, which the next reader or the next transaction that runs alone gathers.
#include "quid/cashlib/bank/store.hpp"

namespace quid::bank {
namespace {

/// An account's lock is its number, and those of serials are negative.
constexpr std::int32_t gathering_lock = 0;
/// A full deposit of the largest standard coins.
constexpr Credits most_redeemed_beside_others{1024};

std::int32_t lock_of(ecash::Serial const& serial) {
    return -1 - static_cast<std::int32_t>(Reader(ecash::short_hash(serial)).read<std::uint32_t>() >> 2U);
}

} // namespace

bool BankStore::try_beside_others(AccountNumber account, std::span<CoinToRedeem const> coins,
                                  std::function<void()> const& work) {
    std::set locks{static_cast<std::int32_t>(account)};
    for (auto const& coin : coins) {
        locks.insert(lock_of(coin.serial));
    }
    return database_->transact_beside_others(locks, [&] {
        bool const may_overlap = stays_within(account, coins);
        if (may_overlap) {
            work();
        }
        return may_overlap;
    });
}

// Debts, gaps and kept coins change only in transactions that run alone, and the serials are locked.
bool BankStore::stays_within(AccountNumber account, std::span<CoinToRedeem const> coins) {
    auto const recovery = gaps().recovery(account);
    if (recovery.owed_for_purses + recovery.owed_for_charges > Credits{} ||
        database_->find<int>("SELECT 1 FROM debts WHERE amount > 0 AND (debtor = ? OR creditor = ?) LIMIT 1", account,
                             account)) {
        return false;
    }
    std::map<ecash::KeyId, Credits> redeemed;
    std::set<ecash::Serial> serials;
    for (auto const& [serial, shape] : coins) {
        if (!serials.insert(serial).second || database_->find<int>("SELECT 1 FROM serials WHERE serial = ? UNION ALL"
                                                                   " SELECT 1 FROM kept_coins WHERE serial = ?",
                                                                   serial, serial)) {
            return false;
        }
        redeemed[shape.key] += shape.denomination;
    }
    // We cannot see what the others are redeeming, so the key must have room for the most that they all could.
    return std::ranges::all_of(redeemed, [&](auto const& entry) {
        auto const connections =
            database_->find<std::int64_t>("SELECT CAST(current_setting('max_connections') AS BIGINT)");
        return entry.second <= most_redeemed_beside_others &&
               count(room_under(entry.first)) >= count(most_redeemed_beside_others) * connections.value();
    });
}

void BankStore::count_under_key(ecash::KeyId const& key, Credits withdrawn, Credits redeemed) {
    database_->execute(database_->is_beside_others()
                           ? "INSERT INTO loose_totals (withdrawn, redeemed, key_id) VALUES (?, ?, ?)"
                           : "UPDATE bank_keys SET withdrawn = withdrawn + ?, redeemed = redeemed + ? WHERE id = ?",
                       withdrawn, redeemed, key);
}

void BankStore::list_serial(community::SerialEntry const& entry) {
    if (database_->is_beside_others()) {
        database_->execute("INSERT INTO loose_serials (entry) VALUES (?)", encode(entry));
    } else {
        feed(community::FeedName::serials).append(encode(entry));
    }
}

bool BankStore::is_behind() {
    return database_->find<int>("SELECT 1 FROM loose_totals UNION ALL SELECT 1 FROM loose_serials LIMIT 1").has_value();
}

void BankStore::gather_loose_ends() {
    if (!is_behind()) {
        return;
    }
    std::map<ecash::KeyId, std::pair<Credits, Credits>> totals;
    database_->for_each("DELETE FROM loose_totals RETURNING key_id, withdrawn, redeemed", [&](store::Row const& row) {
        auto& [withdrawn, redeemed] = totals[row.get<ecash::KeyId>(0)];
        withdrawn += row.get<Credits>(1);
        redeemed += row.get<Credits>(2);
    });
    for (auto const& [key, sums] : totals) {
        database_->execute("UPDATE bank_keys SET withdrawn = withdrawn + ?, redeemed = redeemed + ? WHERE id = ?",
                           sums.first, sums.second, key);
    }
    for (auto const& entry : database_->list<Bytes>("DELETE FROM loose_serials RETURNING entry")) {
        feed(community::FeedName::serials).append(entry);
    }
}

void BankStore::catch_up() {
    // Rows that another process is gathering still show, and then this waits for it.
    if (catches_up_ && is_behind() &&
        !database_->transact_beside_others({gathering_lock}, [&] { return gather_loose_ends(), true; })) {
        transact([] {});
    }
}

} // namespace quid::bank
