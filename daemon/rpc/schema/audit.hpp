// What a member's audit has found in the bank's ledger.
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::api {

/// `none`: no row has been published yet, and none is due.
enum class AuditVerdict { none, sound, incomplete, faulty, unknown };

constexpr auto names_of(AuditVerdict /*any*/) {
    using enum AuditVerdict;
    return std::to_array<Named<AuditVerdict>>(
        {{none, "none"}, {sound, "sound"}, {incomplete, "incomplete"}, {faulty, "faulty"}});
}

/// A row of the ledger as the bank signed it.
struct SignedRow {
    std::int64_t number = 0;
    std::string digest;
    std::string signature;

    bool operator==(SignedRow const&) const = default;

    static constexpr void keys(auto& key) {
        key("number", &SignedRow::number);
        key("digest", &SignedRow::digest);
        key("signature", &SignedRow::signature);
    }
};

/// The bank has lost a part of its history, as when it was restored from a backup.
struct LedgerGap {
    UnixTime noticed = 0;
    /// The first that lists it.
    std::int64_t row = 0;
    /// The part of the credit granted that makes up for it.
    std::int64_t cost = 0;

    bool operator==(LedgerGap const&) const = default;

    static constexpr void keys(auto& key) {
        key("noticed", &LedgerGap::noticed);
        key("row", &LedgerGap::row);
        key("cost", &LedgerGap::cost);
    }
};

/// `single`: a grant to one account. `many`: one to several or all. `recovered`: any that was lost in a gap.
enum class MeasureKind { invites, single, many, allowance, recovered, unknown };

constexpr auto names_of(MeasureKind /*any*/) {
    using enum MeasureKind;
    return std::to_array<Named<MeasureKind>>(
        {{invites, "invites"}, {single, "single"}, {many, "many"}, {allowance, "allowance"}, {recovered, "recovered"}});
}

/// All grants of one kind since the founding.
struct LedgerMeasure {
    MeasureKind kind{};
    /// One for each account, each time.
    std::int64_t count = 0;
    std::int64_t credit = 0;
    /// When the newest was made. The ledger gives the end of its period.
    UnixTime last = 0;

    bool operator==(LedgerMeasure const&) const = default;

    static constexpr void keys(auto& key) {
        key("kind", &LedgerMeasure::kind);
        key("count", &LedgerMeasure::count);
        key("credit", &LedgerMeasure::credit);
        key("last", &LedgerMeasure::last);
    }
};

/// A standard price, in credits for a GiB.
struct LedgerPrice {
    std::int64_t price = 0;
    UnixTime since = 0;

    bool operator==(LedgerPrice const&) const = default;

    static constexpr void keys(auto& key) {
        key("price", &LedgerPrice::price);
        key("since", &LedgerPrice::since);
    }
};

struct LedgerRow {
    std::int64_t number = 0;
    UnixTime time = 0;
    std::string digest;
    std::int64_t accounts = 0;
    /// The sum of the next two.
    std::int64_t granted = 0;
    std::int64_t in_accounts = 0;
    std::int64_t in_coins = 0;
    std::vector<LedgerGap> gaps;
    /// With the cost of the gaps, they add up to `granted`. A row of Quid 0.1.0 has none, and no prices.
    std::vector<LedgerMeasure> measures;
    /// Oldest first.
    std::vector<LedgerPrice> prices;

    bool operator==(LedgerRow const&) const = default;

    static constexpr void keys(auto& key) {
        key("number", &LedgerRow::number);
        key("time", &LedgerRow::time);
        key("digest", &LedgerRow::digest);
        key("accounts", &LedgerRow::accounts);
        key("granted", &LedgerRow::granted);
        key("balances", &LedgerRow::in_accounts);
        key("outstanding", &LedgerRow::in_coins);
        key("gaps", &LedgerRow::gaps);
        key("measures", &LedgerRow::measures);
        key("prices", &LedgerRow::prices);
    }
};

/// The bank's signed answer to an order, and that order. Both are encoded, in base64.
struct SignedSlip {
    std::string slip;
    std::optional<std::string> order;

    bool operator==(SignedSlip const&) const = default;

    static constexpr void keys(auto& key) {
        key("slip", &SignedSlip::slip);
        key("order", &SignedSlip::order, nullable);
    }
};

struct AuditFault {
    std::string reason;
    std::vector<SignedRow> evidence;
    /// Only if they were asked for.
    std::optional<std::vector<SignedSlip>> slips;

    bool operator==(AuditFault const&) const = default;

    static constexpr void keys(auto& key) {
        key("reason", &AuditFault::reason);
        key("evidence", &AuditFault::evidence);
        key("slips", &AuditFault::slips);
    }
};

struct AuditReport {
    AuditVerdict verdict{};
    /// Why it is incomplete or faulty.
    std::optional<std::string> reason;
    std::vector<SignedRow> evidence;
    /// Oldest first. `reason` and `evidence` are those of the first.
    std::vector<AuditFault> faults;
    /// The rows from this number to `newest` have been checked.
    std::int64_t first_row = 0;
    std::optional<LedgerRow> newest;

    bool operator==(AuditReport const&) const = default;

    static constexpr void keys(auto& key) {
        key("verdict", &AuditReport::verdict);
        key("reason", &AuditReport::reason, nullable);
        key("evidence", &AuditReport::evidence);
        key("faults", &AuditReport::faults);
        key("first_row", &AuditReport::first_row);
        key("row", &AuditReport::newest, nullable);
    }
};

struct AuditStatus {
    AuditReport report;
    /// From 0 to 1, while an audit runs.
    std::optional<double> progress;

    static constexpr void keys(auto& key) {
        key.merge(&AuditStatus::report);
        key("progress", &AuditStatus::progress, nullable);
    }
};

struct GetAudit {
    static constexpr Method<AuditStatus> method{"wallet-audit", Reading::question};
    /// Starts an audit of the newest rows.
    bool refresh = false;
    /// Starts an audit of all rows, from the first.
    bool all = false;
    bool slips = false;

    static constexpr void keys(auto& key) {
        key("refresh", &GetAudit::refresh);
        key("all", &GetAudit::all);
        key("slips", &GetAudit::slips);
    }
};

} // namespace quid::api
