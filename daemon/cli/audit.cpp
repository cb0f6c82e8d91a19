// `quid audit`: a member's audit by its daemon, or anyone's of the public ledger.
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/node/settings/file.hpp"
#include "quid/daemon/rpc/client.hpp"
#include "quid/daemon/services/audit_report.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <thread>

namespace quid::cli {
namespace {

/// Shows a bar only once there is something to wait for.
class AuditProgress {
public:
    void operator()(double done) {
        if (done > 0) {
            (bar_ ? *bar_ : bar_.emplace("Checking the ledger")).show(done);
        }
    }

private:
    std::optional<ProgressBar> bar_;
};

Result<api::AuditReport> audit_as_member(Arguments const& arguments) {
    rpc::Client client(arguments.dir());
    AuditProgress show;
    for (bool first = true;; first = false) {
        QUID_TRY(status, client.call(api::GetAudit{.refresh = first}));
        if (!status.progress) {
            return status.report;
        }
        show(*status.progress);
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
}

/// A member who hides its address from the bank must not show it by checking the ledger.
Result<http::Route> route_for_audit(Arguments const& arguments) {
    if (auto const proxy = arguments.parsed("--proxy", http::Proxy::parse_for_bank)) {
        return http::Route{.proxy = proxy};
    }
    if (!exists(arguments.dir() / node::settings_file_name)) {
        return http::Route();
    }
    QUID_TRY(settings, node::load_settings(arguments.dir()));
    return node::bank_route_of(settings, false);
}

Result<api::AuditReport> audit_as_anyone(Arguments const& arguments) {
    QUID_TRY(link, community::parse_link(fmt::format("{}", fmt::join(arguments.all("LINK"), " "))));
    QUID_TRY(route, route_for_audit(arguments));
    AuditProgress show;
    return services::audit_publicly(link, route, std::ref(show)).map(services::describe_audit);
}

void print_audit(api::AuditReport const& report) {
    if (auto const& row = report.newest) {
        say("Checked rows {} to {}. The last is of {:%F %R}, with the digest {}.", report.first_row, row->number,
            fmt::localtime(row->time), row->digest);
        Table table({"", ">", ""});
        table.add({"Granted", std::to_string(row->granted), "credits"});
        table.add({"  in accounts", std::to_string(row->in_accounts), "credits"});
        table.add({"  in coins", std::to_string(row->in_coins), "credits"});
        table.add({"Members", std::to_string(row->accounts), "accounts"});
        table.print();
    }
    for (auto const& head : report.evidence) {
        say("Evidence: the bank signed row {} as {}, with the signature {}", head.number, head.digest, head.signature);
    }
}

Result<> audit_community(Arguments const& arguments) {
    using enum api::AuditVerdict;
    if (arguments.has("--proxy") && !arguments.has("LINK")) {
        throw UsageError("--proxy needs a LINK. The daemon's own audit goes by the setting bank-proxy");
    }
    QUID_TRY(report, arguments.has("LINK") ? audit_as_anyone(arguments) : audit_as_member(arguments));
    arguments.has("--json") ? print_json(report) : print_audit(report);
    if (report.verdict != sound && report.verdict != none) {
        return fail("the audit {}: {}", report.verdict == faulty ? "failed" : "is incomplete",
                    report.reason.value_or("this version of Quid does not know the daemon's verdict"));
    }
    if (!arguments.has("--json")) {
        print_line(report.verdict == none  ? "The bank has published no row yet, and none is due."
                   : arguments.has("LINK") ? "The books add up. Only a member can check its own account in them."
                                           : "The books add up, and agree with this wallet's history.");
    }
    return {};
}

} // namespace

void add_audit_command(Command& quid) {
    quid.subcommand("audit", "Check the bank's public ledger, and your own account in it")
        .with_dir()
        .with_json()
        .option("--proxy", "URL", "With LINK, the SOCKS5 proxy to the bank (default: as in the daemon's settings)")
        .argument("LINK", "Check all of this community's ledger instead, with no account and no daemon",
                  Given::repeated)
        .runs(audit_community);
}

} // namespace quid::cli
