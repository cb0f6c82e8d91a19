#include "desktop.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"

#include <QClipboard>
#include <QKeyEvent>

namespace quid::test {
namespace {

constexpr std::size_t one_mib = 1 << 20;

void introduce(Daemon const& daemon, int id, Daemon const& peer) {
    daemon.await(id, "id", id);
    daemon.call("torrent-set", {{"ids", id}, {"peers", {peer.peer()}}});
}

bool has_status(Desktop& desktop, QString const& status) {
    return soon([&] { return desktop.column("Torrents", "Status") == QStringList{status}; });
}

} // namespace

TEST_CASE("a newcomer joins, buys a torrent, sees the balance fall, and restores the wallet elsewhere") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    auto const film = write_noise(seller / "film.mkv", 8 * one_mib);
    auto const torrent = seller.seed(film);
    MemberDaemon buyer;
    QString keepsake;
    {
        Desktop desktop(buyer.dir(), Desktop::Visit::first);
        desktop.type("Invite link", "quid://127.0.0.1:1/mistyped");
        desktop.check_labels();
        desktop.click("Join");
        desktop.await_text("mistyped or cut short");
        desktop.type("Invite link", QString::fromStdString(" " + community.invite(100)));
        desktop.click("Join");
        desktop.click("Copy both");
        keepsake = QGuiApplication::clipboard()->text();
        REQUIRE(keepsake.contains(QString::fromStdString(buyer.call("wallet-phrase")["phrase"])));
        desktop.click("Later");

        desktop.press({"Ctrl+2"});
        desktop.await_text("100 credits");
        desktop.await_text("has not published its books yet");
        community.quid({"bank", "ledger"});
        desktop.click("Check all");
        desktop.await_text("The bank's books add up");
        desktop.await_text("Money supply: 100 credits");
        desktop.await_text("You have not kept your recovery phrase");
        desktop.click("Show the phrase");
        desktop.click("I have kept both");
        desktop.click("Done");
        REQUIRE(soon([&] { return !desktop.has_dialog() && !desktop.text().contains("You have not kept"); }));

        desktop.drop(torrent);
        desktop.await_text("The most it can cost");
        desktop.check_labels();
        CHECK(desktop.text().contains("If you buy it all\n8 credits"));
        CHECK(desktop.text().contains("Your balance\n100 credits"));
        desktop.type("Budget", "3");
        desktop.await_text("The budget buys about 37%");
        desktop.click("Download");
        REQUIRE(soon([&] { return !desktop.has_dialog(); }));
        introduce(buyer, 1, seller);

        REQUIRE(has_status(desktop, "Budget used up"));
        CHECK(buyer.field(1, "spent") <= 3);
        desktop.open_tab("Peers");
        REQUIRE(soon([&] { return desktop.column("Peers", "Trade") == QStringList{"You buy"}; }));
        CHECK(desktop.column("Peers", "Price per GiB") == QStringList{"1,024"});
        desktop.open_tab("Overview");
        desktop.click("Change the budget");
        desktop.type("Budget", "20");
        desktop.check_labels();
        desktop.click("Save");

        REQUIRE(has_status(desktop, "Seeding"));
        desktop.await_text("Bought: 8.0 MiB");
        CHECK(contents_of(buyer.downloads() / "film.mkv") == contents_of(film));
        REQUIRE(payments_settle({&buyer, &seller}));
        REQUIRE(soon([&] { return desktop.column("Torrents", "Spent") == QStringList{"8"}; }));
        desktop.open_tab("Events");
        REQUIRE(soon([&] { return !desktop.column("Events", "What happened").filter("Bought ").isEmpty(); }));

        desktop.press({"Ctrl+2"});
        desktop.await_text("92 credits");
        desktop.await_text("Spent 8");
        REQUIRE(soon([&] { return desktop.column("History", "Credits") == QStringList{"−8", "+100"}; }));
        desktop.type("Search the history", "FILM");
        REQUIRE(soon([&] { return desktop.column("History", "What") == QStringList{"Purchase"}; }));
        desktop.click("Export CSV");
        desktop.pick_file(buyer / "history.csv");
        REQUIRE(soon([&] { return exists(buyer / "history.csv"); }));
        CHECK(read_text(buyer / "history.csv") ==
              buyer.call("wallet-history", {{"search", "film"}, {"csv", true}})["csv"].get<std::string>());
        desktop.check_labels();
    }
    buyer.stop();

    MemberDaemon heir;
    Desktop desktop(heir.dir(), Desktop::Visit::first);
    desktop.click("I am a member already");
    desktop.type("Community link", keepsake.section('\n', 1, 1).section(": ", 1));
    desktop.type("Recovery phrase", keepsake.section('\n', 0, 0).section(": ", 1).toUpper());
    desktop.click("Restore");
    desktop.press({"Ctrl+2"});
    desktop.await_text("92 credits");
}

TEST_CASE("the dialog's cost and budget are the daemon's, and follow the files and the price limit") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(100);
    write_noise(seller / "album" / "1.flac", 3 * one_mib);
    write_noise(seller / "album" / "2.flac", 5 * one_mib);
    auto const torrent = seller.seed(seller / "album");
    Desktop desktop(buyer.dir());
    desktop.await_daemon();
    desktop.drop(torrent);
    desktop.await_text("The most it can cost");
    CHECK(desktop.text().contains("If you buy it all\n8 credits"));

    auto& files = *desktop.view("Files").model();
    files.setData(files.index(1, 0, files.index(0, 0)), Qt::Unchecked, Qt::CheckStateRole);
    desktop.type("Price limit", "4096");
    desktop.click("Download");
    REQUIRE(soon([&] { return !desktop.has_dialog(); }));
    auto const quote = buyer.call("torrent-cost", {{"id", 1}});
    CHECK(quote["cost"] == 3);
    CHECK(buyer.field(1, "maxPrice") == 4096);
    CHECK(buyer.field(1, "budget") == quote["budget"]);
}

TEST_CASE("a file is shared at a price, and its magnet link spends nothing until the cost is agreed") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(100);
    auto const album = write_noise(seller / "album.flac", 4 * one_mib);
    QString magnet;
    {
        Desktop desktop(seller.dir());
        desktop.click("Share your own files");
        desktop.check_labels();
        desktop.type("File or folder", (seller / "absent").c_str());
        desktop.click("Share");
        desktop.await_text("absent");
        desktop.type("File or folder", album.c_str());
        desktop.type("Price", "2048");
        desktop.click("Share");
        desktop.click("Copy magnet link");
        magnet = QGuiApplication::clipboard()->text();
        desktop.click("Save torrent file");
        desktop.pick_file(seller / "saved.torrent");
        REQUIRE(soon([&] { return exists(seller / "saved.torrent"); }));
        desktop.click("Done");
        auto const saved = seller.call("torrent-inspect", {{"filename", seller / "saved.torrent"}});
        CHECK(saved["price"] == 2048);
        CHECK(magnet.contains(QString::fromStdString(saved["hash"])));
    }

    Desktop desktop(buyer.dir());
    desktop.await_daemon();
    desktop.paste("  " + magnet + "&x.pe=" + seller.peer().c_str() + "\r\n");
    desktop.await_text("shows you the cost before it spends");
    desktop.click("Download");
    desktop.await_text("The price is above your price limit");
    QKeyEvent stray_enter(QEvent::KeyPress, Qt::Key_Return, {});
    QApplication::sendEvent(&desktop.front(), &stray_enter);
    REQUIRE_FALSE(desktop.has_dialog());
    REQUIRE(has_status(desktop, "Needs your go-ahead"));
    CHECK(buyer.field(1, "budget") == 0);
    CHECK(buyer.credits("total") == 100);

    desktop.click("See the cost");
    desktop.click("Accept this price");
    desktop.await_text("at 2,048 credits per GiB");
    desktop.click("Download");
    REQUIRE(has_status(desktop, "Seeding"));
    REQUIRE(payments_settle({&buyer, &seller}));
    CHECK(buyer.credits("total") == 92);
}

} // namespace quid::test
