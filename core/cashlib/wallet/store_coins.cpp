// The queries about coins, our own setups and payments received.
#include "quid/cashlib/wallet/store.hpp"

namespace quid::wallet {
namespace {

template <class T>
std::optional<T> only_row(std::vector<T> rows) {
    return rows.empty() ? std::nullopt : std::optional(std::move(rows.front()));
}

} // namespace

void WalletStore::add_purse(std::uint64_t number, ecash::PurseShape const& shape, ecash::Purse const& purse,
                            std::vector<std::pair<std::uint16_t, ecash::SerialHash>> const& coins) {
    database_->execute("INSERT INTO purses (number, key_id, shape, purse) VALUES (?, ?, ?, ?)", number, shape.key,
                       shape, hidden(purse.bytes));
    for (auto const& [index, serial] : coins) {
        database_->execute("INSERT INTO coins (purse, place, denomination, serial, state) VALUES (?, ?, ?, ?, ?)",
                           number, index, shape.denomination, serial, CoinState::free);
    }
}

void WalletStore::suspect_all_purses() {
    database_->execute("UPDATE purses SET suspect = 1");
    database_->execute("UPDATE coins SET state = ? WHERE state = ?", CoinState::to_return, CoinState::free);
    database_->execute("DELETE FROM stock_plan");
}

void WalletStore::suspect_purse(std::uint64_t number) {
    database_->execute("UPDATE purses SET suspect = 1 WHERE number = ?", number);
    database_->execute("UPDATE coins SET state = ? WHERE purse = ?", CoinState::to_return, number);
}

Credits WalletStore::give_up_coins(Credits value, std::set<CoinId> const& reserved) {
    auto coins = free_coins();
    std::ranges::stable_sort(coins, std::greater(), &FreeCoin::denomination);
    Credits given{};
    for (auto const& coin : coins) {
        if (given < value && !reserved.contains(coin.id)) {
            database_->execute("UPDATE coins SET state = ?, is_final = 1 WHERE id = ?", CoinState::to_return, coin.id);
            given += coin.denomination;
        }
    }
    return given;
}

void WalletStore::return_free_coins(ecash::KeyId const& key) {
    database_->execute("UPDATE coins SET state = ? WHERE state = ?"
                       " AND purse IN (SELECT number FROM purses WHERE key_id = ?)",
                       CoinState::to_return, CoinState::free, key);
}

StockPlan WalletStore::stock_plan() {
    StockPlan plan;
    database_->for_each("SELECT * FROM stock_plan", [&](store::Row const& row) {
        row.read(plan.key, plan.position, plan.withdrawn, plan.kept, plan.is_rotating, plan.changed);
    });
    return plan;
}

void WalletStore::save(StockPlan const& plan) {
    transact([&] {
        database_->execute("DELETE FROM stock_plan");
        database_->execute("INSERT INTO stock_plan VALUES (?, ?, ?, ?, ?, ?)", plan.key, plan.position, plan.withdrawn,
                           plan.kept, plan.is_rotating, plan.changed);
    });
}

std::map<ecash::KeyId, Stock> WalletStore::free_stock() {
    std::map<ecash::KeyId, Stock> free;
    database_->for_each(
        "SELECT key_id, denomination, coins FROM stock WHERE state = ? AND coins > 0",
        [&](store::Row const& row) { free[row.get<ecash::KeyId>(0)][row.get<Credits>(1)] = row.get<std::size_t>(2); },
        CoinState::free);
    return free;
}

Stock WalletStore::lent_stock() {
    Stock lent;
    database_->for_each(
        "SELECT denomination FROM coins CROSS JOIN setups ON setups.id = setup WHERE state = ? AND open AND ends IS "
        "NULL",
        [&](store::Row const& row) { ++lent[row.get<Credits>(0)]; }, CoinState::promised);
    return lent;
}

std::vector<CoinId> WalletStore::first_free_coins(ecash::KeyId const& key, Credits denomination, std::size_t limit) {
    return database_->list<CoinId>("SELECT id FROM coins CROSS JOIN purses ON number = coins.purse"
                                   " WHERE state = ? AND denomination = ? AND key_id = ? ORDER BY id LIMIT ?",
                                   CoinState::free, denomination, key, limit);
}

std::vector<FreeCoin> WalletStore::free_coins() {
    std::vector<FreeCoin> coins;
    database_->for_each(
        "SELECT id, denomination FROM coins WHERE state = ? ORDER BY id",
        [&](store::Row const& row) { coins.push_back({row.get<CoinId>(0), row.get<Credits>(1)}); }, CoinState::free);
    return coins;
}

template <class... Args>
std::vector<StoredCoin> WalletStore::find_coins(char const* condition, Args const&... args) {
    auto const sql = std::string("SELECT id, place, state, setup, shape, purses.purse, suspect, is_final"
                                 " FROM coins JOIN purses ON number = coins.purse WHERE ") +
                     condition;
    std::vector<StoredCoin> coins;
    database_->for_each(
        sql.c_str(),
        [&](store::Row const& row) {
            auto& coin = coins.emplace_back();
            row.read(coin.id, coin.index, coin.state, coin.setup, coin.shape, coin.purse, coin.suspect, coin.is_final);
            reveal(coin.purse.bytes);
        },
        args...);
    return coins;
}

std::optional<StoredCoin> WalletStore::coin(CoinId id) {
    return only_row(find_coins("id = ?", id));
}

std::optional<StoredCoin> WalletStore::coin(ecash::SerialHash const& serial) {
    return only_row(find_coins("serial = ?", serial));
}

// Nearly always false, and far cheaper than the queries that it spares.
bool WalletStore::has_coins_to_return() {
    return database_
        ->find<int>("SELECT 1 FROM coins WHERE state = ? UNION ALL SELECT 1 FROM coins WHERE state = ? LIMIT 1",
                    CoinState::to_return, CoinState::return_sent)
        .has_value();
}

std::vector<StoredCoin> WalletStore::coins_to_return(std::size_t limit) {
    if (!has_coins_to_return()) {
        return {};
    }
    return find_coins("state IN (?, ?) ORDER BY state DESC, denomination DESC LIMIT ?", CoinState::to_return,
                      CoinState::return_sent, limit);
}

Credits WalletStore::value_in(CoinState state) {
    return *database_->find<Credits>("SELECT COALESCE(SUM(denomination * coins), 0) FROM stock WHERE state = ?", state);
}

Credits WalletStore::value_in_change() {
    if (!has_coins_to_return()) {
        return {};
    }
    return *database_->find<Credits>("SELECT COALESCE(SUM(denomination), 0) FROM coins JOIN purses"
                                     " ON number = coins.purse WHERE state IN (?, ?) AND NOT suspect",
                                     CoinState::to_return, CoinState::return_sent);
}

bool WalletStore::move_coin(CoinId id, CoinState from, CoinState to, std::optional<SetupId> const& setup) {
    return database_->execute("UPDATE coins SET state = ?, setup = ? WHERE id = ? AND state = ?", to, setup, id, from) >
           0;
}

void WalletStore::remove_coin(CoinId id) {
    database_->execute("DELETE FROM coins WHERE id = ?", id);
}

void WalletStore::save(StoredSetup const& s) {
    database_->execute("INSERT OR REPLACE INTO setups VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", s.id, s.value, s.memo,
                       s.made, s.wait, s.open, s.spent, s.announced, s.ends, s.endorsements);
}

template <class... Args>
std::vector<StoredSetup> WalletStore::find_setups(char const* condition, Args const&... args) {
    std::vector<StoredSetup> setups;
    database_->for_each((std::string("SELECT * FROM setups WHERE ") + condition).c_str(),
                        [&](store::Row const& row) {
                            auto& s = setups.emplace_back();
                            row.read(s.id, s.value, s.memo, s.made, s.wait, s.open, s.spent, s.announced, s.ends,
                                     s.endorsements);
                        },
                        args...);
    return setups;
}

std::optional<StoredSetup> WalletStore::setup(SetupId const& id) {
    return only_row(find_setups("id = ?", id));
}

std::vector<StoredSetup> WalletStore::promised_setups() {
    return find_setups("spent = 0 ORDER BY made");
}

std::map<SetupId, Credits> WalletStore::promised_values() {
    std::map<SetupId, Credits> values;
    database_->for_each("SELECT id, value FROM setups WHERE spent = 0",
                        [&](store::Row const& row) { values.emplace(row.get<SetupId>(0), row.get<Credits>(1)); });
    return values;
}

std::optional<Instant> WalletStore::first_end_of_promises() {
    return database_->find<Instant>(
        "SELECT ends FROM setups WHERE spent = 0 AND ends IS NOT NULL AND value > 0 ORDER BY ends LIMIT 1");
}

std::vector<SetupId> WalletStore::setups_ended_before(Instant time) {
    return database_->list<SetupId>(
        "SELECT id FROM setups WHERE spent = 0 AND NOT open AND (ends IS NULL OR ends < ?) ORDER BY made", time);
}

std::vector<StoredSetup> WalletStore::unannounced_holds(Instant made_by) {
    return find_setups("spent = 0 AND NOT announced AND ends IS NOT NULL AND made <= ? ORDER BY made", made_by);
}

void WalletStore::close_all_setups() {
    database_->execute("UPDATE setups SET open = 0 WHERE spent = 0 AND open");
}

void WalletStore::erase_endorsements() {
    database_->execute("UPDATE setups SET endorsements = NULL WHERE spent = 0");
}

void WalletStore::add_contract(SetupId const& setup, ContractId const& contract) {
    database_->execute("INSERT INTO contracts VALUES (?, ?)", setup, contract);
}

bool WalletStore::has_contract(SetupId const& setup, ContractId const& contract) {
    return database_->find<int>("SELECT 1 FROM contracts WHERE setup = ? AND contract = ?", setup, contract)
        .has_value();
}

std::vector<SetupId> WalletStore::setups_with_claim(ClaimState state) {
    return database_->list<SetupId>(
        "SELECT DISTINCT setup FROM contracts CROSS JOIN claims USING (contract) WHERE state = ?", state);
}

void WalletStore::remove_contents(SetupId const& setup) {
    database_->execute("DELETE FROM coins WHERE setup = ?", setup);
    database_->execute("DELETE FROM contracts WHERE setup = ?", setup);
}

void WalletStore::dissolve(SetupId const& setup) {
    database_->execute("UPDATE coins SET setup = NULL,"
                       " state = IIF((SELECT suspect FROM purses WHERE number = coins.purse), ?, ?) WHERE setup = ?",
                       CoinState::to_return, CoinState::free, setup);
    database_->execute("DELETE FROM contracts WHERE setup = ?", setup);
    database_->execute("DELETE FROM setups WHERE id = ?", setup);
}

std::optional<SetupId> WalletStore::setup_paid_for(TicketBookId const& book) {
    return database_->find<SetupId>("SELECT setup FROM paid_books WHERE book = ?", book);
}

void WalletStore::add_payments(TicketBookId const& book, SetupId const& setup, Memo const& memo,
                               std::vector<bank::Payment> const& payments) {
    database_->execute("INSERT INTO paid_books VALUES (?, ?)", book, setup);
    for (auto const& payment : payments) {
        database_->execute("INSERT INTO payments (setup, value, memo, payment) VALUES (?, ?, ?, ?)", setup,
                           payment.coin.coin.terms.shape.denomination, memo, payment);
    }
}

std::vector<QueuedPayment> WalletStore::oldest_payments(Instant now, std::size_t limit) {
    std::vector<QueuedPayment> payments;
    database_->for_each(
        "SELECT number, setup, memo, payment FROM payments WHERE postponed_until <= ? ORDER BY number LIMIT ?",
        [&](store::Row const& row) {
            auto& queued = payments.emplace_back();
            row.read(queued.number, queued.setup, queued.memo, queued.payment);
        },
        now, limit);
    return payments;
}

void WalletStore::postpone_payment(std::int64_t number, Instant until) {
    database_->execute("UPDATE payments SET postponed_until = ? WHERE number = ?", until, number);
}

void WalletStore::remove_payment(std::int64_t number) {
    database_->execute("DELETE FROM payments WHERE number = ?", number);
}

std::map<SetupId, Credits> WalletStore::undeposited() {
    std::map<SetupId, Credits> sums;
    database_->for_each("SELECT setup, value FROM payments",
                        [&](store::Row const& row) { sums[row.get<SetupId>(0)] += row.get<Credits>(1); });
    return sums;
}

} // namespace quid::wallet
