#include "desktop.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"

namespace quid::test {
namespace {

void audit_tabs(Desktop& desktop, QStringList const& titles) {
    for (auto const& title : titles) {
        INFO(title);
        desktop.open_tab(title);
        desktop.check_labels();
    }
}

void tick_file(Desktop& desktop, int row) {
    auto& files = *desktop.view("Files").model();
    REQUIRE(soon([&] { return files.rowCount() > 0; }));
    files.setData(files.index(row, 0, files.index(0, 0)), Qt::Checked, Qt::CheckStateRole);
}

void add_many(Desktop& desktop, MemberDaemon& seller, MemberDaemon const& buyer) {
    auto const paid = seller.seed(write_noise(seller / "film.mkv", 2 << 20));
    auto const banned =
        seller.seed(write_noise(seller / "private.iso", 20'000),
                    {"--free", "--private", "--tracker", fmt::format("http://127.0.0.1:{}/announce", free_port())});
    auto const magnet = "magnet:?dn=unknown&xt=urn:btih:" + QString(40, 'a');
    desktop.window().take(
        {paid.c_str(), write_text(buyer / "letter.txt", "Dear reader").c_str(), banned.c_str(), magnet, paid.c_str()});
    desktop.await_column("Torrents to add", "Cost", {"2 credits", "", "Free", "Not known yet", ""});
    CHECK(desktop.text().contains("If you buy it all\n2 credits"));
    desktop.check_labels();
    desktop.strike(Qt::Key_Return);
    desktop.await_column("Torrents", "Name", {"album", "film.mkv", "private.iso", "unknown"});
    CHECK(desktop.column("Torrents", "Price per GiB") == QStringList{"1,024", "1,024", "Free", "Not known yet"});
    CHECK(buyer.field(2, "ownBudget").is_null());
    CHECK(buyer.field(4, "ownBudget") == 0);
}

void offer_only_what_works(Desktop& desktop) {
    desktop.click_row("Torrents", "unknown");
    for (auto const* const item : {"Play", "Recheck", "Save Torrent File", "Publish in the Catalogue"}) {
        CHECK_FALSE(desktop.offers(item));
    }
    desktop.click_row("Torrents", "private.iso");
    CHECK_FALSE(desktop.offers("Publish in the Catalogue"));
    desktop.choose("Budget, Price and Limits");
    desktop.await_text("A private tracker's torrent cannot have a price");
    CHECK_FALSE(desktop.offers("Serve others free at"));
    desktop.click("Cancel");
    desktop.click_row("Torrents", "album");
    desktop.choose("Budget, Price and Limits");
    desktop.await_text("you ask the torrent's own price");
    CHECK_FALSE(desktop.offers("Serve others free at"));
    audit_tabs(desktop, {"Money", "Limits"});
    desktop.click("Cancel");
}

void walk_all_pages(Desktop& desktop) {
    audit_tabs(desktop, {"Overview", "Files", "Peers", "Trackers", "Speed", "Events"});
    desktop.press({"Ctrl+2"});
    audit_tabs(desktop, {"History", "Gifts", "Machines", "Disputes", "Banned peers"});
    desktop.press({"Ctrl+3"});
    desktop.click_row("Catalogue", "album");
    for (auto const* const page : {"Browse", "Seedbox", "Patron", "RSS", "Log", "Help"}) {
        INFO(page);
        desktop.click_row("Wallet and filters", page);
        desktop.check_labels();
    }
    desktop.click_row("Wallet and filters", "Seedbox");
    desktop.strike(Qt::Key_Return);
    desktop.await_text("What the seedbox may use");
    desktop.click("Cancel");
    desktop.choose("Settings");
    audit_tabs(desktop, {"Desktop", "Downloads", "Folders", "Money", "Speed", "Network", "Peers", "Community"});
}

} // namespace

TEST_CASE("a member ticks more files, adds many torrents, and finds every view in order") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(100);
    for (auto const* const name : {"1.flac", "2.flac", "3.flac"}) {
        write_noise(seller / "album" / name, 2 << 20);
    }
    auto const album = seller.seed(seller / "album");
    seller.quid({"publish", "1"});
    buyer.call("torrent-add", {{"filename", album}, {"files-unwanted", {1, 2}}, {"peers", {seller.peer()}}});
    Desktop desktop(buyer.dir());
    desktop.await_column("Torrents", "Status", {"Seeding"});
    desktop.click_row("Torrents", "album");
    desktop.open_tab("Files");

    tick_file(desktop, 1);
    desktop.await_text("These files cost");
    CHECK(desktop.text().contains("These files cost\n2 credits"));
    CHECK_FALSE(desktop.offers("Raise"));
    desktop.click("Cancel");
    CHECK(buyer.field(1, "wanted") == Json{1, 0, 0});
    tick_file(desktop, 1);
    desktop.await_text("These files cost");
    desktop.click("Download");
    REQUIRE(soon([&] { return buyer.field(1, "spent") >= 4 && buyer.field(1, "state") == "seeding"; }));
    CHECK(buyer.field(1, "ownBudget").is_null());

    buyer.call("torrent-set", {{"ids", 1}, {"budget", 5}});
    tick_file(desktop, 2);
    desktop.await_text("These files cost");
    CHECK(desktop.offers("Raise this torrent's budget"));
    desktop.check_labels();
    desktop.strike(Qt::Key_Return);
    REQUIRE(soon([&] { return buyer.field(1, "percentComplete") == 1; }));

    add_many(desktop, seller, buyer);
    offer_only_what_works(desktop);
    walk_all_pages(desktop);
}

} // namespace quid::test
