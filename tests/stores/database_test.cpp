#include "quid/tests/market/market.hpp"
#include "quid/tests/postgres/backends.hpp"

#include <thread>

namespace quid::test {
namespace {

using store::Database;

constexpr auto item_migrations = std::to_array<store::Migration>(
    {"CREATE TABLE items (number BIGINT PRIMARY KEY, name TEXT, data BLOB) WITHOUT ROWID",
     "ALTER TABLE items ADD COLUMN rank BIGINT DEFAULT 7"});
constexpr store::Schema old_items{"items", 1, std::span(item_migrations).first(1)};
constexpr store::Schema new_items{"items", 1, item_migrations};

void add_item(Database& database, std::int64_t number) {
    database.execute("INSERT INTO items (number) VALUES (?)", number);
}

std::vector<int> item_numbers(Database& database) {
    return database.list<int>("SELECT number FROM items ORDER BY number");
}

Result<> rank_items(Database& database) {
    for (auto const number : item_numbers(database)) {
        database.execute("UPDATE items SET rank = rank * ? WHERE number = ?", number, number);
    }
    return {};
}

} // namespace

TEST_CASE("a store upgrades with its rows, and is never begun anew or opened by an older Quid") {
    TempFolder const folder;
    auto const place = place_in(each_backend(), folder / "db");
    require_refused(Database::open(place, old_items, store::IfMissing::refuse), "is missing");
    add_item(*must(Database::open(place, old_items)), 1);
    CHECK(must(Database::open(place, new_items, store::IfMissing::refuse))->find<int>("SELECT rank FROM items") == 7);
    auto const too_new = Database::open(place, old_items);
    require_refused(too_new, "newer Quid");
    CHECK(too_new.error().kind == ErrorKind::incompatible);
}

TEST_CASE("a migration can be code, and one that fails leaves the store as it was") {
    TempFolder const folder;
    auto const place = place_in(each_backend(), folder / "db");
    add_item(*must(Database::open(place, old_items)), 21);
    auto const open_with = [&](store::Migration const& last) {
        auto const steps =
            std::to_array<store::Migration>({item_migrations[0], {item_migrations[1].script, rank_items}, last});
        return Database::open(place, {"items", 1, steps}).map([](auto const&) {});
    };

    require_refused(open_with(+[](Database& database) -> Result<> {
                        add_item(database, 22);
                        return fail("no room");
                    }),
                    "format 3, and is unchanged: no room");
    require_refused(open_with(+[](Database&) -> Result<> { throw std::logic_error("a bug"); }), "a bug");
    require_refused(open_with("ALTER TABLE items DROP COLUMN absent"), "absent");
    CHECK(item_numbers(*must(Database::open(place, old_items))) == std::vector{21});

    // Either script would fail if it had run before.
    for (int opening = 0; opening < 2; ++opening) {
        must(open_with("CREATE TABLE ranks AS SELECT rank FROM items"));
    }
    auto const steps = std::to_array<store::Migration>({"", "", ""});
    CHECK(must(Database::open(place, {"items", 1, steps}))->list<int>("SELECT rank FROM ranks") == std::vector{7 * 21});
}

TEST_CASE("a failure names its store, and is worth another try only if it may pass") {
    TempFolder const folder;
    auto const backend = each_backend();
    auto const database = must(Database::open(place_in(backend, folder / "db"), old_items));
    auto const failure_of = [&](auto const& work) {
        try {
            work();
        } catch (Failure const& failure) {
            CHECK_THAT(failure.what(),
                       Catch::Matchers::StartsWith(backend ? "the items store" : (folder / "db").string()));
            return error_of(failure);
        }
        throw std::logic_error("it worked");
    };
    database->execute("INSERT INTO items VALUES (1, 'one', ?)", Bytes{1, 2});
    CHECK(failure_of([&] { add_item(*database, 1); }).kind == ErrorKind::ours);
    CHECK(failure_of([&] { database->execute("NONSENSE"); }).kind == ErrorKind::ours);
    auto const damage = failure_of([&] { std::ignore = database->find<Memo>("SELECT data FROM items"); });
    CHECK(damage.kind == ErrorKind::ours);
    CHECK_THAT(damage.message, Catch::Matchers::Contains("is damaged") && Catch::Matchers::Contains("from a backup"));

    database->execute(backend ? "SET default_transaction_read_only = on" : "PRAGMA max_page_count = 1");
    CHECK(failure_of([&] { database->execute("UPDATE items SET data = ?", Bytes(100'000)); }).is_transient());
}

TEST_CASE("text stays text, and bytes, large numbers and NULL come back as they went in") {
    TempFolder const folder;
    auto const database = must(Database::open(place_in(each_backend(), folder / "db"), old_items));
    std::string const name = "Ж'); DROP TABLE items; -- ? $1 \\";
    Bytes const data{0, '\\', '\'', 255, 0};
    CHECK(database->execute("INSERT INTO items VALUES (?, ?, ?), (?, ?, ?), (?, ?, ?)", INT64_MIN, name, data,
                            INT64_MAX, "", Bytes{}, 0, std::optional<std::string>(), std::optional<Bytes>()) == 3);
    CHECK(database->find<Bytes>("SELECT data FROM items WHERE name = ?", name) == data);
    CHECK(database->find<std::string>("SELECT name FROM items WHERE data = ?", data) == name);
    CHECK(database->find<std::int64_t>("SELECT number FROM items WHERE name = ? AND data = ?", "", Bytes{}) ==
          INT64_MAX);
    CHECK(database->find<std::int64_t>("SELECT MIN(number) FROM items") == INT64_MIN);
    CHECK_FALSE(database->find<Bytes>("SELECT data FROM items WHERE number = 0"));
}

TEST_CASE("a refusal, an exception or a failed statement undoes its own transaction only") {
    TempFolder const folder;
    auto const database = must(Database::open(place_in(each_backend(), folder / "db"), old_items));
    database->transact([&] {
        add_item(*database, 1);
        CHECK_FALSE(database->transact([&]() -> Result<> {
            add_item(*database, 2);
            return fail("no");
        }));
        CHECK_THROWS(database->transact([&] { add_item(*database, 1); }));
        add_item(*database, 3);
    });
    CHECK_THROWS(database->transact([&] {
        add_item(*database, 4);
        throw std::runtime_error("no");
    }));
    CHECK(item_numbers(*database) == std::vector{1, 3});
}

TEST_CASE("writers on several connections run one after another, and a reader sees one moment") {
    TempFolder const folder;
    auto const place = place_in(each_backend(), folder / "db");
    auto const reader = must(Database::open(place, old_items));
    auto const count_on = [&] {
        auto const database = or_throw(Database::open(place, old_items));
        for (int i = 0; i < 40; ++i) {
            database->transact([&] { add_item(*database, *database->find<int>("SELECT COUNT(*) FROM items")); });
        }
    };
    reader->transact(
        [&] {
            CHECK(item_numbers(*reader).empty());
            std::array writers{std::jthread(count_on), std::jthread(count_on), std::jthread(count_on)};
            std::ranges::for_each(writers, &std::jthread::join);
            CHECK(item_numbers(*reader).empty());
        },
        store::Access::read);
    CHECK(item_numbers(*reader).size() == 120);
}

TEST_CASE("a store is copied whole between any two kinds, and never over another") {
    TempFolder const folder;
    auto const source = must(Database::open(place_in(each_backend(), folder / "from"), new_items));
    bool const to_postgres = GENERATE(false, true);
    auto const target = must(Database::open(
        place_in(to_postgres ? std::optional(shared_postgres().new_database()) : std::nullopt, folder / "to"),
        new_items));
    source->transact([&] {
        for (int i = 0; i < 1100; ++i) {
            source->execute("INSERT INTO items VALUES (?, ?, ?, ?)", i, std::to_string(i), Bytes(i % 3, 0),
                            i % 2 == 0 ? std::optional(i) : std::nullopt);
        }
    });
    must(source->copy_to(*target));
    auto const contents = [](Database& database) {
        std::vector<Digest> rows;
        database.for_each("SELECT * FROM items ORDER BY number", [&](store::Row const& row) {
            rows.push_back(hash_of("row", row.get<int>(0), row.get<std::string>(1), row.get<std::optional<Bytes>>(2),
                                   row.get<std::optional<int>>(3)));
        });
        return rows;
    };
    CHECK(contents(*target) == contents(*source));
    CHECK(target->find<int>("SELECT number FROM items WHERE name = ?", "1099") == 1099);
    require_refused(source->copy_to(*target), "already holds");
}

TEST_CASE("a lost connection fails its transaction whole, and the next call connects again") {
    auto& postgres = shared_postgres();
    auto const database = must(Database::open(postgres.new_database(), old_items));
    add_item(*database, 1);
    CHECK_THROWS(database->transact([&] {
        add_item(*database, 2);
        postgres.crash();
        postgres.start();
        CHECK_THROWS(add_item(*database, 3));
        CHECK_THROWS(add_item(*database, 4));
    }));
    add_item(*database, 5);
    CHECK(item_numbers(*database) == std::vector{1, 5});
}

TEST_CASE("a database's URL is taken as users save it, and no message shows its password") {
    using store::PostgresUrl;
    CHECK(must(PostgresUrl::parse("\xEF\xBB\xBF PostgreSQL://me:Pw@host/db \r\n")).text ==
          "postgresql://me:Pw@host/db");
    for (auto const* const wrong : {"", "mysql://me:hunter2@host/db", "postgresql://me:hunter2%zz@host/db",
                                    "postgresql://me:hunter2@host/db\npostgresql://other", "host=x password=hunter2"}) {
        auto const parsed = PostgresUrl::parse(wrong);
        require_refused(parsed, "must be one line like");
        CHECK_THAT(parsed.error().message, !Catch::Matchers::Contains("hunter2"));
    }
    auto const unreachable =
        Database::open(PostgresUrl{fmt::format("postgresql://me:hunter2@127.0.0.1:{}/db", free_port())}, old_items);
    require_refused(unreachable, "refused");
    CHECK(unreachable.error().is_transient());
    CHECK(unreachable.error().message.find_first_of('\n') == std::string::npos);
    CHECK_THAT(unreachable.error().message, !Catch::Matchers::Contains("hunter2"));
}

} // namespace quid::test
