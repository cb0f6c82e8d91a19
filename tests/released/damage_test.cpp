// Damage to the files of a released community is named, and the way out that the message gives works.
#include "released_village.hpp"

#include "quid/base/text.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/postgres/postgres.hpp"
#include "quid/tests/support/catch.hpp"

#include <SQLiteCpp/Database.h>

#include <fstream>

namespace quid::test {
namespace {

using Catch::Matchers::Contains;
using File = std::filesystem::path;

constexpr std::int64_t page_bytes = 4096;

/// This also moves the store's log into its file.
std::string ask_store(File const& store, std::string const& sql) {
    return SQLite::Database(store, SQLite::OPEN_READWRITE, static_cast<int>(patience.count()))
        .execAndGet(sql)
        .getString();
}

void spoil_bytes(File const& file, std::int64_t start, std::int64_t count) {
    std::fstream(file).seekp(start) << std::string(count, '\xa5');
}

std::int64_t start_of(File const& store, std::string const& table_or_index) {
    return (std::stol(ask_store(store, "SELECT rootpage FROM sqlite_schema WHERE name = '" + table_or_index + "'")) -
            1) *
           page_bytes;
}

void spoil_table(File const& store, std::string const& table_or_index) {
    spoil_bytes(store, start_of(store, table_or_index), page_bytes);
}

std::map<std::string, void (*)(File const&)> const mishaps{
    {"deleted", [](File const& store) { remove(store); }},
    {"emptied", [](File const& store) { resize_file(store, 0); }},
    {"deleted with its log",
     [](File const& store) {
         ask_store(store, "PRAGMA user_version");
         remove(store);
     }},
    {"cut to a byte",
     [](File const& store) {
         ask_store(store, "PRAGMA user_version");
         resize_file(store, 1);
     }},
    {"cut in half",
     [](File const& store) {
         ask_store(store, "PRAGMA user_version");
         resize_file(store, file_size(store) / 2);
     }},
    {"overwritten",
     [](File const& store) {
         ask_store(store, "PRAGMA user_version");
         spoil_bytes(store, 0, 3 * page_bytes);
     }},
};

void require_named(Outcome const& outcome, File const& file, std::string const& way_out) {
    INFO(outcome.err);
    REQUIRE(outcome.status == 1);
    REQUIRE_THAT(split(trim(outcome.err), '\n').back(), Contains(file.string() + " is ") && Contains(way_out));
}

struct Mishap {
    /// The daemon refuses twice, so its first try has replaced nothing. Returns what `quid repair` says.
    std::string refuse_and_repair(std::string const& file) {
        for (int start = 0; start < 2; ++start) {
            require_named(run(bob.command_line()), bob.dir() / file, "quid repair");
        }
        auto said = bob.quid({"repair"});
        village.start("bob");
        return said;
    }

    void require_all_kept_but(std::string const& lost) {
        auto kept = released;
        kept.erase(lost);
        require_kept(kept, village.describe("bob"));
    }

    ReleasedVillage village{"0.1.0"};
    Daemon& bob = village.member("bob");
    Json const& released = village.facts.at("members").at("bob");
};

} // namespace

TEST_CASE_METHOD(Mishap, "Each store of a daemon is named when it is lost, and the others stay whole") {
    std::string const file = GENERATE("wallet.db", "trades.db", "torrents.db");
    auto const& mishap = GENERATE(from_range(mishaps.begin(), mishaps.end()));
    INFO(file << " is " << mishap.first);
    mishap.second(bob.dir() / file);
    refuse_and_repair(file);
    require_kept(released.at("settings"), bob.quid_json({"settings"}));
    if (file == "wallet.db") {
        REQUIRE(bob.call("wallet-get").at("member") == false);
    } else {
        require_all_kept_but("torrents");
    }
    if (file != "torrents.db") {
        REQUIRE(bob.torrent_count() == released.at("torrents").size());
    }
}

TEST_CASE_METHOD(Mishap, "A folder whose stores are all gone is not taken for a new one") {
    for (auto const* const file : {"wallet.db", "trades.db", "torrents.db"}) {
        mishaps.at("deleted with its log")(bob.dir() / file);
    }
    refuse_and_repair("wallet.db");
}

TEST_CASE_METHOD(Mishap, "Damage that spares every row costs nothing") {
    spoil_table(bob.dir() / "wallet.db", "coins_by_state");
    spoil_table(bob.dir() / "trades.db", "acquisitions_by_torrent");
    spoil_table(bob.dir() / "torrents.db", "torrents_by_rank");
    auto const damaged = read_text(bob.dir() / "wallet.db");
    CHECK_THAT(refuse_and_repair("wallet.db"), Contains("nothing was lost") && !Contains("quid restore"));
    require_kept(released, village.describe("bob"));
    CHECK((read_text(bob.dir() / "damaged/1/wallet.db") == damaged));
}

TEST_CASE_METHOD(Mishap, "A damaged wallet gives up its phrase, which brings the credit back") {
    if (GENERATE(true, false)) {
        spoil_table(bob.dir() / "wallet.db", "purses");
    } else {
        ask_store(bob.dir() / "wallet.db", "UPDATE wallet SET books = x'01a5' RETURNING 1");
    }
    auto const& recovery = released.at("phrase");
    CHECK_THAT(refuse_and_repair("wallet.db"), Contains(recovery.at("phrase")) && Contains(recovery.at("link")));
    REQUIRE(bob.call("wallet-get").at("member") == false);

    village.start_bank();
    bob.quid({"restore", recovery.at("link"), "--phrase-file",
              write_text(bob / "phrase", recovery.at("phrase").get<std::string>())});
    // The bank has not yet seen the coins of "unreceived" and "undeposited".
    auto const total = released.at("wallet").at("total").get<int>() + 12 + 1;
    wait_until("the coins are back", [&] { return bob.quid_json({"wallet"}).at("total") == total; });
    REQUIRE(bob.torrent_count() == released.at("torrents").size());
}

TEST_CASE_METHOD(Mishap, "Open trades outlive damage to the rest of their store") {
    spoil_table(bob.dir() / "trades.db", "tallies");
    CHECK_THAT(refuse_and_repair("trades.db"), Contains("from zero") && !Contains("under way"));
    require_all_kept_but("torrents");
    // Only the stored contract has the key to this one.
    bob.await(released.at("torrents").at("unspent").at("id"), "percentDone", 1);
}

TEST_CASE_METHOD(Mishap, "One unreadable torrent costs no other, and can be added again") {
    auto const& lost = released.at("torrents").at("settled");
    ask_store(bob.dir() / "torrents.db",
              "UPDATE torrents SET record = x'01a5' WHERE id = " + lost.at("id").dump() + " RETURNING 1");
    auto const file = bob.dir() / "torrents" / (lost.at("hashString").get<std::string>() + ".torrent");
    auto const said = refuse_and_repair("torrents.db");
    CHECK_THAT(said, Contains(file));
    CHECK(said.find(".torrent\n") == said.rfind(".torrent\n"));
    require_all_kept_but("torrents");
    require_kept(released.at("torrents").at("Älbum"), village.describe("bob").at("torrents").at("Älbum"));
    REQUIRE(bob.torrent_count() == released.at("torrents").size() - 1);

    bob.quid({"add", file, "--save", bob.downloads(), "--wait"});
    REQUIRE(village.describe("bob").at("torrents").at("settled").at("spent") == lost.at("spent"));
}

TEST_CASE_METHOD(Mishap, "A lost .torrent file is named, and adding it again keeps the torrent's choices") {
    auto const& album = released.at("torrents").at("Älbum");
    auto const file = bob.dir() / "torrents" / (album.at("hashString").get<std::string>() + ".torrent");
    copy(file, bob / "album.torrent");
    mishaps.at(GENERATE("deleted", "emptied"))(file);
    village.start("bob");
    CHECK_THAT(bob.process().err(), Contains(file.string() + " is damaged or missing"));
    bob.quid({"add", bob / "album.torrent"});
    require_kept(released, village.describe("bob"));
}

TEST_CASE_METHOD(Mishap, "Lost settings are not replaced by the defaults unasked") {
    mishaps.at(GENERATE("deleted", "emptied"))(bob.dir() / "settings.toml");
    CHECK_THAT(refuse_and_repair("settings.toml"), Contains("has the defaults"));
    require_all_kept_but("settings");

    remove(bob.dir() / "settings.toml");
    require_named(bob.try_quid({"settings", "daily-cap", "5"}), bob.dir() / "settings.toml", "quid repair");
}

TEST_CASE_METHOD(Mishap, "Repair changes nothing that is sound, in use or too new") {
    auto const store = bob.dir() / "wallet.db";
    village.start("bob");
    CHECK_THAT(bob.try_quid({"repair"}).err, Contains("quid shutdown"));
    bob.stop();
    auto const before = contents_of(bob.dir());
    CHECK_THAT(bob.quid({"repair"}), Contains("wallet.db is sound"));
    CHECK(contents_of(bob.dir()) == before);

    SQLite::Database(store, SQLite::OPEN_READWRITE).exec("PRAGMA user_version = 1000");
    auto const newer = contents_of(store);
    CHECK_THAT(bob.try_quid({"repair"}).err, Contains("newer Quid"));
    CHECK_THAT(run(bob.command_line()).err, Contains("newer Quid"));
    CHECK(contents_of(store) == newer);
    CHECK_THAT(village.member("nobody").try_quid({"repair"}).err, Contains("no daemon has run"));
}

TEST_CASE_METHOD(Mishap, "Damage under a running daemon is named") {
    auto const store = bob.dir() / "wallet.db";
    village.start("bob");
    ask_store(store, "UPDATE history SET memo = x'01a5' RETURNING 1");
    require_named(bob.try_quid({"history"}), store, "quid repair");
}

TEST_CASE("A first start that is killed at any write leaves a folder that starts") {
    for (int write = 1;; write += 3) {
        INFO("killed at write " << write);
        Daemon daemon(Daemon::Start::later);
        auto const plan = write_text(daemon / "fault", fmt::format("kill {}", write));
        CommandLine command{"env", "LD_PRELOAD=" QUID_FAULTS, "ASAN_OPTIONS=verify_asan_link_order=0",
                            "QUID_FAULT=" + plan.string()};
        std::ranges::copy(daemon.command_line(), std::back_inserter(command));
        Process first(command);
        REQUIRE(eventually([&] { return !first.running() || daemon.try_call("port-test"); }));
        if (first.running()) {
            REQUIRE(write > 30);
            return;
        }
        daemon.start();
    }
}

TEST_CASE("A bank names a lost file, and needs only that one from a backup") {
    ReleasedVillage village("0.1.0");
    TempFolder const shelf;
    village.bank({"backup", "-o", shelf / "backup"});
    for (std::string const name : {"bank.db", "arbiter.db"}) {
        auto const store = village.bank_dir() / name;
        for (auto const& [what, mishap] : mishaps) {
            INFO(name << " is " << what);
            mishap(store);
            require_named(village.try_to_serve(), store, "only this file from a backup");
            for (auto const* const suffix : {"", "-wal", "-shm"}) {
                std::filesystem::remove(store.string() + suffix);
            }
            copy(shelf / "backup" / name, store);
        }
    }
    auto const keys = village.bank_dir() / "server.keys";
    auto const sound = read_text(keys);
    auto const with_change_at = [&](std::size_t place) {
        auto changed = sound;
        changed.at(place) = changed.at(place) == 'A' ? 'B' : 'A';
        return changed;
    };
    // The last two have a wrong byte in the TLS key's secret half, and in the arbiter's.
    for (auto const& damaged : {std::string(), sound.substr(0, 100), with_change_at(sound.find("KEY-----\n") + 60),
                                with_change_at(sound.size() - 1)}) {
        write_text(keys, damaged);
        require_named(village.try_to_serve(), keys, "only this file from a backup");
    }
    remove(keys);
    require_named(village.try_to_serve(), keys, "only this file from a backup");
    copy(shelf / "backup/server.keys", keys);
    village.start_bank();
    require_kept(village.facts.at("bank"), village.describe_bank());
}

TEST_CASE("A backup rescues a bank whose damage spared every row") {
    ReleasedVillage village("0.1.0");
    auto const store = village.bank_dir() / "bank.db";
    spoil_table(store, "sqlite_autoindex_accounts_2");
    require_named(village.try_to_serve(), store, "make a new backup first");
    TempFolder const shelf;
    village.bank({"backup", "-o", shelf / "backup"});
    copy(shelf / "backup/bank.db", store, std::filesystem::copy_options::overwrite_existing);
    village.start_bank();
    require_kept(village.facts.at("bank"), village.describe_bank());
}

TEST_CASE("A bank on PostgreSQL names what it has lost") {
    Postgres postgres;
    ReleasedVillage village("0.1.0");
    auto const url = postgres.new_database().text;
    village.use_database(url);
    output_of({"psql", "--no-psqlrc", "--command", "DROP TABLE quid_bank.parameters", url});
    require_named(village.try_to_serve(), "the bank store in PostgreSQL", "from a backup");
    output_of({"psql", "--no-psqlrc", "--command", "DROP SCHEMA quid_bank CASCADE", url});
    require_named(village.try_to_serve(), "the bank store in PostgreSQL", "from a backup");
    remove(village.bank_dir() / "database.url");
    require_named(village.try_to_serve(), village.bank_dir() / "bank.db", "database.url");
}

} // namespace quid::test
