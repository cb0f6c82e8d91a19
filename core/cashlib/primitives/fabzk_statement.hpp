// The steps between a row and its ZKPDL programs. Nothing here asks whether the prover is honest.
#pragma once

#include "quid/cashlib/primitives/fabzk.hpp"

namespace quid::fabzk {

constexpr std::size_t digit_bits = 16;

/// Its generators are g and h.
[[nodiscard]] zkp::Group const& group();

/// What one cell hides.
struct Entry {
    zkp::Integer change;
    /// The number in the digits. The top digit takes all that the others leave.
    zkp::Integer shown;
};

/// What a row follows.
struct Place {
    std::span<Column const> columns;
    RowId previous;
    Amount issued;
};

/// The columns before the genesis row.
[[nodiscard]] Result<std::vector<Column>> empty_columns(std::span<PublicKey const> members);

/// The inputs and results of fabzk_cells.zkp, for one entry in each column.
[[nodiscard]] Result<zkp::Values> seal(std::span<Column const> columns, std::span<Entry const> entries);

[[nodiscard]] Result<Row> prove_row(Place const& place, zkp::Values sealed, SecretKey const& key,
                                    zkp::SelfCheck check = zkp::SelfCheck::off);

/// Returns the columns after the row.
[[nodiscard]] Result<std::vector<Column>> verify_row(Place const& place, Row const& row);

/// The number in the digits of a verified cell, for its owner.
[[nodiscard]] zkp::Integer decrypt(Cell const& cell, SecretKey const& key);

template <class Point>
[[nodiscard]] Point as_point(zkp::Element const& element) {
    Point point;
    std::ranges::copy(element.bytes(), point.bytes.begin());
    return point;
}

} // namespace quid::fabzk
