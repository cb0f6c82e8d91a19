#include "quid/gui/dialogs/settings_dialog.hpp"

#include "quid/gui/widgets/form.hpp"

#include <QSystemTrayIcon>
#include <QTabWidget>

#include <set>

namespace quid::gui {
namespace {

constexpr std::array desktop_switches{Preferences::close_to_tray, Preferences::notifications, Preferences::keep_daemon};

QJsonObject desktop_values(Preferences const& preferences) {
    QJsonObject values{{"theme", preferences.value("theme").toString()}};
    for (auto const& which : desktop_switches) {
        values[which.key] = preferences.is_on(which);
    }
    return values;
}

QWidget* desktop_page(Form& form) {
    auto* const page = form.begin_page();
    form.section(Words::tr("Appearance"));
    form.choice("theme", Words::tr("&Colours"),
                {{Words::tr("As the desktop"), ""}, {Words::tr("Light"), "light"}, {Words::tr("Dark"), "dark"}});
    form.section(Words::tr("In the background"));
    form.flag(Preferences::notifications.key, Words::tr("Tell me when a download finishes or needs me"));
    form.flag(Preferences::close_to_tray.key, Words::tr("Keep Quid in the tray when I close the window"))
        ->setEnabled(QSystemTrayIcon::isSystemTrayAvailable());
    form.flag(Preferences::keep_daemon.key, Words::tr("Go on sharing and earning after I quit"));
    form.hint(Words::tr("A daemon does the work, and this window only controls it. One that the window did not start "
                        "always goes on."));
    return page;
}

QWidget* downloads_page(Form& form, Session const& session) {
    auto* const page = form.begin_page();
    form.section(Words::tr("New torrents"));
    form.folder(session, "download-dir", Words::tr("Save &in"));
    form.folder(session, "watch-dir", Words::tr("&Add torrent files from"), Words::tr("No folder is watched"));
    form.flag("start-added-torrents", Words::tr("Start them at once"));
    form.section(Words::tr("Queue"));
    form.switched_number("download-queue-size", "download-queue-enabled", Words::tr("Download at most"),
                         {1, 1e6, Words::tr("at a time")});
    form.switched_number("seed-queue-size", "seed-queue-enabled", Words::tr("Seed at most"),
                         {1, 1e6, Words::tr("at a time")});
    form.section(Words::tr("Stop seeding"));
    form.switched_number("seedRatioLimit", "seedRatioLimited", Words::tr("At a ratio of"), ratio_range());
    form.optional_number("seed-time-limit", Words::tr("After"), minutes_range(), 1440);
    form.switched_number("idle-seeding-limit", "idle-seeding-limit-enabled", Words::tr("When idle for"),
                         minutes_range());
    return page;
}

/// The daemon has one setting for all labels, so they have a form of their own inside the page.
void add_label_caps(Form& form, Session const& session) {
    auto const caps = session.settings()[u"label-caps"].toObject();
    auto const capped = caps.keys();
    std::set<QString> names(capped.begin(), capped.end());
    for (auto const& [id, torrent] : session.torrents()) {
        names.insert(torrent->labels.begin(), torrent->labels.end());
    }
    if (names.empty()) {
        return;
    }
    form.section(Words::tr("The most that a label's torrents spend together"));
    auto const labels = std::make_shared<Form>(caps, form.page());
    for (auto const& name : names) {
        labels->optional_number(name, one_line(name).left(30).replace('&', "&&"), credits_range(), 1000);
    }
    form.bind("label-caps", [labels, caps] {
        auto chosen = caps;
        auto const changes = labels->changes();
        for (auto const& name : changes.keys()) {
            changes[name].isNull() ? chosen.remove(name) : void(chosen.insert(name, changes[name]));
        }
        return chosen;
    });
}

QWidget* money_page(Form& form, Session const& session) {
    auto* const page = form.begin_page();
    form.section(Words::tr("Spending"));
    form.number("max-price", Words::tr("&Pay at most"), price_range());
    form.optional_number("daily-cap", Words::tr("Each day, at most"), credits_range(), 5000);
    form.optional_number("default-budget", Words::tr("Each torrent, at most"), credits_range(), 5000);
    form.hint(Words::tr("The standard price is %1. You can give a torrent a price limit and a budget of its own, but "
                        "the daily cap always holds. A day ends at midnight UTC.")
                  .arg(price_text(session.settings()[u"standard-price"].toInteger())));
    add_label_caps(form, session);
    return scrolling(page);
}

QWidget* speed_page(Form& form) {
    auto* const page = form.begin_page();
    form.section(Words::tr("Limits"));
    form.switched_number("speed-limit-down", "speed-limit-down-enabled", Words::tr("Limit download to"), speed_range());
    form.switched_number("speed-limit-up", "speed-limit-up-enabled", Words::tr("Limit upload to"), speed_range());
    form.section(Words::tr("Slow mode"));
    form.number("alt-speed-down", Words::tr("Slow download"), speed_range());
    form.number("alt-speed-up", Words::tr("Slow upload"), speed_range());
    form.hours("alt-speed-time-begin", "alt-speed-time-end", "alt-speed-time-enabled", Words::tr("By the clock"));
    // Sums of Sunday 1, Monday 2, and so on.
    form.choice("alt-speed-time-day", Words::tr("On"),
                {{Words::tr("Every day"), 127}, {Words::tr("Weekdays"), 62}, {Words::tr("Weekends"), 65}});
    form.hint(Words::tr("Slow mode leaves room for calls and games. Its switch is at the foot of the window."));
    return page;
}

QWidget* network_page(Form& form, Session const& session) {
    bool const may_reach_out = !session.settings()[u"isolated"].toBool();
    auto* const page = form.begin_page();
    form.section(Words::tr("Connections"));
    form.number("peer-port", Words::tr("&Port"), {1, 65535});
    form.number("peer-limit-global", Words::tr("&Most peers"), {2, 65535});
    form.choice(
        "encryption", Words::tr("&Encryption"),
        {{Words::tr("Allow"), "tolerated"}, {Words::tr("Prefer"), "preferred"}, {Words::tr("Require"), "required"}});
    form.text("interface", Words::tr("Only this &interface"), Words::tr("Any. For a VPN, its name, such as tun0"));
    form.text("proxy", Words::tr("Pro&xy"), Words::tr("None, or socks5://host:port"));
    form.section(Words::tr("Finding peers"));
    form.flag("port-forwarding-enabled", Words::tr("Ask the router to forward the port"))->setEnabled(may_reach_out);
    form.flag("dht-enabled", Words::tr("Look in the DHT"))->setEnabled(may_reach_out);
    form.flag("lpd-enabled", Words::tr("Look on the local network"))->setEnabled(may_reach_out);
    form.flag("pex-enabled", Words::tr("Ask other peers"));
    return page;
}

} // namespace

void open_settings(QWidget* parent, Session& session, Preferences& preferences, SettingsPage page) {
    auto const desktop = std::make_shared<Form>(desktop_values(preferences));
    auto const daemon = std::make_shared<Form>(session.settings());
    auto* const tabs = new QTabWidget;
    tabs->addTab(desktop_page(*desktop), Words::tr("Desktop"));
    if (session.is_connected()) {
        tabs->addTab(downloads_page(*daemon, session), Words::tr("Downloads"));
        tabs->addTab(money_page(*daemon, session), Words::tr("Money"));
        tabs->addTab(speed_page(*daemon), Words::tr("Speed"));
        tabs->addTab(network_page(*daemon, session), Words::tr("Network"));
    }
    tabs->setCurrentIndex(static_cast<int>(page));

    auto* const dialog = new Dialog(parent, Words::tr("Settings"));
    dialog->set_width(88);
    dialog->arrange(column({tabs}), Words::tr("Save"), [=, &session] {
        auto const changes = daemon->changes();
        changes.isEmpty() ? dialog->accept() : dialog->submit(session, "session-set", changes);
    });
    QObject::connect(dialog, &QDialog::accepted, parent, [desktop, &preferences] {
        auto const changes = desktop->changes();
        for (auto const& key : changes.keys()) {
            preferences.setValue(key, changes[key].toVariant());
        }
        if (changes.contains(u"theme")) {
            apply_theme(changes[u"theme"].toString());
        }
    });
    dialog->open();
}

} // namespace quid::gui
