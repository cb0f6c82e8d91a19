// The cryptography of a row, by programs/ledger_sheet.zkp and programs/ledger_sum.zkp.
#pragma once

#include "quid/cashlib/ledger/row.hpp"

#include <functional>

namespace quid::ledger {

/// Hears how much is done, from 0 to 1. It may throw to stop the work.
using Progress = std::function<void(double)>;

struct Holding {
    ecash::AccountKey account;
    Credits balance{};
};

/// Makes the sheets, and completes the row with their digest and its proof. Figures that do not add up give a row that
/// auditors refuse, which is how members should hear of them.
[[nodiscard]] std::vector<Sheet> prove_row(Row& row, std::span<Holding const> holdings, Cells const& previous,
                                           Progress const& progress = {});

/// That no balance on the sheet is negative.
[[nodiscard]] Result<> check_ranges(Row const& row, std::size_t place, Sheet const& sheet);
/// That each balance is the last row's with the change. An account that the last row lacks starts from nothing.
[[nodiscard]] Result<> check_changes(Cells const& previous, Cells const& cells);
/// That the balances and the coins outstanding add up to the credit granted. So the changes sum to zero.
[[nodiscard]] Result<> check_sum(Row const& row, Cells const& cells);

/// Whether the cell is this member's, and holds this balance.
[[nodiscard]] bool holds(Cell const& cell, ecash::AccountSecret const& owner, Credits balance);

} // namespace quid::ledger
