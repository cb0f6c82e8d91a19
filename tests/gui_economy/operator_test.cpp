#include "desktop.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"

namespace quid::test {
namespace {

void manage_bank(Desktop& desktop, std::filesystem::path const& folder) {
    desktop.choose("Manage a Bank");
    desktop.pick_file(folder);
    desktop.await_text("Your bank");
}

void take_measure(Desktop& desktop, QString const& account, QString const& action) {
    desktop.click_row("Accounts", account);
    desktop.click(action + "…");
    desktop.await_text(action + " account " + account);
    desktop.check_labels();
    desktop.click(action);
}

} // namespace

TEST_CASE("an operator invites, grants, freezes, pardons, closes and reissues") {
    LocalCommunity community;
    auto& member = community.add_member(100);
    community.add_member(200);
    Desktop desktop(member.dir());
    manage_bank(desktop, community.dir());
    desktop.open_tab("Invites");
    QString const note = "--credit=9 $(id); <b>Ada</b>";
    desktop.click("New invite");
    desktop.type("Note", note);
    desktop.click("Open the account with");
    desktop.type("Open the account with", "300");
    desktop.check_labels();
    desktop.click("Make the link");
    MemberDaemon const newcomer;
    newcomer.quid({"join", desktop.contents("Link").toStdString()});
    desktop.click("Done");
    desktop.click("New invite");
    desktop.click("Make the link");
    desktop.click("Done");
    desktop.click_row("Invites", "4");
    desktop.check_labels();
    desktop.click("Withdraw…");
    desktop.click("Withdraw");
    desktop.await_column("Invites", "Status",
                         {"Withdrawn", "Opened account 3", "Opened account 2", "Opened account 1"});

    desktop.open_tab("Accounts");
    desktop.await_column("Accounts", "Note", {"", "", note});
    desktop.click_row("Accounts", "1");
    desktop.click_row("Accounts", "3", Qt::ControlModifier);
    desktop.click("Grant…");
    desktop.type("Amount", "10");
    desktop.check_labels();
    desktop.click("Grant");
    desktop.await_column("Accounts", "Granted", {"110", "200", "310"});
    take_measure(desktop, "2", "Freeze");
    desktop.await_column("Accounts", "Status", {"Active", "Frozen", "Active"});
    desktop.click("Grant to all");
    desktop.type("Amount", "5");
    desktop.click("Grant");
    desktop.await_column("Accounts", "Granted", {"115", "200", "315"});
    desktop.check_labels();
    take_measure(desktop, "2", "Pardon");
    desktop.await_column("Accounts", "Status", {"Active", "Active", "Active"});
    take_measure(desktop, "2", "Close");
    desktop.await_column("Accounts", "Status", {"Active", "Closed", "Active"});
    take_measure(desktop, "3", "Reissue");
    MemberDaemon const heir;
    heir.quid({"join", desktop.contents("Link").toStdString()});
    desktop.click("Done");
    desktop.click("Refresh");
    desktop.await_column("Accounts", "Status", {"Active", "Closed", "Closed", "Active"});
    desktop.type("Search accounts", "ada");
    REQUIRE(soon([&] { return desktop.column("Accounts", "Account").startsWith("3"); }));
}

TEST_CASE("an operator sees the economy and changes its rules, and a member finds them in the books") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(100);
    buyer.add(seller.create(write_noise(seller / "film.mkv", 6 << 20)), seller, {"--wait"});
    REQUIRE(payments_settle({&seller, &buyer}));
    Desktop desktop(buyer.dir());
    manage_bank(desktop, community.dir());
    desktop.await_text("2 seen in the last week");
    CHECK(desktop.text().contains("Turnover\n6 credits"));
    desktop.check_labels();

    desktop.open_tab("Rules");
    desktop.click("Change the allowance");
    desktop.type("Amount", "50");
    desktop.check_labels();
    desktop.click("Save");
    desktop.await_text("seen within 30 days gets 50 credits once in 7 days");
    desktop.click("Change the price");
    desktop.type("Price", "1");
    desktop.click("Save");
    desktop.await_text("8192");
    desktop.check_labels();
    desktop.type("Price", "512");
    desktop.click("Save");
    desktop.await_text("512 credits per GiB");
    desktop.click("Change the terms");
    desktop.type("The community keeps", "12");
    desktop.check_labels();
    desktop.click("Save");
    desktop.await_text("at least 1,024 credits, of which the community keeps 12");
    desktop.check_labels();
    desktop.click("Change the allowance");
    desktop.click("Pay an allowance");
    desktop.click("Save");
    desktop.await_text("There is no allowance");
    desktop.front().close();

    community.quid({"bank", "grant", "all", "--credit", "7"});
    community.quid({"bank", "ledger"});
    buyer.call("wallet-get", {{"refresh", true}});
    buyer.quid({"audit"});
    REQUIRE(soon([&] {
        auto const measures = desktop.mirror().wallet().audit.newest.value_or(api::LedgerRow()).measures;
        return std::ranges::count(measures, api::MeasureKind::many, &api::LedgerMeasure::kind) == 1;
    }));
    desktop.press({"Ctrl+2"});
    desktop.await_text("The bank's books add up");
    desktop.check_labels();
    desktop.click("Grants and prices");
    desktop.await_column("Standard prices", "Price per GiB", {"512", "1,024"});
    CHECK(desktop.column("Grants", "Credits")
              .value(desktop.column("Grants", "Kind").indexOf("Grants to several or all")) == "14");
    desktop.check_labels();
    desktop.click("Close");
    REQUIRE(soon([&] { return desktop.mirror().facts().standard_price == 512; }));
    desktop.choose("Settings");
    desktop.open_tab("Money");
    desktop.await_text("which is now 512 credits per GiB");
    desktop.check_labels();
}

TEST_CASE("a folder that holds no bank is named as such, and left alone") {
    Daemon const daemon;
    TempFolder const elsewhere;
    Desktop desktop(daemon.dir());
    manage_bank(desktop, elsewhere.path());
    desktop.await_text("quid bank init");
    desktop.check_labels();
    CHECK(std::filesystem::is_empty(elsewhere.path()));
}

} // namespace quid::test
