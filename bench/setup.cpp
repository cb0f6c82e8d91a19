// What paying costs real wallets and a real bank, their stores included.
#include "yardstick.hpp"

#include "quid/cashlib/bank/messages.hpp"
#include "quid/tests/cash_fixtures/bank_key.hpp"
#include "quid/tests/cash_fixtures/economy.hpp"
#include "quid/zkp/math/group.hpp"

namespace quid::bench {
namespace {

struct Traders : test::Economy {
    test::Purser& buyer = add_member(1'000'000);
    test::Purser& seller = add_member(0);

    /// Builds the tables, and uses up what the buyer has prepared.
    Traders() {
        for (int round = 0; round < 64; ++round) {
            buyer->close_setup(now, offer(buyer, seller, 1).setup.facts.id);
        }
    }
};

/// Runs the benchmark's loop, and times one part of each iteration.
class PartTimer {
public:
    explicit PartTimer(benchmark::State& state, double items = 1) : state_(state), items_(items) {}
    PartTimer(PartTimer const&) = delete;
    PartTimer& operator=(PartTimer const&) = delete;
    ~PartTimer() { report_yardsticks(state_, seconds_, items_); }

    bool keep_running() {
        if (std::exchange(started_, true)) {
            state_.ResumeTiming();
        }
        bool const more = state_.KeepRunning();
        if (more) {
            state_.PauseTiming();
        }
        return more;
    }

    template <class Part>
    auto operator()(Part const& part) {
        state_.ResumeTiming();
        auto const start = processor_seconds();
        auto result = part();
        seconds_ += processor_seconds() - start;
        state_.PauseTiming();
        return result;
    }

private:
    benchmark::State& state_;
    double items_;
    double seconds_ = 0;
    bool started_ = false;
};

void setup_make(benchmark::State& state, bool prepared) {
    Traders traders;
    auto const now = traders.now;
    auto const book = or_throw(traders.seller->issue_tickets({}, Credits{1}, 0));
    PartTimer timed(state);
    while (timed.keep_running()) {
        if (prepared) {
            traders.buyer.settle();
        }
        auto const setup = timed([&] { return traders.buyer->make_setup(now, {}, book, Credits{1}, {}).value(); });
        state.counters["bytes"] = static_cast<double>(setup.encoded.bytes.size());
        if (prepared) {
            or_throw(traders.buyer->spend(now, setup.facts.id));
        }
        traders.buyer->close_setup(now, setup.facts.id);
    }
}

void setup_check(benchmark::State& state) {
    Traders traders;
    PartTimer timed(state);
    while (timed.keep_running()) {
        auto const offer = traders.try_offer(traders.buyer, traders.seller, 1).value();
        timed([&] { return or_throw(traders.seller->check_setup(offer.setup.encoded, offer.id, offer.book)); });
        traders.buyer->close_setup(traders.now, offer.setup.facts.id);
    }
}

void deposit(benchmark::State& state, std::int64_t batch) {
    Traders traders;
    PartTimer timed(state, static_cast<double>(batch));
    while (timed.keep_running()) {
        for (std::int64_t coin = 0; coin < batch; ++coin) {
            traders.pay(traders.buyer, traders.seller, 1);
            traders.buyer.settle();
        }
        // The deposit is a wallet's first request.
        bool deposited = false;
        traders.seller.intercept = [&](ByteView request) {
            auto const answer = [&] { return traders.bank->answer(traders.now, request); };
            if (std::exchange(deposited, true)) {
                return answer();
            }
            state.counters["bytes"] = static_cast<double>(request.size()) / static_cast<double>(batch);
            return timed(answer);
        };
        traders.seller.settle();
        traders.seller.intercept = {};
    }
    if (traders.bank->audit().deposits != state.iterations() * batch) {
        state.SkipWithError("the bank did not take every coin");
    }
}

/// The proofs alone, for a purse of any size.
void withdraw(benchmark::State& state, bool as_bank) {
    auto& scheme = ecash::cl_scheme();
    auto const& pair = test::test_bank_key();
    ecash::PurseShape const shape{ecash::id_of(pair.key), 16, Credits{1}};
    auto const account = scheme.random<ecash::AccountSecret>();
    auto const key = scheme.account_key(account);
    auto const secret = scheme.random<ecash::PurseSecret>();
    auto const ask = [&] { return scheme.request_purse(pair.key, shape, account, secret); };
    auto const request = ask();
    auto const sign = [&] { return or_throw(scheme.sign_purse(pair.key, pair.secret, shape, key, request)); };
    auto const answer = sign();
    state.counters["bytes"] = static_cast<double>(as_bank ? answer.bytes.size() : request.bytes.size());
    measure(state, [&] {
        if (as_bank) {
            benchmark::DoNotOptimize(sign());
        } else {
            benchmark::DoNotOptimize(ask());
            benchmark::DoNotOptimize(or_throw(scheme.accept_purse(pair.key, shape, account, secret, answer)));
        }
    });
}

void pass_show(benchmark::State& state) {
    Traders traders;
    auto const show = [&] { return or_throw(traders.buyer->show_pass(traders.now, PassScope::peer, {}, {})); };
    state.counters["bytes"] = static_cast<double>(encode(show()).size());
    measure(state, [&] { benchmark::DoNotOptimize(show()); });
}

void pass_check(benchmark::State& state) {
    Traders traders;
    auto const shown = or_throw(traders.buyer->show_pass(traders.now, PassScope::peer, {}, {}));
    measure(state, [&] { or_throw(traders.seller->check_pass(traders.now, shown, {})); });
}

/// Building is what the first withdrawals and payments of a process take beyond the same again.
void build_tables(benchmark::State& state) {
    if (zkp::table_bytes_in_use() > 0) {
        return state.SkipWithError("run it alone: other benchmarks have built the tables");
    }
    test::Economy economy;
    auto const trade = [&] {
        auto const start = processor_seconds();
        auto& buyer = economy.add_member(1'000'000);
        auto& seller = economy.add_member(0);
        for (int round = 0; round < 64; ++round) {
            economy.pay(buyer, seller, 1);
            buyer.settle();
        }
        return processor_seconds() - start;
    };
    for ([[maybe_unused]] auto const iteration : state) {
        auto const first = trade();
        state.SetIterationTime(first - trade());
        state.counters["tables_MB"] = static_cast<double>(zkp::table_bytes_in_use()) / 1e6;
    }
}

BENCHMARK(build_tables)->Name("setup/tables")->UseManualTime()->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(setup_make, cold, false)->Name("setup/make")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(setup_make, prepared, true)->Name("setup/make_prepared")->Unit(benchmark::kMillisecond);
BENCHMARK(setup_check)->Name("setup/check")->Unit(benchmark::kMillisecond);
BENCHMARK(pass_show)->Name("setup/pass_show")->Unit(benchmark::kMillisecond);
BENCHMARK(pass_check)->Name("setup/pass_check")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(deposit, single, 1)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(deposit, batch_of_64, bank::max_batch)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(withdraw, user, false)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(withdraw, bank, true)->Unit(benchmark::kMillisecond);

} // namespace
} // namespace quid::bench
