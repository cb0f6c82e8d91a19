// The three steps of the FabZK paper's Table II by the number of members, and a member's reading of its cell.
#include "yardstick.hpp"

#include "quid/cashlib/primitives/fabzk_statement.hpp"

namespace quid::bench {
namespace {

/// A ledger in which the first member is about to pay the last.
struct FabzkTransfer {
    explicit FabzkTransfer(benchmark::State const& state) : entries(state.range(0)) {
        constexpr std::uint64_t share = 1'000'000;
        constexpr std::uint64_t price = 1234;
        std::vector<fabzk::Payment> shares{{payer.public_key, {share}}};
        while (shares.size() < entries.size()) {
            shares.push_back({fabzk::generate_key().public_key, {share}});
        }
        auto const ledger = or_throw(fabzk::Ledger::open(or_throw(fabzk::found(payer.secret_key, shares))));
        columns = ledger.columns();
        head = ledger.head();
        entries.back() = {price, price};
        entries.front().change = entries.front().change - price;
        entries.front().shown = entries.front().change + share;
        // The generators build their tables once they have been used a few dozen times.
        for (int i = 0; i < 12; ++i) {
            sealed = or_throw(fabzk::seal(columns, entries));
        }
    }

    [[nodiscard]] fabzk::Place place() const { return {columns, head, {}}; }
    [[nodiscard]] fabzk::Row prove() const { return or_throw(fabzk::prove_row(place(), sealed, payer.secret_key)); }

    fabzk::KeyPair payer = fabzk::generate_key();
    std::vector<fabzk::Entry> entries;
    std::vector<fabzk::Column> columns;
    fabzk::RowId head;
    zkp::Values sealed;
};

void fabzk_encrypt(benchmark::State& state) {
    FabzkTransfer const transfer(state);
    measure(state, [&] { or_throw(fabzk::seal(transfer.columns, transfer.entries)); });
}

void fabzk_prove(benchmark::State& state) {
    FabzkTransfer const transfer(state);
    fabzk::Row row;
    measure(state, [&] { row = transfer.prove(); });
    or_throw(fabzk::verify_row(transfer.place(), row));
    state.counters["bytes"] = static_cast<double>(encode(row).size());
}

void fabzk_verify(benchmark::State& state) {
    FabzkTransfer const transfer(state);
    auto const row = transfer.prove();
    measure(state, [&] { or_throw(fabzk::verify_row(transfer.place(), row)); });
}

void fabzk_read(benchmark::State& state) {
    FabzkTransfer const transfer(state);
    auto const cell = transfer.prove().cells.front();
    auto const read = [&] {
        if (fabzk::decrypt(cell, transfer.payer.secret_key) != transfer.entries.front().shown) {
            throw std::logic_error("the payer reads a wrong balance");
        }
    };
    // The first search builds its table.
    read();
    measure(state, read);
}

void fabzk_sizes(benchmark::internal::Benchmark* timed) {
    timed->ArgsProduct({{1, 4, 8, 12, 16, 20}})->Iterations(10)->Unit(benchmark::kMillisecond);
}

BENCHMARK(fabzk_encrypt)->Name("fabzk/encrypt")->Apply(fabzk_sizes);
BENCHMARK(fabzk_prove)->Name("fabzk/prove")->Apply(fabzk_sizes);
BENCHMARK(fabzk_verify)->Name("fabzk/verify")->Apply(fabzk_sizes);
BENCHMARK(fabzk_read)->Name("fabzk/read")->Arg(4)->Iterations(10)->Unit(benchmark::kMillisecond);

} // namespace
} // namespace quid::bench
