#include "desktop.hpp"
#include "quid/tests/harness/daemon.hpp"
#include "quid/tests/harness/sample_data.hpp"

#include <QClipboard>
#include <QKeyEvent>
#include <QTextDocumentFragment>
#include <QTreeView>

namespace quid::test {
namespace {

bool lists(Desktop& desktop, QStringList const& names) {
    return soon([&] { return desktop.column("Torrents", "Name") == names; });
}

} // namespace

TEST_CASE("an ordinary torrent downloads without a community, and only the chosen files") {
    Daemon seeder;
    Daemon daemon;
    write_noise(seeder / "trip/photos.zip", 300'000);
    write_noise(seeder / "trip/video.mkv", 900'000);
    auto const torrent = seeder.create(seeder / "trip");

    Desktop desktop(daemon.dir(), Desktop::Visit::first);
    desktop.click("Skip for now");
    desktop.await_text("No torrents yet");
    desktop.drop(write_text(daemon / "letter.txt", "Dear reader"));
    desktop.await_text("“letter.txt” was not added.");
    desktop.click("Dismiss");

    desktop.click("Add a torrent file");
    desktop.pick_file(torrent);
    desktop.click_row("Files", "video.mkv");
    QKeyEvent space(QEvent::KeyPress, Qt::Key_Space, {});
    QApplication::sendEvent(&desktop.view("Files"), &space);
    desktop.await_text("in 1 of 2 files");
    desktop.type("Labels", "holiday, ");
    desktop.type("Save in", "not/absolute");
    desktop.click("Download");
    desktop.await_text("absolute");
    desktop.type("Save in", (daemon / "here").c_str());
    desktop.click("Download");

    desktop.await_text("No peers have been found");
    desktop.open_tab("Peers");
    desktop.click("Add a peer");
    desktop.type("Add a peer", seeder.peer().c_str());
    desktop.click("Connect");
    REQUIRE(soon([&] { return desktop.column("Torrents", "Status") == QStringList{"Seeding"}; }));
    CHECK(contents_of(daemon / "here/trip/photos.zip") == contents_of(seeder / "trip/photos.zip"));
    CHECK_FALSE(exists(daemon / "here/trip/video.mkv"));
    CHECK(daemon.field(1, "labels") == Json{"holiday"});

    desktop.open_tab("Files");
    desktop.click_row("Files", "video.mkv");
    QApplication::sendEvent(&desktop.view("Files"), &space);
    REQUIRE(soon([&] { return daemon.field(1, "wanted") == Json{1, 1}; }));

    desktop.drop(torrent);
    desktop.await_text("“trip” is already in the list.");
    CHECK(daemon.torrent_count() == 1);
}

TEST_CASE("torrents are sorted, searched, filtered, and acted on together") {
    Daemon daemon;
    for (auto const* const name : {"Part 10", "part 2", "Café"}) {
        daemon.create(write_noise(daemon.downloads() / name, 20'000));
    }
    daemon.call("torrent-set", {{"ids", 3}, {"labels", {"food"}}});
    Desktop desktop(daemon.dir());
    REQUIRE(lists(desktop, {"Café", "part 2", "Part 10"}));
    desktop.type("Search torrents", " CAFE");
    REQUIRE(lists(desktop, {"Café"}));
    desktop.type("Search torrents", "nothing");
    desktop.await_text("No torrents here");
    desktop.type("Search torrents", "");
    desktop.click_row("Wallet and filters", "food");
    REQUIRE(lists(desktop, {"Café"}));
    desktop.click_row("Wallet and filters", "All");

    desktop.click_row("Torrents", "part 2");
    desktop.click_row("Torrents", "Part 10", Qt::ControlModifier);
    desktop.press({"Ctrl+P"});
    REQUIRE(soon([&] { return desktop.column("Torrents", "Status") == QStringList{"Seeding", "Paused", "Paused"}; }));
    desktop.click_row("Wallet and filters", "Paused");
    REQUIRE(lists(desktop, {"part 2", "Part 10"}));
    desktop.click_row("Wallet and filters", "All");
    desktop.choose("Resume");
    desktop.choose("Copy Magnet Link");
    REQUIRE(soon([] { return QGuiApplication::clipboard()->text().count("magnet:?") == 2; }));

    desktop.choose("Move Files");
    desktop.type("New folder", (daemon / "moved").c_str());
    desktop.click("Apply");
    REQUIRE(soon([&] { return exists(daemon / "moved/part 2") && exists(daemon / "moved/Part 10"); }));
    daemon.await(2, "state", "seeding");
    write_text(daemon / "moved/part 2", std::string(20'000, 'x'));
    desktop.choose("Recheck");
    REQUIRE(soon([&] { return desktop.column("Torrents", "Progress") == QStringList{"100%", "0%", "100%"}; }));

    desktop.choose("Remove");
    desktop.click("Also delete the files");
    desktop.await_text("will be deleted for good");
    QKeyEvent enter(QEvent::KeyPress, Qt::Key_Return, {});
    QApplication::sendEvent(&desktop.front(), &enter);
    CHECK(daemon.torrent_count() == 3);
    desktop.choose("Remove");
    desktop.click("Also delete the files");
    desktop.click("Remove and delete");
    REQUIRE(soon([&] { return !desktop.has_dialog(); }));
    REQUIRE(lists(desktop, {"Café"}));
    REQUIRE(soon([&] { return !exists(daemon / "moved/Part 10"); }));

    desktop.click_row("Torrents", "Café");
    desktop.press(QKeySequence::Delete);
    desktop.click("Remove");
    desktop.await_text("No torrents yet");
    CHECK(exists(daemon.downloads() / "Café"));
}

TEST_CASE("markup in a torrent's name, label and comment is shown as text") {
    QString const name = "<h1>Big<img src=x> &amp; bold";
    Daemon daemon;
    auto const torrent = daemon.create(write_noise(daemon / name.toStdString(), 20'000), {"--comment", "<b>loud</b>"});
    daemon.call("torrent-set", {{"ids", 1}, {"labels", {"<i>tag</i>"}}});
    Desktop desktop(daemon.dir());
    desktop.click_row("Wallet and filters", "<i>tag</i>");
    desktop.click_row("Torrents", name);
    desktop.await_text("<b>loud</b>");
    auto const tip_shows = [&](QString const& view) {
        auto const tip = desktop.view(view).model()->index(0, 0).data(Qt::ToolTipRole).toString();
        return QTextDocumentFragment::fromHtml(tip).toPlainText();
    };
    CHECK(tip_shows("Torrents") == name);
    desktop.open_tab("Files");
    desktop.click_row("Files", name);
    CHECK(tip_shows("Files") == name);
    desktop.drop(torrent);
    desktop.await_text(name);
    desktop.check_labels();

    desktop.choose("Remove");
    desktop.await_text(name);
    desktop.check_labels();
    desktop.click("Remove");
    desktop.await_text("No torrents yet");
    desktop.drop(torrent);
    desktop.await_text("Save &in");
    desktop.await_text(name);
    desktop.check_labels();
}

TEST_CASE("settings reach the daemon, a refused one keeps the dialog open, and the layout is remembered") {
    Daemon daemon;
    daemon.create(write_noise(daemon / "a", 20'000));
    daemon.create(write_noise(daemon / "b", 30'000));
    daemon.call("torrent-set", {{"ids", 1}, {"labels", {"tv"}}});
    {
        Desktop desktop(daemon.dir());
        desktop.await_daemon();
        desktop.choose("Settings");
        desktop.check_labels();
        daemon.call("session-set", {{"speed-limit-up", 77}});
        desktop.open_tab("Money");
        desktop.click("Daily cap");
        desktop.type("Daily cap", "250");
        desktop.click("tv");
        desktop.open_tab("Network");
        desktop.type("Proxy", "nonsense");
        desktop.click("Save");
        desktop.await_text("socks5");
        desktop.type("Proxy", "");
        desktop.click("Save");
        desktop.choose("Slow Mode");
        REQUIRE(soon([&] { return daemon.call("session-get")["alt-speed-enabled"] == true; }));
        auto const settings = daemon.call("session-get");
        CHECK(settings["daily-cap"] == 250);
        CHECK(settings["label-caps"] == Json{{"tv", 1000}});
        CHECK(settings["speed-limit-up"] == 77);
        dynamic_cast<QTreeView&>(desktop.view("Torrents")).sortByColumn(1, Qt::DescendingOrder);
    }
    Desktop desktop(daemon.dir());
    REQUIRE(lists(desktop, {"b", "a"}));
}

TEST_CASE("sharing a folder says what was left out, and when nobody can find it") {
    Daemon const daemon;
    daemon.call("session-set", {{"dht-enabled", false}});
    write_noise(daemon / "photos" / "a.jpg", 20'000);
    std::filesystem::create_symlink("gone.jpg", daemon / "photos" / "b.jpg");
    Desktop desktop(daemon.dir());
    desktop.click("Share your own files");
    desktop.type("File or folder", (daemon / "photos").c_str());
    desktop.click("Private");
    desktop.click("Share");
    desktop.await_text("Nobody could find a private torrent that has no tracker");
    desktop.check_labels();
    CHECK(daemon.torrent_count() == 0);
    desktop.click("Private");
    desktop.click("Share");
    desktop.await_text("Nobody can find photos yet");
    CHECK(desktop.text().contains("b.jpg”: "));
    desktop.check_labels();
}

TEST_CASE("a saved torrent file has the trackers that were added later") {
    Daemon daemon;
    daemon.create(write_noise(daemon / "a", 20'000));
    auto const tracker = fmt::format("http://127.0.0.1:{}/announce", free_port());
    daemon.call("torrent-set", {{"ids", 1}, {"trackerAdd", {tracker}}});
    Desktop desktop(daemon.dir());
    desktop.click_row("Torrents", "a");
    desktop.choose("Save Torrent File");
    desktop.pick_file(daemon / "saved.torrent");
    REQUIRE(soon([&] { return exists(daemon / "saved.torrent"); }));
    CHECK(daemon.call("torrent-inspect", {{"filename", daemon / "saved.torrent"}})["trackers"] == Json{tracker});
}

TEST_CASE("a limit is on or off as its dialog shows it") {
    Daemon daemon;
    daemon.create(write_noise(daemon / "a", 20'000));
    Desktop desktop(daemon.dir());
    REQUIRE(lists(desktop, {"a"}));
    auto const limit_one_way = [&] {
        for (auto const* const caption : {"Limit upload to", "Limit download to"}) {
            desktop.click(caption);
            desktop.type(caption, "40");
        }
        desktop.click("Limit download to");
        desktop.click("Save");
        REQUIRE(soon([&] { return !desktop.has_dialog(); }));
    };

    desktop.choose("Settings");
    desktop.open_tab("Speed");
    limit_one_way();
    auto const settings = daemon.call("session-get");
    CHECK((settings["speed-limit-up"] == 40 && settings["speed-limit-up-enabled"] == true));
    CHECK((settings["speed-limit-down"] == 40 && settings["speed-limit-down-enabled"] == false));

    desktop.click_row("Torrents", "a");
    desktop.choose("Budget, Price and Limits");
    desktop.open_tab("Limits");
    limit_one_way();
    CHECK((daemon.field(1, "uploadLimit") == 40 && daemon.field(1, "uploadLimited") == true));
    CHECK((daemon.field(1, "downloadLimit") == 40 && daemon.field(1, "downloadLimited") == false));
    CHECK(daemon.field(1, "seedRatioMode") == 0);
    CHECK(daemon.field(1, "ownBudget").is_null());
}

} // namespace quid::test
