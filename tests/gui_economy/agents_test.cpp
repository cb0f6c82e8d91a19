#include "desktop.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"

namespace quid::test {
namespace {

/// Returns its hash.
std::string publish_film(MemberDaemon& member) {
    std::ignore = member.seed(write_noise(member / "Night trains.mkv", 4 << 20));
    member.quid({"publish", "1"});
    return member.field(1, "hashString");
}

} // namespace

TEST_CASE("a seedbox is switched on, shows what its choice cost, and hands it over") {
    LocalCommunity community;
    auto& publisher = community.add_member(0);
    auto const hash = publish_film(publisher);
    community.add_member(0).call("catalogue-request", {{"hash", hash}});
    auto& owner = community.add_member(500);

    Desktop desktop(owner.dir());
    desktop.await_daemon();
    desktop.press({"Ctrl+4"});
    desktop.await_text("Let spare disk space earn credits");
    desktop.check_labels();
    desktop.click("Set it up");
    desktop.type("Disk space", "1.5");
    desktop.type("Budget", "200");
    desktop.check_labels();
    desktop.click("Switch on");
    desktop.await_text("of 1.5 GiB");
    CHECK(owner.call("seedbox-get")["budget"] == 200);
    desktop.await_column("The seedbox's choices", "Status", {"Seeding"});
    desktop.await_column("The seedbox's choices", "Spent", {"4"});
    desktop.click_row("The seedbox's choices", "Night trains.mkv");
    desktop.await_text(QString::fromStdString(owner.call("seedbox-get")["choices"][0]["reason"]).mid(1));
    desktop.check_labels();

    desktop.click("Show in my torrents");
    desktop.await_text("The seedbox chose this torrent");
    desktop.check_labels();
    desktop.click("Keep as mine");
    desktop.press({"Ctrl+4"});
    desktop.await_column("The seedbox's choices", "Status", {"Now yours"});
    desktop.click("Switch off");
    REQUIRE(soon([&] { return owner.call("seedbox-get")["on"] == false; }));
}

TEST_CASE("a patron pays a seeder, whose list shows the income and how rare the torrent is") {
    LocalCommunity community;
    auto& keeper = community.add_member(0);
    auto const hash = publish_film(keeper);
    auto& patron = community.add_member(2000);
    {
        Desktop desktop(patron.dir());
        desktop.await_daemon();
        desktop.press({"Ctrl+5"});
        desktop.await_text("Pay members to keep rare torrents");
        desktop.check_labels();
        desktop.click("Set it up");
        desktop.type("Budget", "1000");
        desktop.check_labels();
        desktop.click("Switch on");
        desktop.click("Name a torrent");
        desktop.type("Name a torrent", QString::fromStdString(hash));
        desktop.click("Look after it");
        desktop.click_row("The patron's torrents", "Night trains.mkv");
        desktop.await_text("Its seeders share");
        desktop.click("Hold a round now");
        // On a busy machine the seeder can miss a round's deadline.
        REQUIRE(soon([&] {
            auto const torrent = patron.call("patron-get")["torrents"][0];
            if (torrent["rounds"] > 0 && torrent["keepers"] == 0 && torrent["in-round"] == false) {
                std::ignore = patron.try_quid({"patron", "round", hash});
            }
            return torrent["keepers"] == 1;
        }));
        desktop.await_text("1 seeder delivered");
        desktop.check_labels();
        desktop.click("Leave alone");
        desktop.await_column("The patron's torrents", "Name", {});
    }
    Desktop desktop(keeper.dir());
    REQUIRE(soon([&] {
        auto const wages = patron.call("patron-get")["paid"].get<int>();
        return wages > 0 && desktop.column("Torrents", "Lately") == QStringList{QLocale().toString(wages)};
    }));
    desktop.await_column("Torrents", "Seeders", {"Only you"});
    desktop.check_labels();
}

} // namespace quid::test
