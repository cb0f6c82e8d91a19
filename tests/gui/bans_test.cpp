#include "desktop.hpp"
#include "quid/p2p/trader/trade_store.hpp"
#include "quid/tests/local_community/community.hpp"

namespace quid::test {

TEST_CASE("a member sees why a peer is banned, and lifts the ban") {
    LocalCommunity community;
    auto& member = community.add_member(0);
    member.stop();
    Pseudonym cheat;
    cheat.bytes.fill(0xab);
    auto const tomorrow = wall_clock() + std::chrono::days(1);
    must(p2p::TradeStore::open(member.dir() / "trades.db"))
        ->remember({.member = cheat,
                    .address = "192.0.2.7",
                    .offences = 1,
                    .banned_until = tomorrow,
                    .reason = "it sent <b>garbage</b>",
                    .forgotten = tomorrow});
    member.start();

    Desktop desktop(member.dir());
    desktop.await_daemon();
    desktop.press({"Ctrl+2"});
    desktop.open_tab("Banned peers");
    desktop.await_text("Member abababababababab, at 192.0.2.7");
    desktop.await_text("it sent <b>garbage</b>");
    desktop.check_labels();
    desktop.click("Lift the ban");
    desktop.await_text("No peer is banned");
    CHECK(member.quid_json({"bans"}).empty());
}

} // namespace quid::test
