// What a server does by itself: its backups and its new keys.
#include "quid/daemon/http/client.hpp"
#include "quid/daemon/services/backups.hpp"
#include "quid/tests/cash_fixtures/bank_key.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

#include <set>

namespace quid::test {
namespace {

using namespace std::chrono_literals;
using Catch::Matchers::Contains;
using Entries = std::set<std::string>;

Entries entries_in(std::filesystem::path const& folder) {
    Entries names;
    std::error_code missing;
    for (auto const& entry : std::filesystem::directory_iterator(folder, missing)) {
        names.insert(entry.path().filename());
    }
    return names;
}

services::OpenStores open_bank_in(std::filesystem::path const& folder) {
    return must(must(services::ServerFolder::open(folder, services::ServerRole::bank)).open_stores());
}

struct BackedUpBank {
    /// As a process that has just started.
    void tick_anew(Duration time) { services::Backups(stores, plan).tick(start + time); }

    static constexpr Instant start = std::chrono::sys_days(std::chrono::year(2030) / 1 / 1);
    LocalCommunity bank;
    TempFolder scratch;
    services::BackupPlan plan{scratch / "backups", 1h, 2};
    services::Stores stores{must(services::ServerFolder::open(bank.dir(), services::ServerRole::bank)),
                            open_bank_in(bank.dir())};
};

} // namespace

TEST_CASE_METHOD(BackedUpBank, "Backups keep to their interval and their number, with or without restarts") {
    services::Backups lasting(stores, plan);
    bool const restarts = GENERATE(false, true);
    auto const after = [&](Duration time) {
        restarts ? tick_anew(time) : lasting.tick(start + time);
        return entries_in(plan.folder);
    };
    REQUIRE(after(0h) == Entries{"bank-2030-01-01-000000"});
    REQUIRE(after(59min) == Entries{"bank-2030-01-01-000000"});
    REQUIRE(after(1h) == Entries{"bank-2030-01-01-000000", "bank-2030-01-01-010000"});
    REQUIRE(after(9h) == Entries{"bank-2030-01-01-010000", "bank-2030-01-01-090000"});

    bank.quid({"bank", "amend", "--claim-window", "2h"});
    REQUIRE(after(9h) == Entries{"bank-2030-01-01-010000", "bank-2030-01-01-090000"});
    REQUIRE(after(9h + 1s) == Entries{"bank-2030-01-01-090000", "bank-2030-01-01-090001"});
    REQUIRE(open_bank_in(plan.folder / "bank-2030-01-01-090001").bank->parameters().windows.claim == 2h);

    // The clock is set back, and the newest must not be taken for the oldest.
    REQUIRE(after(-48h) == Entries{"bank-2029-12-30-000000", "bank-2030-01-01-090001"});
    REQUIRE(after(-47h) == Entries{"bank-2029-12-30-000000", "bank-2029-12-30-010000"});
}

TEST_CASE_METHOD(BackedUpBank, "The schedule deletes only its own backups, and only while they are as it made them") {
    plan.kept = 1;
    auto const first = plan.folder / "bank-2030-01-01-000000";
    auto precious = first;
    tick_anew(0h);
    SECTION("renamed") {
        rename(first, precious = plan.folder / "before-the-move");
    }
    SECTION("added to") {
        write_text(first / "notes.txt", "keep this");
    }
    SECTION("served") {
        Process served(
            {quid_program(), "bank", "serve", "--dir", first, "--listen", fmt::format("127.0.0.1:{}", free_port())});
        REQUIRE(eventually([&] { return served.err().find("listens on") != std::string::npos; }));
    }
    SECTION("made by hand") {
        bank.quid({"bank", "backup", "-o", precious = plan.folder / "bank-2020-01-01-000000"});
    }
    SECTION("of another bank") {
        BackedUpBank other;
        other.plan.folder = plan.folder;
        other.tick_anew(1min);
        precious = plan.folder / "bank-2030-01-01-000100";
    }
    tick_anew(1h);
    tick_anew(2h);
    REQUIRE(entries_in(plan.folder) == Entries{precious.filename(), "bank-2030-01-01-020000"});
    REQUIRE(open_bank_in(precious).bank);
}

TEST_CASE_METHOD(BackedUpBank, "A backup that fails leaves nothing, costs no older one, and is tried again") {
    plan.kept = 1;
    bank.stop();
    services::Backups backups(stores, plan);
    backups.tick(start);
    // The bank's store is copied first.
    rename(bank.dir() / "arbiter.db", scratch / "away");
    backups.tick(start + 1h);
    backups.tick(start + 1h + 1s);
    REQUIRE(entries_in(plan.folder) == Entries{"bank-2030-01-01-000000"});
    REQUIRE_THAT(backups.metrics(), Contains("\nquid_backup_failures_total 1\n") &&
                                        Contains("\nquid_backup_timestamp_seconds 1893456000\n"));

    rename(scratch / "away", bank.dir() / "arbiter.db");
    backups.tick(start + 1h + 5min);
    REQUIRE(entries_in(plan.folder) == Entries{"bank-2030-01-01-010500"});
}

TEST_CASE_METHOD(BackedUpBank, "What a crash left of a backup is cleared away") {
    tick_anew(0h);
    auto const first = plan.folder / "bank-2030-01-01-000000";
    auto const draft = plan.folder / (".unfinished-" + read_text(first / "scheduled-backup").substr(0, 16));
    rename(first, draft);
    tick_anew(1s);
    REQUIRE(entries_in(plan.folder) == Entries{"bank-2030-01-01-000001"});
}

TEST_CASE("Bank and arbiter back themselves up, and tell of failures") {
    SeparateArbiter arbiter;
    LocalCommunity bank({.arbiter = &arbiter});
    TempFolder const scratch;
    auto const folder = scratch / "backups";
    CHECK(bank.try_quid({"bank", "serve", "--backup-every", "1h"}).status == 2);
    CHECK(bank.try_quid({"bank", "serve", "--backup-dir", folder, "--backup-keep", "0"}).status == 2);
    CHECK(bank.try_quid({"bank", "serve", "--backup-dir", folder, "--backup-every", "0s"}).status == 2);

    for (auto* const server : std::array<OperatorServer*, 2>{&bank, &arbiter}) {
        server->stop();
        server->start({"--backup-dir", folder});
        REQUIRE(eventually([&] { return server->process().err().find("Made the backup") != std::string::npos; }));
    }
    auto const made = entries_in(folder);
    REQUIRE(made.size() == 2);
    must(must(services::ServerFolder::open(folder / *made.begin(), services::ServerRole::arbiter)).open_stores());
    output_of({quid_program(), "bank", "audit", "--dir", folder / *made.rbegin()});

    auto const address = fmt::format("127.0.0.1:{}", free_port());
    bank.stop();
    bank.start({"--backup-dir", write_text(scratch / "a file", ""), "--metrics", address});
    REQUIRE(eventually([&] { return bank.process().err().find("failed, and will be") != std::string::npos; }));
    CHECK_THAT(must(http::Client().get(must(http::Url::parse("http://" + address + "/metrics")))).body,
               Contains("\nquid_backup_failures_total 1\n"));
}

TEST_CASE("A bank that has just started keeps a key that is overdue") {
    LocalCommunity bank;
    bank.stop();
    auto const parameters = open_bank_in(bank.dir()).bank->parameters();
    remove(bank.dir() / "bank.db");
    bank::Settings settings{parameters.bank, parameters.arbiter};
    settings.schedule.key_lifetime = 400s;
    must(bank::Bank::create(wall_clock() - 1h, bank.dir() / "bank.db", settings, test_bank_key()));
    auto const started = std::chrono::steady_clock::now();
    bank.start();
    REQUIRE(eventually([&] { return bank.process().err().find("Making a new key") != std::string::npos; }));
    REQUIRE(std::chrono::steady_clock::now() - started >= 4s);
}

} // namespace quid::test
