// What needs no daemon.
#include "audit.hpp"
#include "desktop.hpp"
#include "quid/gui/desktop/autostart.hpp"
#include "quid/gui/desktop/sleep_guard.hpp"
#include "quid/gui/help/help_page.hpp"
#include "quid/gui/torrents/torrent_list.hpp"
#include "quid/gui/widgets/dialog.hpp"
#include "quid/tests/harness/sample_data.hpp"

#include <QDBusConnection>
#include <QDBusConnectionInterface>
#include <QDBusMessage>
#include <QDBusVirtualObject>
#include <QHeaderView>
#include <QPushButton>
#include <QScrollBar>
#include <QStandardItemModel>
#include <QTextBrowser>

namespace quid::test {
namespace {

/// A session bus of the test's own, with a desktop on it that notes who asks it to stay awake.
class PowerManager : public QDBusVirtualObject {
public:
    PowerManager(QString const& service, QString const& path) {
        auto const address = "unix:path=" + (home_ / "bus").string();
        write_text(home_ / "bus.conf", fmt::format(R"(<busconfig><type>session</type><listen>{}</listen>
            <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
            </busconfig>)",
                                                   address));
        bus_.emplace(CommandLine{"dbus-daemon", "--nofork", "--print-address", "--config-file", home_ / "bus.conf"});
        REQUIRE(eventually([&] { return !bus_->out().empty(); }));
        qputenv("DBUS_SESSION_BUS_ADDRESS", address.c_str());
        auto connection = QDBusConnection::connectToBus(address.c_str(), "desktop");
        REQUIRE(connection.registerVirtualObject(path, this));
        REQUIRE(connection.registerService(service));
    }

    ~PowerManager() override {
        QDBusConnection::disconnectFromBus("desktop");
        qputenv("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    }

    /// A request lasts as long as its connection.
    [[nodiscard]] bool is_kept_awake() const {
        return !request_.service().isEmpty() &&
               QDBusConnection("desktop").interface()->isServiceRegistered(request_.service());
    }
    [[nodiscard]] QString request() const { return request_.member() + ' ' + request_.signature(); }

private:
    [[nodiscard]] QString introspect(QString const& /*path*/) const override { return {}; }
    bool handleMessage(QDBusMessage const& message, QDBusConnection const& /*connection*/) override {
        QMetaObject::invokeMethod(this, [this, message] { request_ = message; });
        return true;
    }

    TempFolder home_;
    std::optional<Process> bus_;
    QDBusMessage request_;
};

gui::Snapshot snapshot_of(gui::Torrent const& torrent) {
    return {.torrents = {std::make_shared<gui::Torrent>(torrent)}};
}

} // namespace

TEST_CASE("the desktop is asked to stay awake while a torrent downloads, and no longer") {
    Screen const screen;
    bool const is_gnome = GENERATE(true, false);
    PowerManager manager(is_gnome ? "org.gnome.SessionManager" : "org.freedesktop.PowerManagement",
                         is_gnome ? "/org/gnome/SessionManager" : "/org/freedesktop/PowerManagement/Inhibit");
    TempFolder const folder;
    gui::Preferences preferences(folder.path());
    gui::DaemonMirror mirror({});
    gui::SleepGuard const guard(mirror, preferences, nullptr);
    auto const downloading = snapshot_of({.state = api::TorrentState::downloading, .has_metadata = true});

    mirror.accept(downloading);
    REQUIRE(soon([&] { return manager.is_kept_awake(); }));
    CHECK(manager.request() == (is_gnome ? "Inhibit susu" : "Inhibit ss"));
    mirror.accept(snapshot_of({.state = api::TorrentState::seeding, .has_metadata = true}));
    REQUIRE(soon([&] { return !manager.is_kept_awake(); }));
    mirror.accept(downloading);
    REQUIRE(soon([&] { return manager.is_kept_awake(); }));
    preferences.turn(gui::Preferences::keep_awake, false);
    mirror.accept(downloading);
    REQUIRE(soon([&] { return !manager.is_kept_awake(); }));
}

TEST_CASE("the autostart entry quotes its paths, and is off once the desktop has switched it off") {
    Screen const screen;
    auto const entry =
        std::filesystem::path(qEnvironmentVariable("XDG_CONFIG_HOME").toStdString()) / "autostart/quid-gui.desktop";
    gui::LocalDaemon const daemon({"/opt/my apps/quid", "/home/a/100% \"$x\"\nExec=y"});
    CHECK_FALSE(gui::starts_at_login(daemon));
    REQUIRE(gui::set_start_at_login(daemon, true));
    CHECK_THAT(read_text(entry),
               Catch::Matchers::EndsWith(
                   R"(Exec="/opt/my apps/quid-gui" --background --dir "/home/a/100%% \\"\\$x\\"\nExec=y")"
                   "\n"));
    CHECK(gui::starts_at_login(daemon));
    CHECK_FALSE(gui::starts_at_login(gui::LocalDaemon({"/opt/my apps/quid", "/home/a"})));
    write_text(entry, read_text(entry) + "Hidden=true\n");
    CHECK_FALSE(gui::starts_at_login(daemon));
    REQUIRE(gui::set_start_at_login(daemon, false));
    CHECK_FALSE(exists(entry));
}

TEST_CASE("columns give way in a narrow list, except those that the user chose, and an old layout shows no new ones") {
    using Model = gui::TorrentModel;
    Screen const screen;
    gui::DaemonMirror const mirror({});
    QStandardItemModel fewer_columns(0, Model::first_release_columns);
    QHeaderView old(Qt::Horizontal);
    old.setModel(&fewer_columns);
    for (auto const hidden : {Model::up, Model::ratio, Model::peers, Model::price, Model::labels, Model::added}) {
        old.hideSection(hidden);
    }
    gui::TorrentList list(mirror);
    list.columns().restore({old.saveState(), {}, Model::first_release_columns});
    list.show();
    auto const resize = [](gui::TorrentList& which, int width) {
        which.resize(width, 300);
        REQUIRE(soon([&] { return which.viewport()->width() == width; }));
    };
    resize(list, 2000);
    CHECK((list.isColumnHidden(Model::up) && list.isColumnHidden(Model::tracker)));
    CHECK_FALSE((list.isColumnHidden(Model::queue) || list.isColumnHidden(Model::lately)));

    list.columns().set_wish(Model::availability, gui::Columns::Wish::shown);
    resize(list, 600);
    CHECK(list.header()->length() <= 600);
    CHECK((list.isColumnHidden(Model::lately) && !list.isColumnHidden(Model::availability)));

    gui::TorrentList later(mirror);
    later.columns().restore(list.columns().save());
    later.show();
    resize(later, 600);
    CHECK_FALSE(later.isColumnHidden(Model::availability));
    resize(later, 2000);
    CHECK((later.isColumnHidden(Model::up) && !later.isColumnHidden(Model::lately)));
}

TEST_CASE("an unknown price is not free, and a speed is in the unit of its limit") {
    Screen const screen;
    CHECK(gui::price_text(gui::Torrent()) == "Not known yet");
    CHECK(gui::price_text(gui::Torrent{.has_metadata = true}) == "Free");
    CHECK(gui::price_text(gui::Torrent{.price = 0}) == "Free for members");
    CHECK(gui::rate_text(100 * api::bytes_per_kb) == "100 kB/s");
    CHECK(gui::rate_text(999'999) == "1.0 MB/s");
}

TEST_CASE("the manual is built in, and its links stay inside it") {
    Screen const screen;
    gui::HelpPage help;
    help.show();
    auto const& text = *help.findChild<QTextBrowser*>();
    CHECK(text.toPlainText().startsWith("The desktop client"));
    help.follow(QUrl("#keys"));
    CHECK(soon([&] { return text.verticalScrollBar()->value() > 0; }));
    help.follow(QUrl("glossary.md"));
    for (auto const* const elsewhere : {"file:///desktop.md", "https://example.org/desktop.md", "../README.md"}) {
        help.follow(QUrl(elsewhere));
        CHECK(text.toPlainText().startsWith("Glossary"));
    }
}

TEST_CASE("the audit finds what is cut off, a highlight that lies, and a stray unit") {
    Screen const screen;
    QDialog view;
    auto* const speed = gui::label("It goes at 1.5 MiB/s");
    speed->setFixedWidth(30);
    view.setLayout(gui::row({speed, gui::button("Go", [] {}, gui::Emphasis::primary), gui::button("Stop", [] {})}));
    view.findChildren<QPushButton*>().back()->setDefault(true);
    view.show();
    CHECK(cut_off_parts(view) == QStringList{"cut off: It goes at 1.5 MiB/s"});
    CHECK(misleading_buttons(view).size() == 2);
    CHECK(stray_words(view).size() == 1);
}

} // namespace quid::test
