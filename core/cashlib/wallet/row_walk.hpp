// Checks the rows of a ledger in their order, and goes on after one that is wrong.
#pragma once

#include "quid/cashlib/bank/ledger_source.hpp"
#include "quid/cashlib/ledger/auditor.hpp"
#include "quid/cashlib/wallet/reports.hpp"

namespace quid::wallet {

struct RowWalk {
    /// A walk ends after so many, since a bank can claim any number of rows.
    static constexpr int most_wrong_rows = 8;

    struct End {
        /// How many rows the bank says that it has.
        std::uint32_t published = 0;
        bool is_complete = true;
    };

    bank::Ask ask;
    community::Charter const& charter;
    /// Its error ends the walk.
    std::function<Result<>(ledger::CheckedRow const& row)> on_sound;
    /// The row after a wrong one is checked by itself, as the first row of a newcomer is.
    std::function<void(std::uint32_t number, LedgerFault const& fault)> on_wrong;

    /// From row `first` to the newest. `previous` is the row before it, if that has passed. The error is no verdict.
    [[nodiscard]] Result<End> run(std::optional<ledger::CheckedRow> previous, std::uint32_t first,
                                  ledger::Progress const& progress) const;
};

} // namespace quid::wallet
