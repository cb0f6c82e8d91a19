// Real `bank serve` processes on a real PostgreSQL, under a stream of payments.
#include "quid/daemon/http/client.hpp"
#include "quid/tests/local_community/remote_economy.hpp"
#include "quid/tests/market/market.hpp"
#include "quid/tests/postgres/postgres.hpp"

#include <future>

namespace quid::test {
namespace {

struct Busy : RemoteEconomy {
    explicit Busy(std::optional<store::PostgresUrl> const& database) : RemoteEconomy({.database = database}) {}

    /// Pays and deposits again and again, with `upheaval` on another thread, and some more after it.
    void trade_through(std::function<void()> const& upheaval) {
        std::future<void> done;
        for (int calm_rounds = 0; calm_rounds < 4;) {
            if (auto const made = try_offer(buyer, seller, 3)) {
                must(seller->check_setup(made->setup.encoded, made->id, made->book));
                must(seller->receive(now, made->setup.encoded, made->id, must(buyer->spend(now, made->setup.facts.id)),
                                     made->memo));
                paid += 3;
                coins += std::ssize(must(decode<ecash::Setup>(made->setup.encoded)).coins);
            }
            done = done.valid() ? std::move(done) : std::async(std::launch::async, upheaval);
            seller.settle();
            buyer.settle();
            calm_rounds += done.wait_for(0s) == std::future_status::ready ? 1 : 0;
        }
        done.get();
    }

    void require_nothing_lost_or_doubled() {
        REQUIRE(eventually([&] {
            seller.settle();
            buyer.settle();
            return seller->status().bank_problem.empty() && buyer->status().bank_problem.empty();
        }));
        auto const audit = community.audit();
        CHECK(total(seller) == paid);
        CHECK(total(buyer) == 10'000 - paid);
        CHECK(audit["deposits"] == coins);
        CHECK(audit["balances"] == count(seller->balance().account + buyer->balance().account));
        community.quid({"bank", "ledger"});
        for (auto* const member : {&buyer, &seller}) {
            (*member)->audit(now, wallet::AuditEffort::ask_the_bank);
            auto const report = (*member)->ledger_report(now);
            CHECK(report.fault.value_or(wallet::LedgerFault{}).what.empty());
            CHECK(report.newest);
        }
    }

    int health() {
        return must(http::Client({.any_key = true})
                        .get(must(http::Url::parse("https://" + community.address() + "/health"))))
            .status;
    }

    Purser& buyer = add_remote_member(10'000);
    Purser& seller = add_remote_member(0);
    std::int64_t paid = 0;
    std::int64_t coins = 0;
};

} // namespace

TEST_CASE("Two processes that get every request at once credit each coin once, whatever is killed") {
    Postgres postgres;
    Busy busy(postgres.new_database());
    CHECK_FALSE(exists(busy.community.dir() / "bank.db"));
    auto const second_port = free_port();
    auto& second = busy.add_server(second_port);
    int races = 0;
    busy.buyer.intercept = busy.seller.intercept = [&](ByteView request) {
        auto rival = std::async(std::launch::async, [&] { return busy.ask(second_port, request); });
        auto const reply = busy.ask(busy.community.port(), request);
        auto const other = rival.get();
        if (reply && other && (order_in<bank::Deposit>(request) || order_in<bank::Withdrawal>(request))) {
            ++races;
            auto const outcome_of = [](ByteView bytes) {
                return encode(slip_in(must(decode<bank::Reply>(bytes))).outcome);
            };
            CHECK(outcome_of(*reply) == outcome_of(*other));
        }
        return reply ? reply : other;
    };
    // Until the seller has earned a purse, so that a withdrawal is raced too.
    while (busy.paid < 16) {
        busy.trade_through([] {});
    }
    CHECK(races >= 7);
    for (auto const pause : {10ms, 40ms, 90ms}) {
        busy.trade_through([&] {
            std::this_thread::sleep_for(pause);
            postgres.crash();
        });
        CHECK(busy.health() == 503);
        postgres.start();
        busy.require_nothing_lost_or_doubled();
        CHECK(eventually([&] { return busy.health() == 200; }));
    }
    busy.trade_through([&] {
        std::this_thread::sleep_for(20ms);
        second.stop(SIGKILL);
    });
    busy.require_nothing_lost_or_doubled();
}

TEST_CASE("A running community moves to PostgreSQL, and a backup of either kind can be served") {
    Postgres postgres;
    Busy busy(std::nullopt);
    auto& bank = busy.community;
    TempFolder const spare;
    auto const back_up = [&](std::string const& name) {
        busy.trade_through([&] { bank.quid({"bank", "backup", "-o", spare / name}); });
        CHECK(Json::parse(output_of({quid_program(), "bank", "audit", "--json", "--dir", spare / name}))["granted"] ==
              10'000);
    };
    back_up("of-sqlite");
    CHECK_THAT(bank.try_quid({"bank", "backup", "-o", spare / "of-sqlite"}).err,
               Catch::Matchers::Contains("already holds a bank"));
    busy.require_nothing_lost_or_doubled();

    auto const database = postgres.new_database();
    CHECK(bank.try_quid({"bank", "migrate", "--database", "mysql://localhost"}).status == 2);
    CHECK(bank.try_quid({"bank", "migrate", "--database", database.text + "1"}).status == 1);
    busy.trade_through([&] { bank.quid({"bank", "migrate", "--database", database.text}); });
    CHECK_FALSE(exists(bank.dir() / "bank.db"));
    busy.require_nothing_lost_or_doubled();
    CHECK(busy.seller->status().arbiter_problem.empty());
    CHECK_THAT(bank.try_quid({"bank", "migrate", "--database", database.text}).err,
               Catch::Matchers::Contains("already"));
    for (auto const& misuse : {CommandLine{"migrate", "--dir", spare / "of-sqlite"},
                               {"init", "--dir", spare / "new", "--listen", "127.0.0.1:1"}}) {
        CommandLine command{quid_program(), "bank"};
        command.insert(command.end(), misuse.begin(), misuse.end());
        command.insert(command.end(), {"--database", database.text});
        CHECK_THAT(run(command).err, Catch::Matchers::Contains("name an empty one"));
    }

    back_up("of-postgres");
    bank.stop();
    bank.quid({"bank", "backup", "-o", spare / "last"});
    postgres.crash();
    std::filesystem::remove_all(bank.dir());
    std::filesystem::rename(spare / "last", bank.dir());
    bank.start();
    busy.trade_through([] {});
    busy.require_nothing_lost_or_doubled();
}

} // namespace quid::test
