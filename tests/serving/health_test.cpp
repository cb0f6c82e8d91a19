#include "quid/cashlib/bank/store.hpp"
#include "quid/daemon/services/server_health.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/local_community/raw_client.hpp"
#include "quid/tests/postgres/postgres.hpp"
#include "quid/tests/support/catch.hpp"

#include <sys/resource.h>

namespace quid::test {
namespace {

int health_at(OperatorServer const& server) {
    RawClient client(server.port());
    client.send("GET /health HTTP/1.1\r\n\r\n");
    return client.status();
}

/// While it lives, no file of the process can be written beyond that size.
class FullDisk {
public:
    FullDisk(int process, rlim_t bytes) : process_(process) {
        std::signal(SIGXFSZ, SIG_IGN);
        REQUIRE(prlimit(process_, RLIMIT_FSIZE, nullptr, &before_) == 0);
        rlimit const limit{bytes, before_.rlim_max};
        REQUIRE(prlimit(process_, RLIMIT_FSIZE, &limit, nullptr) == 0);
    }
    FullDisk(FullDisk const&) = delete;
    FullDisk& operator=(FullDisk const&) = delete;
    ~FullDisk() { prlimit(process_, RLIMIT_FSIZE, &before_, nullptr); }

private:
    int process_;
    rlimit before_{};
};

services::Stores stores_beside(OperatorServer const& server) {
    auto const folder = must(services::ServerFolder::open(server.dir(), services::ServerRole::bank));
    return {folder, must(folder.open_stores())};
}

} // namespace

TEST_CASE("A bank without an arbiter is not healthy while it cannot write, and recovers by itself") {
    SeparateArbiter const arbiter;
    LocalCommunity bank({.arbiter = &arbiter});
    REQUIRE(health_at(bank) == 200);
    {
        FullDisk const full(bank.process().id(), 0);
        REQUIRE(eventually([&] { return health_at(bank) == 503; }));
    }
    REQUIRE(eventually([&] { return health_at(bank) == 200; }));
}

TEST_CASE("A PostgreSQL that only reads is not healthy") {
    Postgres postgres;
    auto const url = postgres.new_database();
    LocalCommunity const bank({.database = url});
    auto stores = stores_beside(bank);
    services::StoreHealth health(stores, {});
    auto const database = must(store::Database::open(url, bank::schema));
    auto const name = database->find<std::string>("SELECT CAST(current_database() AS TEXT)").value();
    for (bool const only_reads : {false, true, false}) {
        database->execute(
            fmt::format("ALTER DATABASE {} SET default_transaction_read_only = {}", name, only_reads).c_str());
        REQUIRE(health.check().status == (only_reads ? 503 : 200));
    }
}

TEST_CASE("After a failed request, room for a small write is not enough") {
    LocalCommunity bank;
    bank.stop();
    auto stores = stores_beside(bank);
    services::StoreHealth health(stores, {});
    {
        FullDisk const nearly(0, 512 << 10);
        CHECK(health.check().status == 200);
        health.note_failure();
        CHECK(health.check().status == 503);
        CHECK(health.check().status == 503);
    }
    CHECK(health.check().status == 200);
}

TEST_CASE("Asking about health forces few writes, even among failing requests") {
    LocalCommunity const bank;
    auto stores = stores_beside(bank);
    services::StoreHealth health(stores, std::chrono::hours(1));
    auto const database = must(store::Database::open(bank.dir() / "bank.db", bank::schema));
    // Each trial makes a table and drops it.
    auto const trials = [&] { return database->find<int>("PRAGMA schema_version").value() / 2; };
    auto const before = trials();
    for (int asked = 0; asked < 20; ++asked) {
        REQUIRE(health.check().status == 200);
        health.note_failure();
    }
    REQUIRE(trials() == before + 2);
}

} // namespace quid::test
