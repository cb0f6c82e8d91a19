#include "desktop.hpp"
#include "quid/daemon/catalogue/server/keeper.hpp"
#include "quid/gui/browse/browse_page.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"

#include <QClipboard>
#include <QHeaderView>
#include <QLineEdit>
#include <QStatusBar>
#include <QTextDocumentFragment>
#include <QTreeView>
#include <QtTest/qtest_widgets.h>
#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>

namespace quid::test {
namespace {

bool offers(Desktop& desktop, QStringList const& names) {
    return soon([&] { return desktop.column("Catalogue", "Name") == names; });
}

/// Waits for something that the daemon learns only from its community's server.
bool after_news(Daemon const& daemon, std::function<bool()> const& condition) {
    return soon([&] { return condition() || (daemon.call("catalogue-refresh"), condition()); });
}

catalogue::Listing listing_of(int number, std::string name, std::int64_t size) {
    catalogue::Listing listing{.name = std::move(name), .size = size};
    listing.torrent.bytes.fill(0xcd);
    std::memcpy(listing.torrent.bytes.data(), &number, sizeof number);
    return listing;
}

/// As if a member who has gone had published them.
void stock(LocalCommunity const& community, std::vector<catalogue::Listing> const& listings) {
    auto const keeper = must(catalogue::server::Keeper::open(community.dir() / "catalogue.db"));
    keeper->set_daily_entries(1000);
    keeper->at_once([&] {
        for (auto const& listing : listings) {
            must(keeper->publish(wall_clock(), Pseudonym(), listing));
        }
        return 0;
    });
}

void publish_file(MemberDaemon& member, std::string const& name, std::size_t size) {
    auto const file = member.seed(write_noise(member / "shared" / name, size));
    std::string const hash = member.call("torrent-inspect", {{"filename", file}})["hash"];
    member.call("catalogue-publish", {{"hash", hash}});
}

void click_heading(Desktop& desktop, int section) {
    auto* const header = dynamic_cast<QTreeView&>(desktop.view("Catalogue")).header();
    QPoint const middle(header->sectionViewportPosition(section) + header->sectionSize(section) / 2, 8);
    QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, middle);
}

} // namespace

TEST_CASE("one member shares and publishes, and a newcomer finds it and buys it with no address typed") {
    LocalCommunity community;
    community.quid({"bank", "describe", "--name", "Field recordists", "--contact", "ada@example.org"});
    auto& seller = community.add_member(0);
    auto const album = write_noise(seller / "Café sessions.flac", 3 << 20);
    {
        Desktop desktop(seller.dir());
        desktop.await_text("Nothing has been published yet");
        desktop.check_labels();
        desktop.click("Share your own files");
        desktop.check_labels();
        CHECK_FALSE(desktop.text().contains("Trackers"));
        desktop.type("File or folder", write_noise(seller / "diary.txt", 20'000).c_str());
        desktop.click("Share");
        desktop.await_text("You are sharing diary.txt");
        desktop.click("Done");

        desktop.choose("Share Files");
        desktop.type("File or folder", album.c_str());
        desktop.click("Publish it in the catalogue");
        desktop.type("Description", "Recorded on the harbour wall");
        desktop.type("Tags", "music, live, ");
        desktop.check_labels();
        desktop.click("Share");
        desktop.await_text("It is in the catalogue");
        desktop.check_labels();
        desktop.click("Done");
        REQUIRE(offers(desktop, {"Café sessions.flac"}));
    }

    MemberDaemon buyer;
    Desktop desktop(buyer.dir(), Desktop::Visit::first);
    desktop.type("Invite link", QString::fromStdString(community.invite(100)));
    desktop.click("Join");
    desktop.click("Later");
    desktop.await_text("Field recordists");
    desktop.await_text("Contact: ada@example.org");
    REQUIRE(offers(desktop, {"Café sessions.flac"}));
    desktop.type("Search the catalogue", "diary");
    desktop.await_text("Nothing found");
    desktop.check_labels();
    desktop.type("Search the catalogue", "CAFE harb");
    REQUIRE(after_news(buyer, [&] { return desktop.text().contains("1 member is seeding it"); }));
    CHECK(desktop.column("Catalogue", "Cost") == QStringList{"3"});
    CHECK(desktop.contents("Description") == "Recorded on the harbour wall");
    desktop.check_labels();

    desktop.click("Download");
    desktop.await_text("The most it can cost");
    CHECK(desktop.text().contains("If you buy it all\n3 credits"));
    CHECK(desktop.text().contains("Your balance\n100 credits"));
    desktop.check_labels();
    desktop.click("Download");
    REQUIRE(soon([&] { return !desktop.has_dialog(); }));
    REQUIRE(soon([&] { return desktop.column("Torrents", "Status") == QStringList{"Seeding"}; }));
    CHECK(contents_of(buyer.downloads() / album.filename()) == contents_of(album));
    REQUIRE(payments_settle({&buyer, &seller}));
    CHECK(buyer.credits("total") == 97);

    desktop.click("Reachable");
    desktop.await_text(QString("can connect to you on port %1").arg(buyer.peer_port()));
    desktop.check_labels();
}

TEST_CASE("a long catalogue is paged, sorted and filtered, and outlasts its server") {
    LocalCommunity community;
    auto& member = community.add_member(0);
    std::vector<catalogue::Listing> listings;
    listings.reserve(450);
    for (int number = 1; number <= 450; ++number) {
        listings.push_back(listing_of(number, fmt::format("Volume {:03}", number), std::int64_t{number} << 20));
        listings.back().tags.push_back(number % 150 == 0 ? "rare" : "common");
    }
    stock(community, listings);
    Desktop desktop(member.dir());
    desktop.await_text("450 torrents");
    auto const names = [&] { return desktop.column("Catalogue", "Name"); };

    click_heading(desktop, 1);
    REQUIRE(soon([&] { return names().first() == "Volume 450"; }));
    click_heading(desktop, 1);
    REQUIRE(soon([&] { return names().first() == "Volume 001"; }));
    CHECK(names().last() == "…");
    QTest::keyClick(&desktop.view("Catalogue"), Qt::Key_End);
    desktop.await_text("Volume 450");
    CHECK(names().first() == "…");
    desktop.check_labels();

    // The chosen entry stays chosen when another arrives before it.
    desktop.click_row("Catalogue", "Volume 440");
    stock(community, {listing_of(1000, "Leaflet", 1000)});
    REQUIRE(after_news(member, [&] { return desktop.text().contains("451 torrents"); }));
    CHECK(desktop.text().contains("Volume 440"));

    desktop.click_row("Catalogue", "Volume 450");
    desktop.click("rare");
    REQUIRE(offers(desktop, {"Volume 150", "Volume 300", "Volume 450"}));
    desktop.check_labels();
    desktop.type("Search the catalogue", "leaflet");
    desktop.click("Show everything");
    REQUIRE(soon([&] { return names().size() == 451; }));

    // Typing goes on while the daemon hangs, and only the last search is ever shown.
    auto const* const rows = desktop.view("Catalogue").model();
    QList<int> shown;
    QObject const listener;
    QObject::connect(rows, &QAbstractItemModel::modelReset, &listener, [&] { shown.append(rows->rowCount()); });
    member.process().signal(SIGSTOP);
    desktop.type("Search the catalogue", "volume 123");
    member.process().signal(SIGCONT);
    REQUIRE(offers(desktop, {"Volume 123"}));
    CHECK(shown == QList{1});

    community.stop();
    desktop.press({"Ctrl+1"});
    desktop.press({"Ctrl+3"});
    desktop.await_text("may be out of date");
    desktop.type("Search the catalogue", "leaflet");
    REQUIRE(offers(desktop, {"Leaflet"}));
    desktop.check_labels();
}

TEST_CASE("without a community or its server, Browse says what is missing") {
    LocalCommunity community;
    MemberDaemon member;
    Desktop desktop(member.dir());
    desktop.await_text("No torrents yet");
    desktop.press({"Ctrl+3"});
    desktop.await_text("See what a community shares");
    desktop.check_labels();
    member.quid({"join", community.invite(0)});
    desktop.await_text("Nothing has been published yet");

    community.stop();
    desktop.press({"Ctrl+1"});
    desktop.press({"Ctrl+3"});
    desktop.await_text("The catalogue cannot be read");
    desktop.check_labels();
    community.start();
    desktop.click("Try again");
    desktop.await_text("Nothing has been published yet");
}

TEST_CASE("a torrent is published from its menu, and its entry is edited and withdrawn") {
    LocalCommunity community;
    auto& member = community.add_member(0);
    std::ignore = member.seed(write_noise(member / "maps.zip", 50'000));
    Desktop desktop(member.dir());
    desktop.click_row("Torrents", "maps.zip");
    desktop.choose("Publish in the Catalogue");
    desktop.type("Name", "Sea charts");
    desktop.type("Tags", QString(200, 'x'));
    desktop.click("Publish");
    desktop.await_text("200 bytes");
    desktop.type("Tags", "maps");
    desktop.type("Description", "Of the north");
    desktop.check_labels();
    desktop.click("Publish");
    desktop.await_text("It is in the catalogue");
    desktop.check_labels();
    desktop.click("Done");

    stock(community, {listing_of(1, "Another's", 1000)});
    desktop.press({"Ctrl+3"});
    desktop.await_text("2 torrents");
    desktop.click("Published by me");
    REQUIRE(offers(desktop, {"Sea charts"}));
    desktop.check_labels();
    desktop.click("Edit");
    CHECK(desktop.contents("Description") == "Of the north");
    desktop.type("Description", "");
    desktop.click("Save");
    REQUIRE(soon([&] { return !desktop.has_dialog() && desktop.contents("Description").isEmpty(); }));
    CHECK(member.call("catalogue-search", {{"ours", true}})["entries"][0]["tags"] == Json{"maps"});

    desktop.click("Withdraw");
    desktop.check_labels();
    desktop.click("Withdraw");
    desktop.await_text("You have published nothing");
    CHECK(member.torrent_count() == 1);
}

TEST_CASE("a hash from the catalogue is added, and what is free for members spends nothing") {
    LocalCommunity community;
    auto& giver = community.add_member(0);
    auto& taker = community.add_member(10);
    {
        Desktop desktop(giver.dir());
        desktop.choose("Share Files");
        desktop.type("File or folder", write_noise(giver / "gift.pdf", 2 << 20).c_str());
        desktop.click("Give it to members for free");
        desktop.click("Publish it in the catalogue");
        desktop.click("Share");
        desktop.await_text("It is in the catalogue");
    }
    Desktop desktop(taker.dir());
    desktop.await_text("Free for members");
    desktop.click("Copy magnet link");
    CHECK(QGuiApplication::clipboard()->text().endsWith("x.price=0"));
    QTest::keySequence(desktop.window().findChild<gui::BrowsePage*>()->findChild<QLineEdit*>(), QKeySequence::Paste);
    desktop.await_text("as the catalogue says");
    desktop.click("Cancel");
    desktop.choose("Add Link");
    desktop.type("Add a link", QString::fromStdString(giver.field(1, "hashString")).toUpper());
    desktop.click("Continue");
    desktop.await_text("It is free for members");
    desktop.check_labels();
    desktop.click("Download");
    REQUIRE(soon([&] { return !desktop.has_dialog(); }));
    taker.await(1, "state", "seeding");
    CHECK(taker.field(1, "budget") == 0);
    CHECK(taker.credits("total") == 10);
}

TEST_CASE("an entry that understates its size spends no more than was shown") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(100);
    std::ignore = seller.seed(write_noise(seller / "large.bin", 40 << 20));
    auto listing = listing_of(1, "Small", 1000);
    buyer.call("session-set", {{"max-price", 5000}});
    std::ranges::copy(QByteArray::fromHex(QByteArray::fromStdString(seller.field(1, "hashString"))),
                      listing.torrent.bytes.begin());
    stock(community, {listing});
    Desktop desktop(buyer.dir());
    desktop.click("Download");
    desktop.await_text("If you buy it all");
    desktop.click("Download");
    desktop.click("Not now");
    desktop.await_text("is larger than the catalogue said");
    buyer.await(1, "state", "paused");
    CHECK(buyer.field(1, "budget") <= 2);
    CHECK(buyer.field(1, "maxPrice") == 1024);
    CHECK(buyer.credits("total") >= 98);
}

TEST_CASE("a member asks for a torrent that nobody seeds, and whoever has it is told what it would earn") {
    LocalCommunity community;
    auto& holder = community.add_member(0);
    auto& asker = community.add_member(100);
    publish_file(holder, "<b>old & rare.mkv", 5 << 20);
    holder.call("torrent-stop");
    {
        Desktop desktop(asker.dir());
        REQUIRE(after_news(asker, [&] { return desktop.text().contains("Nobody is seeding it"); }));
        desktop.click("Ask for it");
        desktop.await_text("asked for once");
        CHECK(desktop.column("Catalogue", "Demand") == QStringList{"1"});
        desktop.check_labels();
    }
    Desktop desktop(holder.dir());
    auto const told = [&] { return desktop.window().statusBar()->currentMessage(); };
    REQUIRE(after_news(holder, [&] { return !told().isEmpty(); }));
    CHECK(told() == "<b>old & rare.mkv: A member has asked for it. Seeding it would earn you up to 5 credits.");
    desktop.press({"Ctrl+3"});
    desktop.await_text("You have “<b>old & rare.mkv”");
    desktop.check_labels();
    desktop.click("Seed it");
    REQUIRE(soon([&] { return !desktop.text().contains("You have “"); }));
    holder.await(1, "state", "seeding");

    publish_file(holder, "second", 1 << 20);
    publish_file(holder, "third", 2 << 20);
    holder.call("torrent-stop", {{"ids", {2, 3}}});
    for (int const id : {2, 3}) {
        asker.call("catalogue-request", {{"hash", holder.field(id, "hashString")}});
    }
    REQUIRE(after_news(holder, [&] { return desktop.text().contains("You have “third”"); }));
    desktop.click("See all 2");
    CHECK(desktop.column("Wanted torrents", "Would earn") == QStringList{"2", "1"});
    desktop.check_labels();
    desktop.click("Seed the selected");
    holder.await(2, "state", "seeding");
    holder.await(3, "state", "seeding");
}

TEST_CASE("hostile text in an entry, a notice or a contact stays text") {
    QString const name = "<h1>Big %2 <img src=x> &amp; [*]";
    QString const contact = "<a href=\"file:///etc/passwd\">help</a>";
    LocalCommunity community;
    auto& member = community.add_member(100);
    community.quid({"bank", "describe", "--name", "<i>Club</i> %1", "--contact", contact.toStdString()});
    community.quid({"bank", "notice", "<marquee>Read %1</marquee>\n" + std::string(300, 'W')});
    auto listing = listing_of(1, name.toStdString(), 1 << 20);
    listing.description = "<script>x</script>\n<a href='smb://host'>y</a>";
    listing.tags.push_back("<u>r&b</u>");
    auto widest = listing_of(2, std::string(catalogue::longest_name, 'W'), std::int64_t{1} << 40);
    widest.description.assign(catalogue::longest_description, 'W');
    for (std::size_t tag = 0; tag < catalogue::max_tags; ++tag) {
        widest.tags.push_back(fmt::format("{:w<{}}", tag, catalogue::longest_tag));
    }
    stock(community, {listing, widest});

    Desktop desktop(member.dir());
    auto const size = desktop.window().size();
    desktop.await_text("<i>Club</i> %1");
    desktop.await_text("Contact: " + contact);
    desktop.await_text("From the operator: <marquee>");
    CHECK(desktop.window().statusBar()->currentMessage().startsWith("<marquee>Read %1</marquee> W"));
    desktop.click_row("Catalogue", QString::fromStdString(widest.name));
    desktop.await_text("1.0 TiB");
    desktop.check_labels();
    CHECK(desktop.window().size() == size);

    desktop.click_row("Catalogue", name);
    desktop.await_text(name);
    CHECK(desktop.contents("Description").toStdString() == listing.description);
    auto const tip = desktop.view("Catalogue").currentIndex().siblingAtColumn(0).data(Qt::ToolTipRole).toString();
    CHECK(QTextDocumentFragment::fromHtml(tip).toPlainText() == name);
    for (auto const* const each : desktop.window().findChildren<QWidget*>()) {
        CHECK_FALSE(each->toolTip().contains("<img"));
    }
    desktop.click("<u>rb</u>");
    REQUIRE(offers(desktop, {name}));
    desktop.check_labels();

    desktop.click("Download");
    desktop.await_text("If you buy it all");
    desktop.await_text(name);
    CHECK(desktop.front().windowTitle() == "Add torrent");
    desktop.check_labels();
    desktop.click("Cancel");
    desktop.click("Report");
    desktop.await_text(name);
    desktop.type("Reason", "it is <b>markup</b>");
    desktop.check_labels();
    desktop.click("Report");
    desktop.await_text("Your report has gone");
    CHECK(community.quid({"bank", "catalogue", "reports"}).find("<b>markup</b>") != std::string::npos);

    desktop.click("Contact and notices");
    CHECK(desktop.contents("Contact") == contact);
    CHECK(desktop.contents("Notices").contains("<marquee>Read %1</marquee>\nWWW"));
    desktop.check_labels();
    desktop.click("Close");
    CHECK_FALSE(desktop.text().contains("From the operator"));
    REQUIRE(soon([&] { return member.call("community-get")["notices"][0]["new"] == false; }));
}

TEST_CASE("the settings switch the community's tracker, and give the catalogue's addresses") {
    Daemon daemon;
    Desktop desktop(daemon.dir());
    desktop.await_daemon();
    desktop.choose("Settings");
    desktop.open_tab("Community");
    REQUIRE(soon([&] { return !desktop.contents("API key").isEmpty(); }));
    auto const origin = QString("http://127.0.0.1:%1").arg(daemon.rpc_port());
    CHECK(desktop.contents("Torznab address") == origin + "/torznab");
    CHECK(desktop.contents("RSS feed") == origin + "/rss?apikey=" + desktop.contents("API key"));
    desktop.check_labels();
    desktop.click("Use the community's tracker");
    desktop.click("Save");
    REQUIRE(soon([&] { return daemon.call("session-get")["member-tracker-enabled"] == false; }));
}

} // namespace quid::test
