#include "desktop.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"

namespace quid::test {

TEST_CASE("a member unlocks the wallet, takes the account back, and replaces its phrase") {
    LocalCommunity community;
    auto& member = community.add_member(100);
    REQUIRE(eventually([&] { return member.credits("coins") > 0; }));
    auto const phrase = member.quid({"phrase", "--bare"});
    auto const file = write_text(member / "credentials" / "quid-phrase", phrase);
    member.stop();
    member.start({"env", "CREDENTIALS_DIRECTORY=" + file.parent_path().string()});
    member.quid({"keep-phrase", "credential"});
    member.restart();
    MemberDaemon thief;
    thief.quid({"restore", community.link(), "--phrase-file", file});
    REQUIRE(eventually([&] { return thief.credits("held") > 0; }));
    thief.stop();

    Desktop desktop(member.dir(), Desktop::Visit::first);
    desktop.await_daemon();
    desktop.press({"Ctrl+2"});
    desktop.await_text("The wallet is locked");
    desktop.check_labels();
    desktop.click("Type the phrase");
    desktop.type("Unlock the wallet", "not the phrase");
    desktop.click("Unlock");
    desktop.await_text("has 10 words");
    desktop.check_labels();
    desktop.type("Unlock the wallet", QString::fromStdString(phrase).trimmed());
    desktop.click("Unlock");

    desktop.await_text("Another folder has taken this account over");
    desktop.check_labels();
    desktop.click("Use the account here");
    desktop.check_labels();
    desktop.click("Take over");
    REQUIRE(soon([&] { return !desktop.has_dialog() && !desktop.text().contains("Another folder"); }));

    desktop.click("Recovery phrase");
    desktop.click("Quid keeps it in the desktop's keyring");
    desktop.await_text("no keyring can be reached");
    desktop.check_labels();
    desktop.click("Somebody else has seen it");
    desktop.check_labels();
    desktop.click("Replace the phrase");
    REQUIRE(soon([&] { return member.quid({"phrase", "--bare"}) != phrase; }));
    desktop.await_text(QString::fromStdString(member.quid({"phrase", "--bare"})).left(5));
    desktop.click("Later");
    desktop.await_text("You have not kept your recovery phrase");
    desktop.await_text("100 credits are held");
}

} // namespace quid::test
