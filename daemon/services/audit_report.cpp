#include "quid/daemon/services/audit_report.hpp"

#include "quid/base/text.hpp"
#include "quid/cashlib/wallet/bank_client.hpp"
#include "quid/cashlib/wallet/evidence.hpp"
#include "quid/cashlib/wallet/row_walk.hpp"
#include "quid/daemon/services/links.hpp"

namespace quid::services {
namespace {

/// A bank, as someone with no account reaches it.
class PublicBank {
public:
    PublicBank(community::Invite const& link, http::Route const& route)
        : links_([route] { return route; }), url_(link.bank_url), charter_(link.community) {}

    [[nodiscard]] Result<> fetch_charter() {
        QUID_CHECK(wallet::extend_charter(charter_, ask()));
        pin_ = charter_.current().bank.pin;
        return {};
    }
    [[nodiscard]] community::Charter const& charter() const { return charter_; }
    [[nodiscard]] bank::Ask ask() {
        return [this](bank::Request const& request) {
            return links_.ask_bank(url_, pin_, encode(request), wallet::Asker::anyone).and_then(decode<bank::Reply>);
        };
    }

private:
    ServerLinks links_;
    std::string url_;
    std::optional<community::TlsPin> pin_;
    community::Charter charter_;
};

api::AuditFault describe_fault(wallet::LedgerFault const& fault, wallet::ReportDetail detail) {
    api::AuditFault described{.reason = fault.what};
    for (auto const& [head, signature] : fault.evidence) {
        described.evidence.push_back({head.number, to_hex(head.row), to_hex(signature)});
    }
    if (detail == wallet::ReportDetail::with_slips) {
        auto& slips = described.slips.emplace();
        for (auto const& [slip, order] : fault.slips) {
            slips.push_back({to_base64(slip), order.empty() ? std::nullopt : std::optional(to_base64(order))});
        }
    }
    return described;
}

template <class Fixed>
Result<Fixed> fixed_from_hex(std::string const& text) {
    QUID_TRY(bytes, from_hex(text));
    Fixed value;
    if (bytes.size() != value.bytes.size()) {
        return fail("a digest or signature has the wrong length");
    }
    std::ranges::copy(bytes, value.bytes.begin());
    return value;
}

Result<wallet::LedgerFault> read_fault(api::AuditFault const& described) {
    wallet::LedgerFault fault;
    for (auto const& row : described.evidence) {
        QUID_TRY(digest, fixed_from_hex<Digest>(row.digest));
        QUID_TRY(signature, fixed_from_hex<Signature>(row.signature));
        fault.evidence.push_back({{static_cast<std::uint32_t>(row.number), digest}, signature});
    }
    for (auto const& shown : described.slips.value_or(std::vector<api::SignedSlip>())) {
        QUID_TRY(slip, from_base64(shown.slip));
        QUID_TRY(order, from_base64(shown.order.value_or("")));
        fault.slips.push_back({std::move(slip), std::move(order)});
    }
    return fault;
}

api::MeasureKind describe_kind(ledger::MeasureKind kind) {
    switch (kind) {
    case ledger::MeasureKind::invites:
        return api::MeasureKind::invites;
    case ledger::MeasureKind::single:
        return api::MeasureKind::single;
    case ledger::MeasureKind::many:
        return api::MeasureKind::many;
    case ledger::MeasureKind::allowance:
        return api::MeasureKind::allowance;
    case ledger::MeasureKind::recovered:
        return api::MeasureKind::recovered;
    }
    return api::MeasureKind::unknown;
}

} // namespace

Result<wallet::LedgerReport> audit_publicly(community::Invite const& link, http::Route const& route,
                                            ledger::Progress const& progress) {
    PublicBank server(link, route);
    QUID_CHECK(server.fetch_charter());
    wallet::LedgerReport report;
    wallet::RowWalk const walk{server.ask(), server.charter(),
                               [&](ledger::CheckedRow const& checked) {
                                   report.newest = checked.published.row;
                                   return Result<>();
                               },
                               [&](std::uint32_t /*number*/, wallet::LedgerFault const& fault) { report.add(fault); }};
    auto const outcome = walk.run(std::nullopt, 1, progress).and_then([&](wallet::RowWalk::End /*end*/) {
        return ledger::check_current(wall_clock(), server.charter(),
                                     report.newest ? std::optional(report.newest->time) : std::nullopt);
    });
    report.problem = outcome ? "" : outcome.error().message;
    return report;
}

Result<std::vector<Result<std::string>>> check_report(community::Invite const& link, http::Route const& route,
                                                      api::AuditReport const& report) {
    PublicBank server(link, route);
    QUID_CHECK(server.fetch_charter());
    auto faults = report.faults;
    if (faults.empty() && !report.evidence.empty()) {
        // The first release reported one fault only.
        faults.push_back({.evidence = report.evidence});
    }
    std::vector<Result<std::string>> outcomes;
    outcomes.reserve(faults.size());
    for (auto const& described : faults) {
        outcomes.push_back(read_fault(described).and_then([&](wallet::LedgerFault const& fault) {
            return wallet::check_evidence(ecash::cl_scheme(), server.charter(), server.ask(), fault);
        }));
    }
    return outcomes;
}

std::vector<api::LedgerMeasure> describe_measures(ledger::Measures const& measures) {
    std::vector<api::LedgerMeasure> described;
    described.reserve(measures.size());
    for (auto const& measure : measures) {
        described.push_back({describe_kind(measure.kind), static_cast<std::int64_t>(measure.grants),
                             count(measure.credit), std::chrono::system_clock::to_time_t(measure.latest)});
    }
    return described;
}

api::AuditReport describe_audit(wallet::LedgerReport const& report, wallet::ReportDetail detail) {
    using api::AuditVerdict;
    api::AuditReport described{.verdict = report.newest ? AuditVerdict::sound : AuditVerdict::none,
                               .first_row = report.first_row};
    for (auto const& fault : report.faults()) {
        described.faults.push_back(describe_fault(fault, detail));
    }
    if (!described.faults.empty()) {
        described.verdict = AuditVerdict::faulty;
        described.reason = described.faults.front().reason;
        described.evidence = described.faults.front().evidence;
    } else if (!report.problem.empty()) {
        described.verdict = AuditVerdict::incomplete;
        described.reason = report.problem;
    }
    if (auto const& row = report.newest) {
        described.newest = api::LedgerRow{.number = row->number,
                                          .time = std::chrono::system_clock::to_time_t(row->time),
                                          .digest = to_hex(row->head().row),
                                          .accounts = row->accounts,
                                          .granted = count(row->granted),
                                          .in_accounts = count(row->granted - row->outstanding()),
                                          .in_coins = count(row->outstanding()),
                                          .measures = describe_measures(row->measures())};
        for (auto const& [price, since] : row->prices()) {
            described.newest->prices.push_back({count(price), std::chrono::system_clock::to_time_t(since)});
        }
        for (auto const& [gap, cost] : row->gaps()) {
            described.newest->gaps.push_back({std::chrono::system_clock::to_time_t(gap.noticed), gap.row, count(cost)});
        }
    }
    return described;
}

} // namespace quid::services
