#include "desktop.hpp"
#include "quid/tests/local_community/community.hpp"

#include <QClipboard>

namespace quid::test {
namespace {

QString send_gift(Desktop& desktop, QString const& amount) {
    desktop.click("Send a gift");
    desktop.type("Amount", amount);
    desktop.click("Make the link");
    auto link = desktop.contents("Link");
    desktop.check_labels();
    desktop.click("Done");
    return link;
}

QString first_line(std::string const& output) {
    return QString::fromStdString(output).section('\n', 0, 0);
}

} // namespace

TEST_CASE("a member sends gifts, sees one received, takes one back, and receives another's") {
    LocalCommunity community;
    auto& giver = community.add_member(500);
    auto& other = community.add_member(0);
    Desktop desktop(giver.dir());
    desktop.await_daemon();
    desktop.press({"Ctrl+2"});
    desktop.click("Send a gift");
    desktop.type("Amount", "501");
    CHECK_FALSE(desktop.offers("Make the link"));
    desktop.check_labels();
    desktop.click("Cancel");

    other.quid({"receive", send_gift(desktop, "120").toStdString()});
    auto const regretted = send_gift(desktop, "30");
    desktop.await_text("350 credits");
    desktop.open_tab("Gifts");
    desktop.click("Ask the bank");
    desktop.await_column("Gifts", "Status", {"Not received yet", "Received"});
    desktop.click_row("Gifts", desktop.column("Gifts", "Made").front());
    desktop.click("Copy link");
    CHECK(QGuiApplication::clipboard()->text() == regretted);
    desktop.check_labels();
    desktop.click("Take back");
    desktop.await_text("you get back 30 credits");
    desktop.check_labels();
    desktop.click("Take it back");
    desktop.await_column("Gifts", "Status", {"Taken back", "Received"});
    CHECK(other.try_quid({"receive", regretted.toStdString()}).status == 1);

    auto const returned = first_line(other.quid({"send", "20"}));
    desktop.paste(returned);
    CHECK(desktop.contents("Gift link") == returned);
    desktop.check_labels();
    desktop.click("Receive");
    desktop.await_text("You have received 20 credits");
    desktop.check_labels();
    desktop.click("Done");
    desktop.await_text("400 credits");
    desktop.open_tab("History");
    REQUIRE(soon([&] { return desktop.column("History", "What").count("Gift received") == 2; }));
    CHECK(desktop.column("History", "What").count("Gift sent") == 2);
    desktop.check_labels();
}

TEST_CASE("a newcomer joins by an invite that a member has paid for") {
    LocalCommunity community;
    community.quid({"bank", "member-invites", "on", "--least", "100", "--fee", "10"});
    auto& sponsor = community.add_member(500);
    QString link;
    {
        Desktop desktop(sponsor.dir());
        desktop.await_daemon();
        desktop.press({"Ctrl+2"});
        desktop.click("Send a gift");
        desktop.type("Amount", "5");
        desktop.click("For a newcomer, as an invite");
        desktop.await_text("opens an account with 90 credits");
        desktop.check_labels();
        desktop.click("Make the link");
        link = desktop.contents("Link");
    }
    MemberDaemon const newcomer;
    Desktop desktop(newcomer.dir(), Desktop::Visit::first);
    desktop.type("Invite link", link);
    desktop.check_labels();
    desktop.click("Join");
    desktop.await_text("Your recovery phrase");
    desktop.click("Later");
    desktop.press({"Ctrl+2"});
    desktop.await_text("90 credits");

    community.quid({"bank", "close", newcomer.call("wallet-get")["account_number"].dump()});
    newcomer.call("wallet-get", {{"refresh", true}});
    desktop.await_text("The account is closed");
    REQUIRE(soon([&] { return desktop.text().contains("Out of reach"); }));
    CHECK_FALSE(desktop.text().contains("Ready to spend"));
    CHECK_FALSE(desktop.offers("Send a gift"));
    desktop.check_labels();
}

TEST_CASE("a second machine is linked without a phrase, listed, and removed") {
    LocalCommunity community;
    auto& first = community.add_member(500);
    MemberDaemon const second;
    QString link;
    {
        Desktop desktop(first.dir());
        desktop.await_daemon();
        desktop.press({"Ctrl+2"});
        desktop.open_tab("Machines");
        desktop.click("Link a machine");
        desktop.check_labels();
        desktop.click("Make the link");
        link = desktop.contents("Link");
        desktop.check_labels();
        desktop.click("Done");
        desktop.await_column("Machines", "Role", {"Has the recovery phrase", "Its link is not used yet"});
        desktop.check_labels();
    }
    {
        Desktop desktop(second.dir(), Desktop::Visit::first);
        desktop.type("Invite link", link);
        desktop.click("Join");
        desktop.press({"Ctrl+2"});
        desktop.open_tab("Machines");
        desktop.await_column("Machines", "Role", {"Has the recovery phrase", "Linked"});
        CHECK_FALSE(desktop.text().contains("You have not kept"));
        desktop.check_labels();
    }
    {
        Desktop desktop(first.dir());
        desktop.await_daemon();
        desktop.press({"Ctrl+2"});
        desktop.open_tab("Machines");
        desktop.click("Ask the bank");
        desktop.await_column("Machines", "Role", {"Has the recovery phrase", "Linked"});
        auto& machines = desktop.view("Machines");
        machines.setCurrentIndex(machines.model()->index(1, 0));
        desktop.click("Remove…");
        desktop.check_labels();
        desktop.click("Remove");
        desktop.await_column("Machines", "Role", {"Has the recovery phrase"});
    }
    second.call("wallet-get", {{"refresh", true}});
    Desktop desktop(second.dir());
    desktop.await_daemon();
    desktop.press({"Ctrl+2"});
    desktop.await_text("This machine has left the account");
    CHECK_FALSE(desktop.text().contains("Ready to spend"));
    desktop.check_labels();
}

} // namespace quid::test
