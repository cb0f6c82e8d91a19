// A bank at the scale of a large community, in time on the clock.
#include "quid/cashlib/bank/ledger_source.hpp"
#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/ledger/auditor.hpp"
#include "quid/tests/local_community/remote_economy.hpp"
#include "quid/tests/postgres/postgres.hpp"

#include <benchmark/benchmark.h>

#include <unistd.h>

#include <thread>

namespace quid::bench {
namespace {

template <class Work>
double seconds_for(Work const& work) {
    auto const start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Requests that each deposit 64 coins, which the bank has not seen.
std::vector<Bytes> make_deposits(test::Economy& economy, test::Purser& buyer, test::Purser& seller, std::size_t count) {
    std::vector<Bytes> requests;
    auto const key = or_throw(bank::BankStore::open(economy.bank_place))->signing_keys()->feed;
    seller.intercept = [&](ByteView request) {
        auto const asked = or_throw(decode<bank::Request>(request));
        auto const* const named = std::get_if<Signed<bank::MemberRequest>>(&asked);
        if (named == nullptr || !std::holds_alternative<bank::Deposit>(named->value.order)) {
            return economy.bank->answer(economy.now, request);
        }
        requests.push_back(to_bytes(request));
        bank::Slip slip{named->value.account, bank::digest_of(named->value.order), economy.now};
        slip.outcome.receipts.assign(bank::max_batch, {bank::Verdict::accepted, Credits{1}});
        slip.outcome.evidence.resize(bank::max_batch);
        return encode(bank::Reply(sign(key, slip)));
    };
    while (requests.size() < count) {
        for (std::size_t coin = 0; coin < bank::max_batch; ++coin) {
            economy.pay(buyer, seller, 1);
        }
        seller.settle();
    }
    return requests;
}

void require_paid(ByteView reply) {
    auto const receipts = std::get<Signed<bank::Slip>>(or_throw(decode<bank::Reply>(reply))).value.outcome.receipts;
    if (std::ranges::count(receipts, Credits{1}, &bank::Receipt::paid) != bank::max_batch) {
        throw std::runtime_error("the bank did not take every coin");
    }
}

void deposit_among_spent_serials(benchmark::State& state) {
    constexpr std::size_t batches = 16;
    test::Economy economy;
    auto const requests = make_deposits(economy, economy.add_member(1'000'000), economy.add_member(0), 2 * batches + 2);
    auto const seconds_a_coin = [&](std::size_t first, std::size_t count) {
        return seconds_for([&] {
                   for (auto const& request : std::span(requests).subspan(first, count)) {
                       require_paid(economy.bank->answer(economy.now, request));
                   }
               }) /
               static_cast<double>(count * bank::max_batch);
    };
    for ([[maybe_unused]] auto const iteration : state) {
        // These build the tables.
        seconds_a_coin(0, 2);
        auto const when_empty = seconds_a_coin(2, batches);
        {
            auto const database = or_throw(store::Database::open(economy.bank_file, bank::schema));
            database->execute("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000000)"
                              " INSERT INTO serials SELECT CAST(char(2 + i % 2) || randomblob(32) AS BLOB),"
                              " (SELECT id FROM bank_keys), 0 FROM n ORDER BY 1");
            database->execute("INSERT INTO presentations SELECT serial, randomblob(32), 1, 0, 0, 0, 0, x'' FROM "
                              "serials WHERE value = 0");
            database->execute("PRAGMA wal_checkpoint(TRUNCATE)");
        }
        ::sync();
        economy.restart_bank();
        auto const when_full = seconds_a_coin(2 + batches, batches);
        state.SetIterationTime(when_full);
        state.counters["times_empty"] = when_full / when_empty;
    }
}

void deposit_at_two_processes(benchmark::State& state) {
    constexpr std::size_t batches = 12;
    test::Postgres postgres;
    test::RemoteEconomy economy({.database = postgres.new_database()});
    auto const requests =
        make_deposits(economy, economy.add_remote_member(1'000'000), economy.add_remote_member(0), 5 * batches + 4);
    economy.community.stop();
    std::array const ports{test::free_port(), test::free_port()};
    std::atomic<std::size_t> next = 0;
    for (int core = 0; auto const port : ports) {
        economy.add_server(port, {"taskset", "-c", std::to_string(core++)});
        // These build the tables.
        require_paid(or_throw(economy.ask(port, requests[next++])));
        require_paid(or_throw(economy.ask(port, requests[next++])));
    }
    auto const coins_a_second = [&](std::size_t processes) {
        auto const first = next.load();
        auto const seconds = seconds_for([&] {
            std::vector<std::jthread> clients;
            while (clients.size() < 2 * processes) {
                clients.emplace_back([&, port = ports[clients.size() % processes]] {
                    for (auto mine = next++; mine < first + batches; mine = next++) {
                        require_paid(or_throw(economy.ask(port, requests[mine])));
                    }
                });
            }
        });
        next = first + batches;
        return static_cast<double>(batches * bank::max_batch) / seconds;
    };
    for ([[maybe_unused]] auto const iteration : state) {
        // After a warm-up, and in an order that favours neither.
        coins_a_second(2);
        auto const first = coins_a_second(1);
        auto const two = (coins_a_second(2) + coins_a_second(2)) / 2;
        auto const one = (first + coins_a_second(1)) / 2;
        state.SetIterationTime(1 / two);
        state.counters["one_coins/s"] = one;
        state.counters["two_coins/s"] = two;
        state.counters["times_one"] = two / one;
    }
}

void make_and_check_a_row(benchmark::State& state, std::int64_t credit) {
    test::Economy economy;
    economy.open_accounts(1000, credit);
    community::Charter charter(economy.bank->parameters().id());
    or_throw(charter.add(or_throw(bank::BankStore::open(economy.bank_file))->parameters_after(0, 1).at(0)));
    std::size_t bytes = 0;
    ledger::Auditor auditor(bank::ledger_source([&](bank::Request const& request) {
                                auto const reply = economy.bank->answer(economy.now, encode(request));
                                bytes += reply.size();
                                return decode<bank::Reply>(reply);
                            }),
                            charter);
    // A first row has no earlier balances to link to.
    economy.bank->close_period(economy.now);
    or_throw(auditor.advance());
    for ([[maybe_unused]] auto const iteration : state) {
        bytes = 0;
        state.SetIterationTime(seconds_for([&] { economy.bank->close_period(economy.now); }));
        state.counters["check_s"] = seconds_for([&] { or_throw(auditor.advance()); });
        state.counters["bytes"] = static_cast<double>(bytes);
    }
}

void as_one_run(benchmark::internal::Benchmark* benchmark) {
    benchmark->UseManualTime()->Iterations(1)->Unit(benchmark::kMillisecond);
}

BENCHMARK(deposit_among_spent_serials)->Name("bank/10M-serials")->Apply(as_one_run);
BENCHMARK(deposit_at_two_processes)->Name("bank/two-processes")->Apply(as_one_run);
BENCHMARK_CAPTURE(make_and_check_a_row, usual, 3072)->Name("bank/row-of-1000")->Apply(as_one_run);
BENCHMARK_CAPTURE(make_and_check_a_row, rich, count(Credits::last) / 1000)
    ->Name("bank/row-of-1000/most-credit")
    ->Apply(as_one_run);

} // namespace
} // namespace quid::bench
