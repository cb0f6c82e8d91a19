// Ends the ledger's periods and publishes their rows. A period ends in one short transaction. Its proofs are made
// afterwards and beside the bank's other work, by any process.
#pragma once

#include "quid/cashlib/bank/store.hpp"

namespace quid::bank {

class Publisher {
public:
    Publisher(BankStore& store, Primitives const& primitives) : store_(store), primitives_(primitives) {}

    /// A change of the parameters or a gap ends a period too, so that members soon compare them.
    [[nodiscard]] bool is_due(Instant now, community::Charter const& charter);
    /// It belongs in a transaction, in which `charter` was read.
    void end_period(Instant now, community::Charter const& charter);
    /// Publishes the rows of the periods that ended by then. Returns the last, if there was one.
    std::optional<ledger::Row> publish(Instant ended_by, ledger::Progress const& progress);

private:
    void count_redeemed(ledger::Row const& previous, ledger::Row& row);

    BankStore& store_;
    Primitives const& primitives_;
};

} // namespace quid::bank
