#include "desktop.hpp"
#include "quid/tests/harness/daemon.hpp"
#include "quid/tests/harness/sample_data.hpp"

#include <QDesktopServices>
#include <QNetworkAccessManager>
#include <QNetworkProxy>
#include <QNetworkReply>
#include <QScopeGuard>
#include <QTcpServer>
#include <QTcpSocket>
#include <QTextBrowser>

namespace quid::test {
namespace {

/// It answers while the test waits.
class SmallSite : public QTcpServer {
public:
    SmallSite() {
        REQUIRE(listen(QHostAddress::LocalHost));
        connect(this, &QTcpServer::newConnection, this, [this] {
            auto* const socket = nextPendingConnection();
            connect(socket, &QTcpSocket::readyRead, socket, [this, socket] {
                if (socket->peek(1 << 16).contains("\r\n\r\n")) {
                    auto const& body = pages[socket->readAll().split(' ').value(1).toStdString()];
                    socket->write(QByteArray::fromStdString(fmt::format(
                        "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}", body.size(), body)));
                    socket->disconnectFromHost();
                }
            });
        });
    }

    [[nodiscard]] std::string url(std::string_view path) const {
        return fmt::format("http://127.0.0.1:{}{}", serverPort(), path);
    }

    std::map<std::string, std::string> pages;
};

std::string fetched(QString const& address) {
    QNetworkAccessManager network;
    network.setProxy(QNetworkProxy::NoProxy);
    auto* const reply = network.get(QNetworkRequest(QUrl(address)));
    REQUIRE(soon([&] { return reply->isFinished(); }));
    return reply->readAll().toStdString();
}

} // namespace

TEST_CASE("files are opened, played and renamed, and a program only after a question") {
    Daemon daemon;
    auto const film =
        write_text(daemon / "pack/film.mp4", std::string("\0\0\0\x18", 4) + "ftypmp42" + std::string(50'000, '\1'));
    write_text(daemon / "pack/notes.txt", "Thank you for watching.\n");
    write_text(daemon / "pack/setup.desktop", "Hello\n");
    write_text(daemon / "pack/trailer.mkv", "#!/bin/sh\necho hello\n");
    daemon.create(daemon / "pack");
    daemon.await(1, "state", "seeding");
    Desktop desktop(daemon.dir());
    // Any signal with a URL can stand in for the desktop.
    QTextBrowser opener;
    QStringList opened;
    QObject::connect(&opener, &QTextBrowser::anchorClicked, [&](QUrl const& url) { opened.append(url.fileName()); });
    QDesktopServices::setUrlHandler("file", &opener, "anchorClicked");
    auto const restore = qScopeGuard([] { QDesktopServices::unsetUrlHandler("file"); });

    desktop.click_row("Torrents", "pack");
    desktop.open_tab("Files");
    desktop.double_click_row("Files", "notes.txt");
    desktop.double_click_row("Files", "film.mp4");
    CHECK(opened == QStringList{"notes.txt", "film.mp4"});
    desktop.check_labels();
    for (auto const* const program : {"setup.desktop", "trailer.mkv"}) {
        desktop.double_click_row("Files", program);
        desktop.await_text("This may be a program");
        desktop.check_labels();
        desktop.strike(Qt::Key_Return);
        REQUIRE(soon([&] { return !desktop.has_dialog(); }));
    }
    CHECK(opened.size() == 2);
    desktop.click("Open");
    desktop.await_text("This may be a program");
    desktop.strike(Qt::Key_Tab);
    desktop.check_labels();
    desktop.strike(Qt::Key_Return);
    CHECK(opened.back() == "trailer.mkv");

    desktop.click_row("Files", "notes.txt");
    desktop.click("Rename");
    desktop.type("Rename", "read me.txt");
    desktop.strike(Qt::Key_Return);
    REQUIRE(soon([&] { return exists(daemon / "pack/read me.txt") && !desktop.has_dialog(); }));

    desktop.preferences().setValue("player", QString("cp -t \"%1\"").arg((daemon / "").c_str()));
    desktop.press({"Ctrl+Y"});
    REQUIRE(
        soon([&] { return exists(daemon / "quid-play.m3u") && read_text(daemon / "quid-play.m3u").ends_with('\n'); }));
    CHECK(fetched(QString::fromStdString(read_text(daemon / "quid-play.m3u")).section('\n', 2, 2)) == read_text(film));

    desktop.choose("High");
    REQUIRE(soon([&] { return daemon.field(1, "bandwidthPriority") == 1; }));
    CHECK_FALSE(desktop.offers("Publish in the Catalogue"));
    desktop.press({"Ctrl+7"});
    REQUIRE(soon([&] { return !desktop.contents("Log").isEmpty(); }));
    desktop.check_labels();
    desktop.type("Search the log", "no line says this");
    CHECK(desktop.contents("Log").isEmpty());
}

TEST_CASE("settings give a label its folder, and an RSS rule takes what it showed") {
    Daemon maker;
    Daemon const daemon;
    Desktop desktop(daemon.dir());
    desktop.await_text("No torrents yet");
    desktop.check_labels();
    desktop.choose("Settings");
    desktop.click("Start Quid when I log in");
    desktop.open_tab("Folders");
    desktop.type("Until they are complete", (daemon / "parts").c_str());
    desktop.type("Another label", "tv");
    desktop.type("Its folder", (daemon / "tv").c_str());
    desktop.open_tab("Peers");
    desktop.type("Blocklist", write_text(daemon / "list.txt", "Some:192.0.2.1-192.0.2.9\n").c_str());
    desktop.click("Save");
    REQUIRE(soon([&] { return !desktop.has_dialog() && desktop.mirror().settings().blocklist; }));
    CHECK(desktop.mirror().settings().incomplete_dir_enabled);
    CHECK(
        std::filesystem::exists(qEnvironmentVariable("XDG_CONFIG_HOME").toStdString() + "/autostart/quid-gui.desktop"));

    SmallSite site;
    std::string items;
    for (std::string const name : {"Show.S01E01", "Other.S01E01"}) {
        site.pages['/' + name] = read_text(maker.create(write_noise(maker / name, 20'000)));
        items += fmt::format(R"(<item><title>{}</title><enclosure url="{}" type="application/x-bittorrent"/></item>)",
                             name, site.url('/' + name));
    }
    site.pages["/rss"] = "<rss version='2.0'><channel><title>News</title>" + items + "</channel></rss>";
    desktop.press({"Ctrl+6"});
    desktop.click("Add an RSS feed");
    desktop.type("Address", site.url("/rss").c_str());
    desktop.check_labels();
    desktop.strike(Qt::Key_Return);
    REQUIRE(soon([&] { return desktop.column("Items", "Name").size() == 2; }));
    desktop.open_tab("Rules");
    desktop.click("New rule");
    desktop.type("Name", "Show");
    desktop.type("Must contain", "show");
    desktop.await_column("Matches", "What it matches now", {"Show.S01E01"});
    desktop.check_labels();
    desktop.open_tab("Where it goes");
    desktop.type("Labels", "tv");
    desktop.click("Also take what is listed now");
    desktop.click("Save");
    desktop.await_column("Rules", "Spending cap", {"Only what is free"});
    desktop.check_labels();
    REQUIRE(soon([&] { return daemon.torrent_count() == 1; }));
    CHECK(daemon.field(1, "downloadDir") == (daemon / "tv").string());
    desktop.open_tab("RSS feeds");
    desktop.await_column("RSS feeds", "Name", {"News"});
    desktop.check_labels();
    desktop.open_tab("Items");
    desktop.click_row("Items", "Other.S01E01");
    desktop.click("Download");
    desktop.await_column("Items", "Status", {"Added", "Added"});
    desktop.check_labels();

    desktop.drop(maker.create(write_noise(maker / "By hand", 20'000)));
    desktop.type("Labels", "tv");
    CHECK(desktop.contents("Save in") == (daemon / "tv").c_str());
    desktop.click("Download");
    REQUIRE(soon([&] { return !desktop.has_dialog(); }));
    CHECK(daemon.field(3, "downloadDir") == (daemon / "tv").string());
}

TEST_CASE("a newcomer is offered the torrents of the old client, and sees them before they are imported") {
    Daemon maker;
    Daemon daemon(Daemon::Start::later);
    auto const old = daemon / ".config/transmission";
    auto const data = (daemon / "old data").string();
    write_noise(daemon / "old data/atlas.pdf", 40'000);
    auto const torrent = read_text(maker.create(write_noise(maker / "atlas.pdf", 40'000)));
    std::string const hash = maker.field(1, "hashString");
    write_text(old / "settings.json", "{}");
    write_text(old / "torrents" / (hash + ".torrent"), torrent);
    write_text(old / "resume" / (hash + ".resume"),
               fmt::format("d11:destination{}:{}6:labelsl4:mapse6:pausedi0ee", data.size(), data));
    write_text(old / "torrents/broken.torrent", "d4:info");
    daemon.start({"env", "XDG_CONFIG_HOME=" + old.parent_path().string()});

    Desktop desktop(daemon.dir());
    desktop.await_text("You have used Transmission");
    desktop.check_labels();
    desktop.click("Import…");
    REQUIRE(soon([&] { return desktop.contents("Its own folder") == old.c_str(); }));
    desktop.check_labels();
    desktop.click("Continue");
    desktop.await_text("1 torrent can be imported");
    desktop.await_text("Left out: 1");
    desktop.check_labels();
    CHECK(daemon.torrent_count() == 0);
    desktop.strike(Qt::Key_Return);
    desktop.await_text("Imported 1 torrent");
    desktop.click("Done");
    desktop.await_column("Torrents", "Labels", {"maps"});
    CHECK(daemon.field(1, "downloadDir") == data);
    CHECK_FALSE(desktop.text().contains("You have used"));
}

} // namespace quid::test
