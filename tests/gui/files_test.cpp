#include "desktop.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"

namespace quid::test {

TEST_CASE("a file in a download's way is kept or replaced, as the user chooses") {
    Daemon seeder;
    Daemon const daemon;
    auto const film = write_noise(seeder / "film.mkv", 300'000);
    auto const edited = "my tags" + read_text(film).substr(7);
    write_text(daemon.downloads() / "film.mkv", edited);
    daemon.quid({"add", seeder.create(film), "--peer", seeder.peer()});

    Desktop desktop(daemon.dir());
    desktop.click_row("Torrents", "film.mkv");
    desktop.await_text("matches the torrent only in part");
    bool const keeps = GENERATE(true, false);
    if (keeps) {
        desktop.click("Keep both");
    } else {
        desktop.click("Replace…");
        desktop.await_text("cannot be undone");
        desktop.check_labels();
        CHECK(read_text(daemon.downloads() / "film.mkv") == edited);
        desktop.click("Overwrite");
    }
    REQUIRE(soon([&] { return daemon.field(1, "state") == "seeding"; }));
    CHECK(read_text(daemon.downloads() / "film.mkv") == (keeps ? edited : read_text(film)));
    CHECK(daemon.field(1, "name") == (keeps ? "film (1).mkv" : "film.mkv"));
}

TEST_CASE("a bought file that is gone is bought again once the user has seen the cost") {
    LocalCommunity bank;
    auto& seller = bank.add_member(0);
    auto& buyer = bank.add_member(100);
    buyer.add(seller.create(write_noise(seller / "film.mkv", 3 << 20)), seller, {"--wait"});
    remove(buyer.downloads() / "film.mkv");
    buyer.restart();

    Desktop desktop(buyer.dir());
    desktop.click_row("Torrents", "film.mkv");
    desktop.click("Buy again…");
    desktop.await_text("cost 3 credits");
    CHECK(buyer.field(1, "spent") == 3);
    desktop.click("Pay again");
    REQUIRE(soon([&] { return buyer.field(1, "state") == "seeding"; }));
    CHECK(contents_of(buyer.downloads() / "film.mkv") == contents_of(seller / "film.mkv"));
}

} // namespace quid::test
