#include "quid/gui/dialogs/settings_dialog.hpp"

#include "quid/daemon/rpc/schema/catalogue.hpp"
#include "quid/gui/desktop/autostart.hpp"
#include "quid/gui/desktop/playing.hpp"
#include "quid/gui/dialogs/blocklist_line.hpp"
#include "quid/gui/dialogs/settings_edit.hpp"

#include <QLineEdit>
#include <QSystemTrayIcon>
#include <QTabWidget>

#include <set>

namespace quid::gui {
namespace {

using api::Settings;

Editable<int> theme_choice(Preferences& preferences) {
    static QStringList const themes{"", "light", "dark"};
    return {static_cast<int>(themes.indexOf(preferences.value("theme").toString())), [&preferences](int chosen) {
                preferences.setValue("theme", themes.at(chosen));
                apply_theme(themes.at(chosen));
            }};
}

QWidget* desktop_page(Form& form, Preferences& preferences, DaemonMirror& daemon) {
    auto const preference = [&preferences](Switch which) {
        return Editable<bool>(preferences.is_on(which),
                              [&preferences, which](bool on) { preferences.turn(which, on); });
    };
    auto* const page = form.begin_page();
    form.section(Words::tr("Appearance"));
    form.choice(theme_choice(preferences), Words::tr("&Colours"),
                {{Words::tr("As the desktop"), 0}, {Words::tr("Light"), 1}, {Words::tr("Dark"), 2}});
    form.section(Words::tr("Playing"));
    form.text(
        {preferences.value("player").toString().toStdString(),
         [&preferences](std::string const& chosen) { preferences.setValue("player", QString::fromStdString(chosen)); }},
        Words::tr("&Player"), usual_player().isEmpty() ? Words::tr("The desktop's") : usual_player());
    form.section(Words::tr("In the background"));
    form.flag({starts_at_login(daemon.local_daemon()),
               [&daemon](bool on) {
                   if (auto const done = set_start_at_login(daemon.local_daemon(), on); !done) {
                       Q_EMIT daemon.refused(sentence(done.error()));
                   }
               }},
              Words::tr("Start Quid when I log in"));
    form.flag(preference(Preferences::keep_awake), Words::tr("Keep the computer awake while it downloads"));
    form.flag(preference(Preferences::notifications),
              Words::tr("Tell me of downloads that complete or need me, and of my community's news"));
    form.flag(preference(Preferences::close_to_tray), Words::tr("Keep Quid in the tray when I close the window"))
        ->setEnabled(QSystemTrayIcon::isSystemTrayAvailable());
    form.flag(preference(Preferences::keep_daemon), Words::tr("Go on sharing and earning after I quit"));
    form.hint(Words::tr("A daemon does the work, and this window only controls it. One that the window did not start "
                        "always goes on."));
    return page;
}

/// Those that torrents have, and those that a setting names.
template <class Value>
std::set<QString> known_labels(DaemonMirror const& daemon, std::map<std::string, Value> const& by_label) {
    std::set<QString> names;
    for (auto const& [name, value] : by_label) {
        names.insert(QString::fromStdString(name));
    }
    for (auto const& [id, torrent] : daemon.torrents()) {
        names.insert(torrent->labels.begin(), torrent->labels.end());
    }
    return names;
}

QString label_caption(QString const& name) {
    return one_line(name).left(30).replace('&', "&&");
}

QWidget* folders_page(Form& form, SettingsEdit& setting, DaemonMirror const& daemon) {
    auto* const page = form.begin_page();
    form.section(Words::tr("New torrents"));
    form.folder(daemon, setting(&Settings::download_dir), Words::tr("Save &in"));
    form.folder(daemon, setting.switched(&Settings::incomplete_dir, &Settings::incomplete_dir_enabled),
                Words::tr("Until they are &complete"), Words::tr("The same folder"));
    form.folder(daemon, setting(&Settings::watch_dir), Words::tr("&Add torrent files from"),
                Words::tr("No folder is watched"));
    form.section(Words::tr("New torrents with a label"));
    for (auto const& name : known_labels(daemon, setting.found.label_dirs)) {
        form.folder(daemon, setting.folder_of(name.toStdString()), label_caption(name), Words::tr("The usual folder"));
    }
    auto const* const another = form.text({"", [](std::string const&) {}}, Words::tr("Another &label"), {});
    form.folder(daemon,
                {"",
                 [&setting, another](std::string const& folder) {
                     setting.folder_of(another->text().trimmed().toStdString()).change(folder);
                 }},
                Words::tr("Its &folder"));
    return scrolling(page);
}

QWidget* downloads_page(Form& form, SettingsEdit& setting) {
    auto* const page = form.begin_page();
    form.section(Words::tr("New torrents"));
    form.flag(setting(&Settings::start_added_torrents), Words::tr("Start them at once"));
    form.number(setting(&Settings::rss_interval_minutes), Words::tr("Read &RSS feeds every"),
                range_of(&Settings::rss_interval_minutes, Words::tr("minutes")));
    form.section(Words::tr("Queue"));
    form.switched_number(setting(&Settings::download_queue_size), setting(&Settings::download_queue_enabled),
                         Words::tr("Download at most"), {1, 1e6, Words::tr("at a time")});
    form.switched_number(setting(&Settings::seed_queue_size), setting(&Settings::seed_queue_enabled),
                         Words::tr("Seed at most"), {1, 1e6, Words::tr("at a time")});
    form.section(Words::tr("Stop seeding"));
    form.switched_number(setting(&Settings::ratio_limit), setting(&Settings::ratio_limit_enabled),
                         Words::tr("At a ratio of"), ratio_range());
    form.optional_number(setting(&Settings::seed_time_limit), Words::tr("After"), minutes_range(), 1440);
    form.switched_number(setting(&Settings::idle_limit), setting(&Settings::idle_limit_enabled),
                         Words::tr("When idle for"), minutes_range());
    return page;
}

void add_label_caps(Form& form, SettingsEdit& setting, DaemonMirror const& daemon) {
    auto const names = known_labels(daemon, setting.found.label_caps);
    if (names.empty()) {
        return;
    }
    form.section(Words::tr("Spending caps, for all the torrents of a label together"));
    for (auto const& name : names) {
        form.optional_number(setting.cap_of(name.toStdString()), label_caption(name), credits_range(), 1000);
    }
}

QWidget* money_page(Form& form, SettingsEdit& setting, DaemonMirror const& daemon) {
    auto* const page = form.begin_page();
    form.section(Words::tr("Spending"));
    if (daemon.facts().max_price_is_standard) {
        setting.found.max_price.reset();
    }
    form.optional_number(setting(&Settings::max_price), Words::tr("&Price limit"), price_range(),
                         daemon.facts().standard_price);
    form.optional_number(setting(&Settings::daily_cap), Words::tr("Daily cap"), credits_range(), 5000);
    form.optional_number(setting(&Settings::default_budget), Words::tr("Default budget"), credits_range(), 5000);
    form.hint(Words::tr("Without a tick, the price limit is the standard price, which is now %1. You can "
                        "give a torrent a price limit and a budget of its own, but "
                        "the daily cap always holds. A day ends at midnight UTC.")
                  .arg(price_text(daemon.facts().standard_price)));
    add_label_caps(form, setting, daemon);
    return scrolling(page);
}

QWidget* speed_page(Form& form, SettingsEdit& setting) {
    auto* const page = form.begin_page();
    form.section(Words::tr("Limits"));
    form.switched_number(setting(&Settings::speed_limit_down), setting(&Settings::speed_limit_down_enabled),
                         Words::tr("Limit download to"), speed_range());
    form.switched_number(setting(&Settings::speed_limit_up), setting(&Settings::speed_limit_up_enabled),
                         Words::tr("Limit upload to"), speed_range());
    form.section(Words::tr("Slow mode"));
    form.number(setting(&Settings::alt_speed_down), Words::tr("Slow download"), speed_range());
    form.number(setting(&Settings::alt_speed_up), Words::tr("Slow upload"), speed_range());
    form.hours(setting(&Settings::alt_speed_time_begin), setting(&Settings::alt_speed_time_end),
               setting(&Settings::alt_speed_time_enabled), Words::tr("By the clock"));
    // Sums of Sunday 1, Monday 2, and so on.
    form.choice(setting(&Settings::alt_speed_time_day), Words::tr("On"),
                {{Words::tr("Every day"), 127}, {Words::tr("Weekdays"), 62}, {Words::tr("Weekends"), 65}});
    form.hint(Words::tr("Slow mode leaves room for calls and games. Its switch is at the foot of the window."));
    return page;
}

QWidget* network_page(Form& form, SettingsEdit& setting, DaemonMirror const& daemon) {
    auto* const page = form.begin_page();
    form.section(Words::tr("Connections"));
    // The daemon reports the port that it found, also where none is set.
    auto const port = setting(&Settings::peer_port);
    form.number(Editable<std::int64_t>(port.value.value_or(0), port.change), Words::tr("&Port"), {1, 65535});
    form.number(setting(&Settings::peer_limit), Words::tr("&Most peers"), {2, 65535});
    form.choice(setting(&Settings::encryption), Words::tr("&Encryption"),
                {{Words::tr("Allow"), static_cast<int>(api::Encryption::tolerated)},
                 {Words::tr("Prefer"), static_cast<int>(api::Encryption::preferred)},
                 {Words::tr("Require"), static_cast<int>(api::Encryption::required)}});
    form.text(setting(&Settings::interface), Words::tr("Only this &interface"),
              Words::tr("Any. For a VPN, its name, such as tun0"));
    form.text(setting(&Settings::proxy), Words::tr("Pro&xy"), Words::tr("None, or socks5://host:port"));
    form.text(setting(&Settings::bank_proxy), Words::tr("To the &bank through"),
              Words::tr("The same way. For Tor, socks5://127.0.0.1:9050"));
    form.flag(setting(&Settings::port_forwarding), Words::tr("Ask the router to forward the port"))
        ->setEnabled(!daemon.facts().isolated);
    return page;
}

QWidget* peers_page(Form& form, SettingsEdit& setting, DaemonMirror& daemon) {
    bool const may_reach_out = !daemon.facts().isolated;
    auto* const page = form.begin_page();
    form.section(Words::tr("Finding peers"));
    form.flag(setting(&Settings::dht), Words::tr("Look in the DHT"))->setEnabled(may_reach_out);
    form.flag(setting(&Settings::local_discovery), Words::tr("Look on the local network"))->setEnabled(may_reach_out);
    form.flag(setting(&Settings::peer_exchange), Words::tr("Ask other peers"));
    form.flag(setting(&Settings::scrape_paused_torrents), Words::tr("Ask trackers about paused torrents"));
    form.lines(setting(&Settings::default_trackers), Words::tr("Default &trackers"), Words::tr("One on each line"));
    form.hint(Words::tr("Every public torrent gets these. A private torrent or a community's never does."));
    form.section(Words::tr("Addresses to keep away from"));
    form.text(setting.switched(&Settings::blocklist_url, &Settings::blocklist), Words::tr("&Blocklist"),
              Words::tr("None, or the web address or path of a list"));
    form.add(blocklist_line(daemon));
    return page;
}

QWidget* community_page(Form& form, SettingsEdit& setting, DaemonMirror& daemon) {
    auto* const page = form.begin_page();
    form.section(Words::tr("Finding members"));
    form.flag(setting(&Settings::member_tracker), Words::tr("Use the community's tracker"));
    form.flag(setting(&Settings::community_torrents_in_dht),
              Words::tr("Announce its torrents in the DHT and on the local network too"))
        ->setEnabled(!daemon.facts().isolated);
    form.hint(Words::tr("If you announce them, outsiders who know a torrent's hash can see that you have it. They "
                        "still get no file names or pieces."));
    form.section(Words::tr("The catalogue in other programs"));
    auto* const torznab = form.fact(Words::tr("Torznab address"));
    auto* const key = form.fact(Words::tr("API key"));
    auto* const rss = form.fact(Words::tr("RSS feed"));
    form.hint(Words::tr("Prowlarr, Sonarr and Radarr take the address and the key as a Torznab indexer. Whoever has "
                        "the key or the feed can read the catalogue through this daemon."));
    daemon.connection().ask(api::GetFeeds(), page, [=, origin = daemon.origin()](auto const& feeds) {
        auto const fill = [](QLineEdit* field, QString const& text) {
            field->setText(text);
            field->setCursorPosition(0);
        };
        if (feeds) {
            fill(torznab, origin + QString::fromStdString(feeds->torznab));
            fill(key, QString::fromStdString(feeds->key));
            fill(rss, origin + QString::fromStdString(feeds->rss));
        } else {
            torznab->setPlaceholderText(sentence(feeds.error()));
        }
    });
    return page;
}

} // namespace

void open_settings(QWidget* parent, DaemonMirror& daemon, Preferences& preferences, SettingsPage page) {
    auto const desktop = std::make_shared<Form>();
    auto const form = std::make_shared<Form>();
    auto const edit = std::make_shared<SettingsEdit>(SettingsEdit{daemon.settings()});
    auto* const tabs = new QTabWidget;
    tabs->addTab(desktop_page(*desktop, preferences, daemon), Words::tr("Desktop"));
    if (daemon.is_connected()) {
        tabs->addTab(downloads_page(*form, *edit), Words::tr("Downloads"));
        tabs->addTab(folders_page(*form, *edit, daemon), Words::tr("Folders"));
        tabs->addTab(money_page(*form, *edit, daemon), Words::tr("Money"));
        tabs->addTab(speed_page(*form, *edit), Words::tr("Speed"));
        tabs->addTab(network_page(*form, *edit, daemon), Words::tr("Network"));
        tabs->addTab(peers_page(*form, *edit, daemon), Words::tr("Peers"));
        tabs->addTab(community_page(*form, *edit, daemon), Words::tr("Community"));
    }
    tabs->setCurrentIndex(static_cast<int>(page));

    auto* const dialog = new Dialog(parent, Words::tr("Settings"));
    dialog->set_width(92);
    dialog->arrange(column({tabs}), Words::tr("Save"), [=, &daemon] {
        auto const& request = edit->gather(*form);
        request.changed().empty() ? dialog->accept() : dialog->submit(daemon, request);
    });
    QObject::connect(dialog, &QDialog::accepted, parent, [desktop] { desktop->commit(); });
    dialog->open();
}

} // namespace quid::gui
