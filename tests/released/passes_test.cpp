// What a community from before passes gets, once it is upgraded.
#include "released_village.hpp"

#include "quid/cashlib/bank/store.hpp"
#include "quid/tests/postgres/postgres.hpp"
#include "quid/tests/support/catch.hpp"

#include <SQLiteCpp/Database.h>

namespace quid::test {

TEST_CASE("Members of 0.1.0 get passes under their bank's old key, unless they are revoked") {
    ReleasedVillage village("0.1.0");
    std::optional<Postgres> postgres;
    if (GENERATE(false, true)) {
        village.use_database(postgres.emplace().new_database().text);
    }
    village.start_bank();
    village.start("alice");
    village.start("mallory");
    auto const has_three_passes = [&](std::string const& name) {
        SQLite::Database const wallet(village.member(name).dir() / "wallet.db", SQLite::OPEN_READONLY, 10'000);
        return SQLite::Statement(wallet, "SELECT 1 FROM passes LIMIT 1 OFFSET 2").executeStep();
    };
    wait_until("Alice has passes for the days ahead", [&] { return has_three_passes("alice"); });
    wait_until("Mallory is told", [&] {
        return village.member("mallory").quid({"wallet"}).find("gives no more passes") != std::string::npos;
    });
    REQUIRE_FALSE(has_three_passes("mallory"));
}

TEST_CASE("A debt of 0.1.0 counts from the bank's last deposit, unless an account owes it to itself") {
    TempFolder const folder;
    std::optional<Postgres> postgres;
    store::Place const place =
        GENERATE(false, true) ? store::Place(postgres.emplace().new_database()) : store::Place(folder / "bank.db");
    auto released = bank::schema;
    released.migrations = released.migrations.first(2);
    Instant const last_deposit(std::chrono::days(20'000));
    {
        auto const old = must(store::Database::open(place, released));
        Digest const any;
        old->execute("INSERT INTO bank_keys (id, secret, proof) VALUES (?, ?, ?)", any, any, any);
        old->execute("INSERT INTO accounts (number, account_key, request_key, opened) VALUES (1, ?, ?, 0)", any, any);
        old->execute("INSERT INTO serials VALUES (?, ?, 8)", any, any);
        old->execute("INSERT INTO presentations VALUES (?, ?, 1, ?, 0, 3, 0, ?)", any, any, last_deposit, any);
        old->execute("INSERT INTO accounts (number, account_key, request_key, opened) VALUES (2, ?, ?, 0)", Digest{{1}},
                     any);
        old->execute("INSERT INTO debts VALUES (1, 1, 1, 5)");
        old->execute("INSERT INTO debts VALUES (2, 1, 2, 8)");
    }
    auto const debt = must(bank::BankStore::open(place))->oldest_debt(bank::AccountNumber{1}).value();
    REQUIRE(debt.amount == Credits{8});
    REQUIRE(debt.since == last_deposit);
}

} // namespace quid::test
