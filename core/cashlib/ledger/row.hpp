// The public ledger: for each period, a signed row of commitments to every account. docs/ledger.md explains it.
#pragma once

#include "quid/cashlib/community/feed.hpp"
#include "quid/cashlib/community/standard_price.hpp"
#include "quid/cashlib/ecash/values.hpp"
#include "quid/cashlib/ledger/gap.hpp"
#include "quid/cashlib/ledger/head.hpp"
#include "quid/cashlib/ledger/measure.hpp"

namespace quid::ledger {

/// Credits summed over all time. The same credit can pass again and again, so this outgrows Credits.
enum class Flow : std::int64_t { last = std::int64_t{1} << 60 };

constexpr std::int64_t count(Flow flow) {
    return static_cast<std::int64_t>(flow);
}
constexpr std::int64_t format_as(Flow flow) {
    return count(flow);
}
constexpr Flow& operator+=(Flow& flow, Credits amount) {
    return flow = Flow{count(flow) + count(amount)};
}
constexpr Credits operator-(Flow a, Flow b) {
    return Credits{count(a) - count(b)};
}

/// All that has ever moved one account. Only its owner is told.
struct Totals {
    Credits granted{};
    /// Paid to it by debtors.
    Credits repaid{};
    /// Paid from it to sellers.
    Credits charged{};
    /// For coins that it deposited or returned.
    Flow paid_in{};
    Flow withdrawn{};

    [[nodiscard]] Credits balance() const { return granted + repaid - charged + (paid_in - withdrawn); }
    [[nodiscard]] bool could_follow(Totals const& earlier) const {
        return granted >= earlier.granted && repaid >= earlier.repaid && charged >= earlier.charged &&
               paid_in >= earlier.paid_in && withdrawn >= earlier.withdrawn;
    }
    static auto fields(auto& self) {
        return std::tie(self.granted, self.repaid, self.charged, self.paid_in, self.withdrawn);
    }
};

using Commitment = FixedBytes<struct CommitmentTag, 33>;
using Token = FixedBytes<struct TokenTag, 33>;

/// One account in one row. Its randomness is fresh, so an idle account looks like any other.
struct Cell {
    Commitment change;
    /// The product of the account's changes in all rows so far.
    Commitment balance;
    Token token;

    static auto fields(auto& self) { return std::tie(self.change, self.balance, self.token); }
};

constexpr std::size_t cells_per_sheet = 32;
constexpr std::uint32_t max_accounts = cells_per_sheet * max_list_items;

using SheetCells = BoundedList<Cell, cells_per_sheet>;
/// A row's cells, by sheet. Account number n has the n-th.
using Cells = std::vector<SheetCells>;

/// The cells that share one aggregated range proof.
struct Sheet {
    SheetCells cells;
    Opaque<struct RangeProofTag> proof;

    /// Chains the sheets of a row.
    [[nodiscard]] Digest digest_after(Digest const& earlier) const {
        return hash_of("quid ledger sheet", earlier, *this);
    }
    static auto fields(auto& self) { return std::tie(self.cells, self.proof); }
};

/// The coins under one bank key.
struct KeyTotals {
    ecash::KeyId key;
    Flow withdrawn{};
    /// Deposited or returned, as the feed of serials lists them.
    Flow redeemed{};

    [[nodiscard]] Credits outstanding() const { return withdrawn - redeemed; }
    static auto fields(auto& self) { return std::tie(self.key, self.withdrawn, self.redeemed); }
};

struct DatedPrice {
    Price price{};
    /// The founding, or the end of the period in which the standard price became this.
    Instant since;

    bool operator==(DatedPrice const&) const = default;
    static auto fields(auto& self) { return std::tie(self.price, self.since); }
};

/// What the first release's rows lack.
struct Supplement {
    community::FeedPosition revocations;
    /// Oldest first. Their cost is part of the credit granted.
    std::vector<ListedGap> gaps;
    /// They add up to the rest of it.
    Measures measures;
    /// Every standard price so far, oldest first.
    std::vector<DatedPrice> prices;

    static auto fields(auto& self) { return std::tie(self.revocations, self.gaps, self.measures, self.prices); }
};

struct RowV1;

/// Its figures count from the founding, so a period's are the difference of two rows.
struct Row {
    static constexpr FormatVersion format_version = 2;
    using Previous = RowV1;
    [[nodiscard]] static Row upgrade(RowV1 old);

    CommunityId community;
    std::uint32_t number = 0;
    Digest previous;
    /// When the period ended.
    Instant time;
    /// The digest covers every version up to this, so that members who share a row share the bank's keys.
    std::uint32_t parameters_version = 0;
    Digest parameters;
    Credits granted{};
    /// Oldest first.
    std::vector<KeyTotals> keys;
    community::FeedPosition serials;
    std::uint32_t accounts = 0;
    Digest sheets;
    Opaque<struct SumProofTag> sum_proof;
    std::optional<Supplement> supplement;

    /// A row without a supplement has the digest that the first release gave it.
    [[nodiscard]] Head head() const;
    [[nodiscard]] std::vector<ListedGap> gaps() const { return supplement.value_or(Supplement{}).gaps; }
    [[nodiscard]] Measures measures() const { return supplement.value_or(Supplement{}).measures; }
    [[nodiscard]] std::vector<DatedPrice> prices() const { return supplement.value_or(Supplement{}).prices; }
    /// Check each key's first: hostile figures could overflow.
    [[nodiscard]] Credits outstanding() const {
        Credits sum{};
        for (auto const& key : keys) {
            sum += key.outstanding();
        }
        return sum;
    }
    static auto first_fields(auto& self) {
        return std::tie(self.community, self.number, self.previous, self.time, self.parameters_version, self.parameters,
                        self.granted, self.keys, self.serials, self.accounts, self.sheets, self.sum_proof);
    }
    static auto fields(auto& self) { return std::tuple_cat(first_fields(self), std::tie(self.supplement)); }
};

/// As the first release stored and sent them.
struct RowV1 {
    Row row;

    static auto fields(auto& self) { return Row::first_fields(self.row); }
};

struct SignedRowV1 {
    RowV1 row;
    Signature signature;

    static auto fields(auto& self) { return std::tie(self.row, self.signature); }
};

struct SignedRow {
    static constexpr FormatVersion format_version = 2;
    using Previous = SignedRowV1;
    [[nodiscard]] static SignedRow upgrade(SignedRowV1 old) { return {std::move(old.row.row), old.signature}; }

    Row row;
    /// Of the row's head, by the key of the bank's feeds.
    Signature signature;

    [[nodiscard]] Signed<Head> head() const { return {row.head(), signature}; }
    static auto fields(auto& self) { return std::tie(self.row, self.signature); }
};

/// Null if the row has no such account.
[[nodiscard]] inline Cell const* cell_of(Cells const& cells, std::size_t account_number) {
    auto const sheet = (account_number - 1) / cells_per_sheet;
    auto const place = (account_number - 1) % cells_per_sheet;
    return sheet < cells.size() && place < cells[sheet].size() ? &cells[sheet][place] : nullptr;
}

} // namespace quid::ledger
