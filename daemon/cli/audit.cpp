// `quid audit`: a member's audit by its daemon, or anyone's of the public ledger and of a member's evidence.
#include "quid/base/files.hpp"
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/measures.hpp"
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
        QUID_TRY(status, client.call(api::GetAudit{.refresh = first, .all = first && arguments.has("--all")}));
        if (!status.progress && !status.report.faults.empty() && arguments.has("--json")) {
            QUID_TRY(whole, client.call(api::GetAudit{.slips = true}));
            return whole.report;
        }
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

Result<community::Invite> link_to_audit(Arguments const& arguments) {
    return community::parse_link(fmt::format("{}", fmt::join(arguments.all("LINK"), " ")));
}

Result<api::AuditReport> audit_as_anyone(Arguments const& arguments) {
    QUID_TRY(link, link_to_audit(arguments));
    QUID_TRY(route, route_for_audit(arguments));
    AuditProgress show;
    QUID_TRY(report, services::audit_publicly(link, route, std::ref(show)));
    return services::describe_audit(report, wallet::ReportDetail::with_slips);
}

/// The report's own words are never shown: its author could write anything.
Result<> check_evidence_file(Arguments const& arguments, std::filesystem::path const& file) {
    constexpr std::size_t largest_report = std::size_t{64} << 20U;
    if (!arguments.has("LINK") || arguments.has("--json") || arguments.has("--all")) {
        throw UsageError("--evidence needs a link of the community, and takes neither --json nor --all");
    }
    QUID_TRY(link, link_to_audit(arguments));
    QUID_TRY(route, route_for_audit(arguments));
    QUID_TRY(bytes, read_file(file, largest_report));
    auto const report = api::parse_output<api::AuditReport>(as_text(bytes));
    if (!report) {
        return fail("{} is not the output of `quid audit --json`: {}", file.string(), report.error().message);
    }
    QUID_TRY(outcomes, services::check_report(link, route, *report));
    for (int number = 1; auto const& outcome : outcomes) {
        say("Fault {} {}: {}.", number++,
            outcome                        ? "is proved"
            : outcome.error().is_verdict() ? "is not proved"
                                           : "could not be checked",
            outcome ? *outcome : outcome.error().message);
    }
    if (std::ranges::any_of(outcomes, [](auto const& outcome) { return outcome.has_value(); })) {
        return fail("the audit failed: the evidence proves a fault of the bank");
    }
    if (std::ranges::any_of(outcomes, [](auto const& outcome) { return !outcome.error().is_verdict(); })) {
        return fail("the audit is incomplete: some evidence could not be checked");
    }
    print_line("The file proves no fault of the bank.");
    return {};
}

void print_audit(api::AuditReport const& report) {
    if (auto const& row = report.newest) {
        say("Checked rows {} to {}. The last is of {:%F %R}, with the digest {}.", report.first_row, row->number,
            fmt::localtime(row->time), row->digest);
        Table table({"", ">", ""});
        table.add({"Granted", std::to_string(row->granted), "credits"});
        table.add({"  in accounts", std::to_string(row->in_accounts), "credits"});
        table.add({"  in coins", std::to_string(row->in_coins), "credits"});
        table.add({"Held in", std::to_string(row->accounts), "accounts"});
        table.print();
        print_measures(row->measures);
        for (auto const& [price, since] : row->prices) {
            say("Standard price from {:%F %R}: {} credits a GiB.", fmt::localtime(since), price);
        }
        for (auto const& gap : row->gaps) {
            say("Gap: on {:%F %R} the bank found that it had lost a part of its history before row {}. It has granted "
                "{} "
                "credits to make up for that.",
                fmt::localtime(gap.noticed), gap.row, gap.cost);
        }
    }
    for (auto const& fault : report.faults) {
        say("Fault: {}.", fault.reason);
        for (auto const& head : fault.evidence) {
            say("Evidence: the bank signed row {} as {}, with the signature {}", head.number, head.digest,
                head.signature);
        }
    }
    if (!report.faults.empty()) {
        print_line("With --json, this command prints all the evidence, for others to check.");
    }
}

Result<> audit_community(Arguments const& arguments) {
    using enum api::AuditVerdict;
    if (arguments.has("--proxy") && !arguments.has("LINK")) {
        throw UsageError("--proxy needs a LINK. The daemon's own audit goes by the setting bank-proxy");
    }
    if (auto const file = arguments.path("--evidence")) {
        return check_evidence_file(arguments, *file);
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
        .flag("--all", "Check every row anew, also those from before you joined")
        .option("--evidence", "FILE", "With a LINK: check the faults in another member's `quid audit --json`")
        .argument("LINK", "Check all of this community's ledger instead, with no account and no daemon",
                  Given::repeated)
        .runs(audit_community);
}

} // namespace quid::cli
