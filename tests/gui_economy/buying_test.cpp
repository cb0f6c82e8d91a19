#include "desktop.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"

namespace quid::test {

TEST_CASE("a torrent that was added in the window can be bought again") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(100);
    auto const torrent = seller.seed(write_noise(seller / "film.mkv", 6 << 20), {"--piece-size", "2M"});
    seller.quid({"publish", "1"});
    Desktop desktop(buyer.dir());
    desktop.await_daemon();
    bool is_budget_typed = false;
    SECTION("from a file") {
        desktop.drop(torrent);
    }
    SECTION("from the catalogue") {
        desktop.click("Download");
    }
    SECTION("with a budget that the user typed") {
        desktop.drop(torrent);
        desktop.type("Budget", "7");
        is_budget_typed = true;
    }
    desktop.await_text("If you buy it all");
    desktop.click("Download");
    REQUIRE(soon([&] { return desktop.column("Torrents", "Status") == QStringList{"Seeding"}; }));
    REQUIRE(soon([&] { return buyer.field(1, "ownBudget").is_null() != is_budget_typed; }));
    REQUIRE(payments_settle({&seller, &buyer}));
    remove(buyer.downloads() / "film.mkv");
    buyer.restart();
    buyer.await(1, "waitReason", "data-missing");
    if (is_budget_typed) {
        desktop.click_row("Torrents", "film.mkv");
        desktop.click("Buy again…");
        desktop.await_text("cost 6 credits");
        desktop.check_labels();
        desktop.click("Pay again");
    } else {
        buyer.quid({"buy-again", "1"});
    }
    REQUIRE(soon([&] { return buyer.field(1, "state") == "seeding" && buyer.field(1, "spent") == 12; }));
}

TEST_CASE("entries that await approval are shown to their publisher, who can edit and withdraw them") {
    LocalCommunity community;
    community.quid({"bank", "catalogue", "approve-first", "on"});
    auto& publisher = community.add_member(0);
    for (auto const& [id, name] : {std::pair("1", "film.mkv"), {"2", "album.flac"}}) {
        std::ignore = publisher.seed(write_noise(publisher / name, 1 << 20));
        publisher.quid({"publish", id, "--description", "First words"});
    }
    Desktop desktop(publisher.dir());
    desktop.await_daemon();
    desktop.press({"Ctrl+3"});
    desktop.await_text("2 of your entries await");
    desktop.check_labels();
    desktop.click("Review");
    desktop.click_row("Entries that await approval", "album.flac");
    desktop.check_labels();
    desktop.click("Withdraw…");
    desktop.click("Withdraw");
    desktop.await_column("Entries that await approval", "Name", {"film.mkv"});
    desktop.click_row("Entries that await approval", "film.mkv");
    desktop.click("Edit…");
    CHECK(desktop.contents("Description") == "First words");
    desktop.type("Description", "Better words");
    desktop.click("Save");
    desktop.click("Done");
    desktop.await_column("Entries that await approval", "Description", {"Better words"});

    community.quid({"bank", "catalogue", "pending"});
    community.quid({"bank", "catalogue", "approve", publisher.field(1, "hashString")});
    REQUIRE(soon([&] {
        publisher.call("catalogue-refresh");
        return desktop.column("Entries that await approval", "Name").isEmpty();
    }));
    desktop.click("Close");
    desktop.await_column("Catalogue", "Name", {"film.mkv"});
    CHECK_FALSE(desktop.text().contains("await"));
}

} // namespace quid::test
