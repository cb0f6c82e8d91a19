#pragma once

#include "../ledger/restorable.hpp"

#include "quid/cashlib/bank/economy.hpp"
#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/bank/treasury.hpp"
#include "quid/tests/market/market.hpp"
#include "quid/tests/postgres/backends.hpp"

namespace quid::test {

using Amounts = std::vector<std::int64_t>;
using Tallies = std::vector<std::tuple<ledger::MeasureKind, std::uint64_t, std::int64_t>>;

constexpr Duration day = 24h;

[[nodiscard]] inline Amounts granted_by(bank::Bank& bank) {
    Amounts amounts;
    std::ranges::transform(bank.accounts(), std::back_inserter(amounts),
                           [](bank::AccountSummary const& account) { return count(account.granted); });
    return amounts;
}

[[nodiscard]] inline Tallies tallies_of(ledger::Measures const& measures) {
    Tallies tallies;
    std::ranges::transform(measures, std::back_inserter(tallies), [](ledger::Measure const& measure) {
        return std::tuple(measure.kind, measure.grants, count(measure.credit));
    });
    return tallies;
}

/// A bank on each kind of database in turn.
struct Operated : Economy {
    explicit Operated(Crypto crypto = Crypto::modelled) : Economy({.crypto = crypto, .database = each_backend()}) {}

    [[nodiscard]] Amounts granted() { return granted_by(*bank); }

    std::unique_ptr<bank::BankStore> const books = must(bank::BankStore::open(bank_place));
};

/// The ledger's proofs need real account keys.
struct OperatedWithLedger : Operated {
    OperatedWithLedger() : Operated(Crypto::real) {}
};

struct BackedUpWithLedger : BackedUp {
    BackedUpWithLedger() : BackedUp(Crypto::real, 20) {}
};

} // namespace quid::test
