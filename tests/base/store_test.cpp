#include "quid/base/files.hpp"
#include "quid/base/hash.hpp"
#include "quid/store/database.hpp"
#include "quid/store/salvage.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/temp_folder.hpp"

#include <fstream>

namespace quid::test {
namespace {

using std::filesystem::perms;
using store::Database;

constexpr auto note_migrations =
    std::to_array<store::Migration>({"CREATE TABLE notes (value)", "ALTER TABLE notes ADD COLUMN rank DEFAULT 7"});
constexpr store::Schema old_notes{"notes", 1, std::span(note_migrations).first(1)};
constexpr store::Schema new_notes{"notes", 1, note_migrations};

TEST_CASE("a store is private, upgrades with its rows, and refuses what it cannot read") {
    TempFolder const folder;
    must(Database::open(folder / "db", old_notes))->execute("INSERT INTO notes VALUES (?)", "it's");
    auto const upgraded = must(Database::open(folder / "db", new_notes));
    CHECK(upgraded->find<int>("SELECT rank FROM notes WHERE value = ?", "it's") == 7);
    for (auto const& entry : std::filesystem::directory_iterator(folder.path())) {
        CHECK(entry.status().permissions() == (perms::owner_read | perms::owner_write));
    }
    require_refused(Database::open(folder / "db", old_notes), "newer Quid");
    require_refused(Database::open(folder / "db", {"bank", 2, note_migrations}), "not a bank store");
    must(write_file(folder / "junk", Bytes(4096, 'x'), Readers::owner));
    require_refused(Database::open(folder / "junk", new_notes), "not a database");
}

constexpr std::size_t page_size = 4096;

/// Each note fills a page.
void write_notes(std::filesystem::path const& file, int count) {
    auto const database = must(Database::open(file, old_notes));
    database->transact([&] {
        for (int note = 0; note < count; ++note) {
            database->execute("INSERT INTO notes VALUES (?)", Bytes(4000, 'n'));
        }
    });
}

void spoil_page(std::filesystem::path const& file, std::size_t page) {
    std::fstream(file).seekp(static_cast<std::streamoff>(page * page_size)) << std::string(page_size, '\xa5');
}

TEST_CASE("an emptied store is not begun anew over its log") {
    TempFolder const folder;
    auto const database = must(Database::open(folder / "db", old_notes));
    copy(folder / "db-wal", folder / "copy-wal");
    require_refused(Database::open(folder / "copy", old_notes), "copy is missing");
    must(write_file(folder / "copy", {}, Readers::owner));
    require_refused(Database::open(folder / "copy", old_notes), "copy is empty");
    CHECK(file_size(folder / "copy-wal") == file_size(folder / "db-wal"));
}

TEST_CASE("damage is found on opening a small store, and on reading a large one") {
    TempFolder const folder;
    write_notes(folder / "small", 100);
    spoil_page(folder / "small", 50);
    require_refused(Database::open(folder / "small", old_notes), "small is damaged");

    write_notes(folder / "large", 9000);
    spoil_page(folder / "large", 50);
    CHECK_THROWS_WITH(must(Database::open(folder / "large", old_notes))->list<Bytes>("SELECT value FROM notes"),
                      Catch::Matchers::Contains("large is damaged"));
    require_refused(Database::open(folder / "large", old_notes, store::IfMissing::refuse, store::Checking::thorough),
                    "large is damaged");
}

TEST_CASE("the rows on both sides of a bad page are saved, and upgraded") {
    TempFolder const folder;
    write_notes(folder / "db", 100);
    auto const saved_rows = [&](char const* target, bool is_whole) {
        CHECK(store::salvage(folder / "db", folder / target, new_notes).is_whole() == is_whole);
        return must(Database::open(folder / target, new_notes))->list<int>("SELECT 1 FROM notes WHERE rank = 7").size();
    };
    CHECK(saved_rows("sound", true) == 100);
    spoil_page(folder / "db", 50);
    CHECK(saved_rows("holed", false) == 99);
    // The first two pages hold no note.
    resize_file(folder / "db", 42 * page_size);
    CHECK(saved_rows("cut", false) == 40);
    spoil_page(folder / "db", 0);
    CHECK(saved_rows("headless", false) == 0);
}

TEST_CASE("values come back as they were stored") {
    TempFolder const folder;
    auto const database = must(Database::open(folder / "db", old_notes));
    auto const survives = [&]<class T>(T const& value) {
        return encode(*database->find<T>("SELECT ?", value)) == encode(value);
    };
    CHECK(survives(hash_of("x")));
    CHECK(survives(Bytes{}));
    CHECK(survives(Opaque<struct NoteTag>{{1, 2}}));
    CHECK(survives(Instant(Duration(5))));
    CHECK(survives(std::vector<std::string>{"a", "b"}));
    CHECK_FALSE(database->find<int>("SELECT ?", std::optional<int>()));
}

TEST_CASE("a refusal or an exception undoes its own transaction only") {
    TempFolder const folder;
    auto const database = must(Database::open(folder / "db", old_notes));
    auto const add = [&](int value) { database->execute("INSERT INTO notes VALUES (?)", value); };
    database->transact([&] {
        add(1);
        CHECK_FALSE(database->transact([&]() -> Result<> {
            add(2);
            return fail("no");
        }));
    });
    CHECK_THROWS(database->transact([&] {
        add(3);
        throw std::runtime_error("no");
    }));
    CHECK(database->list<int>("SELECT value FROM notes") == std::vector{1});
}

TEST_CASE("files are read within a limit, and a failed write leaves nothing behind") {
    TempFolder const folder;
    must(write_file(folder / "a", as_bytes("hello"), Readers::everyone));
    CHECK(as_text(must(read_file(folder / "a", 5))) == "hello");
    require_refused(read_file(folder / "a", 4), "larger than the limit");
    require_refused(read_file(folder / "b", 4), "No such file");
    must(make_private_folder(folder / "sub"));
    require_refused(write_file(folder / "sub", as_bytes("x"), Readers::owner), "cannot write");
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 2);
}

} // namespace
} // namespace quid::test
