// The queries about coins that have come back, and the charges and debts that they cause.
#include "quid/cashlib/bank/store.hpp"

namespace quid::bank {
namespace {

/// The column `is_return`, which tells how to read the column `coin`.
enum class PresentedAs : std::uint8_t { payment, first_release_return, proved_return, stub };

} // namespace

void BankStore::add_serial(ecash::Serial const& serial, ecash::PurseShape const& shape) {
    database_->execute("INSERT INTO serials (serial, key_id, value) VALUES (?, ?, ?)", serial, shape.key,
                       shape.denomination);
    count_under_key(shape.key, {}, shape.denomination);
}

void BankStore::add_presentation(ecash::Serial const& serial, Presentation const& p) {
    auto const kind = std::holds_alternative<ecash::CoinStub>(p.coin) ? PresentedAs::stub
                      : community::return_date(p.coin)                ? PresentedAs::proved_return
                                                                      : PresentedAs::payment;
    auto const coin = std::visit([](auto const& chosen) { return encode(chosen); }, p.coin);
    database_->execute("INSERT INTO presentations (serial, payee, account, time, is_return, verdict, paid, coin,"
                       " held_until) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                       serial, p.payee, p.account, p.time, kind, p.receipt.verdict, p.receipt.paid, coin, p.held_until);
}

std::optional<Receipt> BankStore::receipt(ecash::Serial const& serial, ecash::Payee const& payee) {
    std::optional<Receipt> found;
    database_->for_each(
        "SELECT verdict, paid FROM presentations WHERE serial = ? AND payee = ?"
        " UNION ALL SELECT CAST(? AS BIGINT), 0 FROM kept_coins WHERE serial = ? AND payee = ?",
        [&](store::Row const& row) { found = {row.get<Verdict>(0), row.get<Credits>(1)}; }, serial, payee,
        Verdict::key_exhausted, serial, payee);
    return found;
}

template <class... Args>
std::optional<Presentation> BankStore::find_presentation(char const* condition, Args const&... args) {
    auto const sql = std::string("SELECT payee, account, time, verdict, paid, held_until, is_return, coin"
                                 " FROM presentations WHERE ") +
                     condition + " LIMIT 1";
    std::optional<Presentation> found;
    database_->for_each(
        sql.c_str(),
        [&](store::Row const& row) {
            auto& p = found.emplace();
            row.read(p.payee, p.account, p.time, p.receipt.verdict, p.receipt.paid, p.held_until);
            if (row.get<PresentedAs>(6) == PresentedAs::proved_return) {
                p.coin = row.get<ecash::ReturnedCoin>(7);
            } else if (row.get<PresentedAs>(6) == PresentedAs::stub) {
                p.coin = row.get<ecash::CoinStub>(7);
            } else {
                p.coin = row.get<ecash::EndorsedCoin>(7);
            }
        },
        args...);
    return found;
}

// No query sorts, since a cheat can give one serial any number of rows. At most one of them is a return.
std::optional<Presentation> BankStore::other_presentation(ecash::Serial const& serial, ecash::Payee const& payee) {
    auto any = find_presentation("serial = ? AND payee != ?", serial, payee);
    if (any && community::return_date(any->coin)) {
        if (auto payment = find_presentation("serial = ? AND payee != ? AND is_return IN (0, 3)", serial, payee)) {
            return payment;
        }
    }
    return any;
}

Credits BankStore::room_under(ecash::KeyId const& key) {
    return database_
        ->find<Credits>("SELECT CAST(withdrawn - redeemed + (SELECT COALESCE(SUM(l.withdrawn - l.redeemed), 0)"
                        " FROM loose_totals l WHERE key_id = k.id) AS BIGINT) FROM bank_keys k WHERE id = ?",
                        key)
        .value();
}

void BankStore::keep(ecash::Serial const& serial, Presentation const& p) {
    auto const& shape = community::shape_of(p.coin);
    database_->execute("INSERT INTO kept_coins (serial, payee, account, time, key_id, value, coin, is_first)"
                       " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                       serial, p.payee, p.account, p.time, shape.key, shape.denomination, p.coin, !is_kept(serial));
    database_->execute("UPDATE bank_keys SET exhausted_since = ? WHERE id = ? AND exhausted_since IS NULL", p.time,
                       shape.key);
}

bool BankStore::is_kept(ecash::Serial const& serial) {
    return database_->find<int>("SELECT 1 FROM kept_coins WHERE serial = ? LIMIT 1", serial).has_value();
}

std::optional<Instant> BankStore::exhausted_since(ecash::KeyId const& key) {
    return database_->find<Instant>("SELECT exhausted_since FROM bank_keys WHERE id = ?", key);
}

Credits BankStore::kept_value(AccountNumber account) {
    return *database_->find<Credits>("SELECT CAST(COALESCE(SUM(value), 0) AS BIGINT) FROM kept_coins"
                                     " WHERE account = ? AND paid = 0 AND is_first = 1",
                                     account);
}

std::vector<KeptSummary> BankStore::kept_summaries() {
    std::vector<KeptSummary> summaries;
    database_->for_each("SELECT account, COUNT(*), CAST(SUM(value) AS BIGINT) FROM kept_coins"
                        " WHERE paid = 0 AND is_first = 1 GROUP BY account ORDER BY account",
                        [&](store::Row const& row) {
                            auto& kept = summaries.emplace_back();
                            row.read(kept.account, kept.coins, kept.value);
                        });
    return summaries;
}

void BankStore::mark_kept_paid(AccountNumber account) {
    database_->execute("UPDATE kept_coins SET paid = 1 WHERE account = ? AND paid = 0 AND is_first = 1", account);
}

void BankStore::add_charge(AccountNumber account, ecash::Serial const& serial, ecash::Payee const& earlier,
                           ecash::Payee const& payee) {
    database_->execute("INSERT INTO charges (account, number, serial, earlier_payee, payee) VALUES (?, ?, ?, ?, ?)",
                       account, count_charges(account), serial, earlier, payee);
}

std::uint64_t BankStore::count_charges(AccountNumber account) {
    return database_
        ->find<std::uint64_t>("SELECT number + 1 FROM charges WHERE account = ? ORDER BY number DESC LIMIT 1", account)
        .value_or(0);
}

std::vector<community::DoubleSpend> BankStore::charges(AccountNumber account, std::uint64_t first, std::size_t limit) {
    std::vector<std::tuple<ecash::Serial, ecash::Payee, ecash::Payee>> listed;
    database_->for_each(
        "SELECT serial, earlier_payee, payee FROM charges WHERE account = ? AND number >= ? ORDER BY number LIMIT ?",
        [&](store::Row const& row) {
            listed.emplace_back(row.get<ecash::Serial>(0), row.get<ecash::Payee>(1), row.get<ecash::Payee>(2));
        },
        account, first, limit);
    auto const use = [&](ecash::Serial const& serial, ecash::Payee const& payee) {
        return find_presentation("serial = ? AND payee = ?", serial, payee).value().coin;
    };
    std::vector<community::DoubleSpend> evidence;
    evidence.reserve(listed.size());
    for (auto const& [serial, earlier, payee] : listed) {
        evidence.push_back({use(serial, earlier), std::get<ecash::EndorsedCoin>(use(serial, payee))});
    }
    return evidence;
}

void BankStore::add_debt(Instant now, AccountNumber debtor, AccountNumber creditor, Credits amount) {
    if (database_->execute("UPDATE debts SET amount = amount + ? WHERE number ="
                           " (SELECT MAX(number) FROM debts WHERE debtor = ? AND creditor = ? AND amount > 0)",
                           amount, debtor, creditor) == 0) {
        database_->execute("INSERT INTO debts (number, debtor, creditor, amount, since)"
                           " SELECT COALESCE(MAX(number), 0) + 1, ?, ?, ?, ? FROM debts",
                           debtor, creditor, amount, now);
    }
}

template <class... Args>
std::vector<Debt> BankStore::find_debts(char const* condition, Args const&... args) {
    auto const sql = std::string("SELECT d.number, debtor, creditor, amount, since"
                                 " FROM debts d JOIN accounts a ON a.number = debtor WHERE amount > 0 AND ") +
                     condition;
    std::vector<Debt> debts;
    database_->for_each(
        sql.c_str(),
        [&](store::Row const& row) {
            auto& debt = debts.emplace_back();
            row.read(debt.number, debt.debtor, debt.creditor, debt.amount, debt.since);
        },
        args...);
    return debts;
}

std::optional<Debt> BankStore::oldest_debt(AccountNumber debtor) {
    auto const found = find_debts("debtor = ? ORDER BY d.number LIMIT 1", debtor);
    return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<Debt> BankStore::payable_debts(Instant now, AccountNumber account, std::size_t limit) {
    std::vector<Debt> debts;
    for (std::string const side : {"debtor", "creditor"}) {
        auto const condition =
            side + " = ? AND balance > 0 AND (balance > held OR held_until <= ?) ORDER BY d.number LIMIT ?";
        std::ranges::copy(find_debts(condition.c_str(), account, now, limit - debts.size()), std::back_inserter(debts));
    }
    return debts;
}

void BankStore::reduce_debt(Debt const& debt, Credits paid) {
    database_->execute("UPDATE debts SET amount = amount - ? WHERE number = ?", paid, debt.number);
}

Credits BankStore::debt_of(AccountNumber debtor) {
    return *database_->find<Credits>(
        "SELECT CAST(COALESCE(SUM(amount), 0) AS BIGINT) FROM debts WHERE debtor = ? AND amount > 0", debtor);
}

} // namespace quid::bank
