#include "quid/daemon/services/audit_report.hpp"

#include "quid/cashlib/bank/ledger_source.hpp"
#include "quid/cashlib/ledger/auditor.hpp"
#include "quid/cashlib/wallet/bank_client.hpp"
#include "quid/daemon/services/links.hpp"

namespace quid::services {

Result<wallet::LedgerReport> audit_publicly(community::Invite const& link, http::Route const& route,
                                            ledger::Progress const& progress) {
    ServerLinks links([&] { return route; });
    std::optional<community::TlsPin> pin;
    auto const ask = [&](bank::Request const& request) {
        return links.ask_bank(link.bank_url, pin, encode(request), wallet::Asker::anyone).and_then(decode<bank::Reply>);
    };
    community::Charter charter(link.community);
    QUID_CHECK(wallet::extend_charter(charter, ask));
    pin = charter.current().bank.pin;

    ledger::Auditor auditor(bank::ledger_source(ask), charter);
    Result<bool> advanced = true;
    for (double done = 0; advanced && *advanced; ++done) {
        advanced = auditor.advance([&](double part) { progress((done + part) / auditor.published()); });
    }
    wallet::LedgerReport report;
    if (auditor.last()) {
        report.newest = auditor.last()->published.row;
    }
    auto const outcome = advanced.and_then([&](bool) {
        return ledger::check_current(wall_clock(), charter,
                                     report.newest ? std::optional(report.newest->time) : std::nullopt);
    });
    if (!outcome && !outcome.error().is_verdict()) {
        report.problem = outcome.error().message;
    } else if (!outcome) {
        report.fault = {outcome.error().message, auditor.evidence()};
    }
    return report;
}

api::AuditReport describe_audit(wallet::LedgerReport const& report) {
    using api::AuditVerdict;
    api::AuditReport described{.verdict = report.newest ? AuditVerdict::sound : AuditVerdict::none,
                               .first_row = report.first_row};
    if (report.fault) {
        described.verdict = AuditVerdict::faulty;
        described.reason = report.fault->what;
        for (auto const& [head, signature] : report.fault->evidence) {
            described.evidence.push_back({head.number, to_hex(head.row), to_hex(signature)});
        }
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
                                          .in_coins = count(row->outstanding())};
    }
    return described;
}

} // namespace quid::services
