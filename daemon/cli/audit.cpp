// `quid audit`: a member's audit by its daemon, or anyone's of the public ledger.
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/rpc/client.hpp"
#include "quid/daemon/services/audit_report.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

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

Result<rpc::Json> audit_as_member(Arguments const& arguments) {
    rpc::Client client(arguments.dir());
    AuditProgress show;
    for (bool first = true;; first = false) {
        QUID_TRY(report, client.call("wallet-audit", {{"refresh", first}}));
        if (report.at("progress").is_null()) {
            report.erase("progress");
            return report;
        }
        show(report.at("progress").get<double>());
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
}

Result<rpc::Json> audit_as_anyone(Arguments const& arguments) {
    QUID_TRY(link, community::parse_link(fmt::format("{}", fmt::join(arguments.all("LINK"), " "))));
    AuditProgress show;
    return services::audit_publicly(link, std::ref(show)).map(services::describe_audit);
}

void print_audit(rpc::Json const& report) {
    if (auto const& row = report.at("row"); !row.is_null()) {
        say("Checked rows {} to {}. The last is of {:%F %R}, with the digest {}.", report.at("first_row").dump(),
            row.at("number").dump(), fmt::localtime(row.at("time").get<std::time_t>()),
            row.at("digest").get<std::string>());
        Table table({"", ">", ""});
        table.add({"Granted", row.at("granted").dump(), "credits"});
        table.add({"  in accounts", row.at("balances").dump(), "credits"});
        table.add({"  in coins", row.at("outstanding").dump(), "credits"});
        table.add({"Members", row.at("accounts").dump(), "accounts"});
        table.print();
    }
    for (auto const& head : report.at("evidence")) {
        say("Evidence: the bank signed row {} as {}, with the signature {}", head.at("number").dump(),
            head.at("digest").get<std::string>(), head.at("signature").get<std::string>());
    }
}

Result<> audit_community(Arguments const& arguments) {
    QUID_TRY(report, arguments.has("LINK") ? audit_as_anyone(arguments) : audit_as_member(arguments));
    arguments.has("--json") ? print_json(report) : print_audit(report);
    auto const& verdict = report.at("verdict");
    if (verdict == "faulty" || verdict == "incomplete") {
        return fail("the audit {}: {}", verdict == "faulty" ? "failed" : "is incomplete",
                    report.at("reason").get<std::string>());
    }
    if (!arguments.has("--json")) {
        print_line(verdict == "none"       ? "The bank has published no row yet, and none is due."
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
        .argument("LINK", "Check all of this community's ledger instead, with no account and no daemon",
                  Given::repeated)
        .runs(audit_community);
}

} // namespace quid::cli
