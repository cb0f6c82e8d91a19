// The checks of the ledger that need no account.
#pragma once

#include "quid/cashlib/ledger/proofs.hpp"
#include "quid/cashlib/ledger/source.hpp"

namespace quid::ledger {

struct CheckedRow {
    SignedRow published;
    Cells cells;
};

/// An error that is a verdict says what is wrong with the bank's books. Any other means that no check could be made.
class Auditor {
public:
    /// Goes on after `last`. Without it, it begins at row number `first` and takes the earlier ones on trust.
    Auditor(std::unique_ptr<Source> source, community::Charter charter, std::optional<CheckedRow> last = {},
            std::uint32_t first = 1)
        : source_(std::move(source)), charter_(std::move(charter)), last_(std::move(last)), first_(first) {}

    /// Checks that the bank still shows the last row.
    [[nodiscard]] Result<> confirm();
    /// Checks the next row, and returns whether there was one.
    [[nodiscard]] Result<bool> advance(Progress const& progress = {});

    [[nodiscard]] std::optional<CheckedRow> const& last() const { return last_; }
    /// How many rows the bank last said that it has.
    [[nodiscard]] std::uint32_t published() const { return published_; }
    /// What the bank signed for the rows that the last call was about.
    [[nodiscard]] std::vector<Signed<Head>> const& evidence() const { return evidence_; }

private:
    Result<std::optional<SignedRow>> fetch_row(std::uint32_t number);
    Result<Cells> check(Row const& row, Progress const& progress);
    Result<> check_figures(Row const& row) const;
    Result<> check_feed(Row const& previous, Row const& row);
    Result<> check_revocations(Row const& previous, Row const& row);
    Result<Cells> read_sheets(Row const& row, Progress const& progress);

    std::unique_ptr<Source> source_;
    community::Charter charter_;
    std::optional<CheckedRow> last_;
    std::uint32_t first_;
    std::uint32_t published_ = 0;
    std::vector<Signed<Head>> evidence_;
};

/// Refuses a ledger whose newest row, if it has one, is so old that the bank has missed two.
[[nodiscard]] Result<> check_current(Instant now, community::Charter const& charter, std::optional<Instant> newest);

/// Whatever the gap claims, it cannot have lost more rows than the community has had the time for.
[[nodiscard]] bool may_be_lost(std::uint32_t row, Gap const& gap, community::Charter const& charter);

} // namespace quid::ledger
