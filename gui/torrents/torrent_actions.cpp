#include "quid/gui/torrents/torrent_actions.hpp"

#include "quid/gui/desktop/playing.hpp"
#include "quid/gui/dialogs/publish_dialog.hpp"
#include "quid/gui/dialogs/torrent_dialogs.hpp"
#include "quid/gui/widgets/dialog.hpp"

#include <QClipboard>
#include <QDesktopServices>
#include <QFileInfo>
#include <QGuiApplication>
#include <QMenu>
#include <QUrl>

#include <set>

namespace quid::gui {
namespace {

bool any_is_stopped(std::vector<TorrentPtr> const& torrents) {
    return std::ranges::any_of(torrents, &Torrent::is_stopped);
}

bool any_runs(std::vector<TorrentPtr> const& torrents) {
    return !std::ranges::all_of(torrents, &Torrent::is_stopped);
}

bool any_is_held_back(std::vector<TorrentPtr> const& torrents) {
    return any_is_stopped(torrents) || std::ranges::count(torrents, TorrentState::queued, &Torrent::state) > 0;
}

bool none_moves(std::vector<TorrentPtr> const& torrents) {
    return std::ranges::count(torrents, TorrentState::moving, &Torrent::state) == 0;
}

bool have_files_to_check(std::vector<TorrentPtr> const& torrents) {
    return none_moves(torrents) && std::ranges::any_of(torrents, &Torrent::has_metadata);
}

bool is_one_with_files(std::vector<TorrentPtr> const& torrents) {
    return torrents.size() == 1 && torrents.front()->has_metadata;
}

} // namespace

template <api::Action What>
QAction* TorrentActions::add_call(QMenu& menu, QString const& text, QKeySequence const& keys,
                                  Condition const& condition) {
    return add(menu, text, keys, [this] { daemon_.change(api::Act<What>{selection_of(list_.selected())}); }, condition);
}

TorrentActions::TorrentActions(DaemonMirror& daemon, Preferences& preferences, TorrentList& list, QMenu& menu)
    : QObject(&list), daemon_(daemon), list_(list) {
    auto const open_dialog = [this](auto dialog) {
        return [this, dialog] { dialog(list_.window(), daemon_, list_.selected()); };
    };
    auto* const resume = add_call<api::Action::start>(menu, tr("&Resume"), tr("Ctrl+S"), any_is_stopped);
    resume->setIcon(icon(Glyph::play));
    auto* const pause = add_call<api::Action::stop>(menu, tr("&Pause"), tr("Ctrl+P"), any_runs);
    pause->setIcon(icon(Glyph::pause));
    add_call<api::Action::start_now>(menu, tr("Start &Now, Ahead of the Queue"), {}, any_is_held_back);
    menu.addSeparator();
    auto* const play = add(
        menu, tr("Pla&y"), tr("Ctrl+Y"),
        [this, &preferences] {
            play_file(list_.window(), daemon_, preferences, {list_.selected().front()->selection()});
        },
        [](Chosen const& chosen) { return chosen.size() == 1 && chosen.front()->has_media; });
    play->setIcon(icon(Glyph::screen));
    play->setToolTip(tr("Watch or listen in your player, also while it downloads"));
    auto* const open = add(
        menu, tr("Open &Folder"), tr("Ctrl+E"), [this] { open_folders(); },
        [this](Chosen const&) { return !daemon_.remote(); });
    open->setIcon(icon(Glyph::folder));
    add(menu, tr("&Copy Magnet Link"), QKeySequence::Copy, [this] { copy_magnet_links(); })->setIcon(icon(Glyph::link));
    add(menu, tr("&Save Torrent File…"), {}, [this] { save_torrent_file(); }, is_one_with_files);
    auto* const publish = add(
        menu, tr("P&ublish in the Catalogue…"), {},
        [this] { open_publishing(list_.window(), daemon_, *list_.selected().front()); },
        [this](Chosen const& chosen) { return chosen.size() == 1 && can_publish(daemon_, *chosen.front()); });
    publish->setIcon(icon(Glyph::compass));
    publish->setToolTip(
        tr("The catalogue takes a torrent that you are seeding whole and that has a price, which may be 0"));
    menu.setToolTipsVisible(true);
    menu.addSeparator();
    add(menu, tr("&Budget, Price and Limits…"), tr("Alt+Return"), open_dialog(open_options))
        ->setIcon(icon(Glyph::settings));

    auto* const labels = menu.addMenu(icon(Glyph::label), tr("&Labels"));
    connect(labels, &QMenu::aboutToShow, this, [this, labels] { fill_labels(*labels); });
    auto* const priorities = menu.addMenu(icon(Glyph::gauge), tr("Band&width Priority"));
    add_priorities(*priorities);
    auto* const queue = menu.addMenu(tr("&Queue"));
    add_call<api::Action::queue_top>(*queue, tr("Move to &Top"), tr("Alt+Home"));
    add_call<api::Action::queue_up>(*queue, tr("Move &Up"), tr("Alt+Up"));
    add_call<api::Action::queue_down>(*queue, tr("Move &Down"), tr("Alt+Down"));
    add_call<api::Action::queue_bottom>(*queue, tr("Move to &Bottom"), tr("Alt+End"));
    for (auto const* const each : {labels, priorities, queue}) {
        all_.emplace_back(each->menuAction(), Condition());
    }

    add(menu, tr("&Move Files…"), tr("Ctrl+M"), open_dialog(open_move), none_moves);
    add_call<api::Action::verify>(menu, tr("Rec&heck"), tr("Ctrl+R"), have_files_to_check)
        ->setIcon(icon(Glyph::recheck));
    add_call<api::Action::reannounce>(menu, tr("&Ask Trackers for Peers"), {}, any_runs);
    menu.addSeparator();
    auto* const remove = add(menu, tr("Remo&ve…"), QKeySequence::Delete, open_dialog(open_removal));
    remove->setIcon(icon(Glyph::trash));
    main_ = {resume, pause, remove, play};

    list.setContextMenuPolicy(Qt::CustomContextMenu);
    connect(&list, &QWidget::customContextMenuRequested, &menu,
            [&](QPoint const& at) { menu.popup(list.viewport()->mapToGlobal(at)); });
    connect(&list, &QTreeView::doubleClicked, open, &QAction::trigger);
    connect(list.selectionModel(), &QItemSelectionModel::selectionChanged, this, &TorrentActions::enable);
    connect(&daemon, &DaemonMirror::refreshed, this, &TorrentActions::enable);
    connect(&daemon, &DaemonMirror::link_changed, this, &TorrentActions::enable);
    enable();
}

QAction* TorrentActions::add(QMenu& menu, QString const& text, QKeySequence const& keys,
                             std::function<void()> const& action, Condition const& condition) {
    auto* const made = menu.addAction(text, keys, this, [this, action] {
        // A menu can stay open while its torrents go.
        if (!list_.selected().empty()) {
            action();
        }
    });
    all_.emplace_back(made, condition);
    return made;
}

void TorrentActions::add_priorities(QMenu& menu) {
    for (int const priority : {1, 0, -1}) {
        auto* const action = add(menu, priority_text(priority), {}, [this, priority] {
            daemon_.change(api::SetTorrents{selection_of(list_.selected()), {.bandwidth_priority = priority}});
        });
        action->setCheckable(true);
        connect(&menu, &QMenu::aboutToShow, action, [this, action, priority] {
            auto const chosen = list_.selected();
            action->setChecked(std::ranges::count(chosen, priority, &Torrent::bandwidth_priority) ==
                               std::ssize(chosen));
        });
    }
}

void TorrentActions::enable() {
    auto const chosen = daemon_.is_connected() ? list_.selected() : Chosen();
    for (auto const& [action, condition] : all_) {
        action->setEnabled(!chosen.empty() && (!condition || condition(chosen)));
    }
}

void TorrentActions::fill_labels(QMenu& menu) {
    std::set<QString> names;
    for (auto const& [id, torrent] : daemon_.torrents()) {
        names.insert(torrent->labels.begin(), torrent->labels.end());
    }
    auto const chosen = list_.selected();
    menu.clear();
    for (auto const& name : names) {
        auto* const action =
            menu.addAction(one_line(name).replace('&', "&&"), this, [this, name](bool on) { set_label(name, on); });
        action->setCheckable(true);
        action->setChecked(std::ranges::all_of(chosen, [&](auto const& each) { return each->labels.contains(name); }));
    }
    menu.addSeparator();
    menu.addAction(tr("&New Label…"), this, [this] {
        ask_text(list_.window(), tr("New label"), tr("A label gathers torrents in the side bar."), tr("Add label"),
                 [this](Dialog& dialog, QString const& name) {
                     if (name.contains(',')) {
                         dialog.complain(tr("A label cannot have a comma."));
                         return;
                     }
                     set_label(name, true);
                     dialog.accept();
                 });
    });
}

void TorrentActions::set_label(QString const& name, bool on) {
    std::map<QStringList, std::vector<TorrentPtr>> by_outcome;
    for (auto const& torrent : list_.selected()) {
        auto names = torrent->labels;
        names.removeAll(name);
        by_outcome[on ? names << name : names].push_back(torrent);
    }
    for (auto const& [names, torrents] : by_outcome) {
        daemon_.change(api::SetTorrents{selection_of(torrents), {.labels = std_strings(names)}});
    }
}

void TorrentActions::open_folders() {
    constexpr std::size_t most_windows = 8;
    auto const chosen = list_.selected();
    std::set<QString> folders;
    for (auto const& torrent : chosen) {
        // Only ever a folder: opening a stranger's file could run it.
        auto const own = torrent->current_folder + '/' + torrent->name;
        folders.insert(chosen.size() == 1 && QFileInfo(own).isDir() ? own : torrent->current_folder);
        if (folders.size() == most_windows) {
            break;
        }
    }
    for (auto const& folder : folders) {
        if (!QFileInfo(folder).isDir()) {
            Q_EMIT daemon_.refused(tr("There is no folder %1 yet.").arg(folder));
        } else if (!QDesktopServices::openUrl(QUrl::fromLocalFile(folder))) {
            Q_EMIT daemon_.refused(tr("No file manager was found to open %1.").arg(folder));
        }
    }
}

void TorrentActions::copy_magnet_links() {
    api::GetTorrents const request{selection_of(list_.selected()), {&api::TorrentFields::magnet_link}};
    daemon_.connection().ask(request, this, [this](Result<api::TorrentListing> const& reply) {
        if (!reply) {
            Q_EMIT daemon_.refused(sentence(reply.error()));
            return;
        }
        QStringList links;
        for (auto const& torrent : reply->torrents) {
            links.append(QString::fromStdString(torrent.magnet_link));
        }
        QGuiApplication::clipboard()->setText(links.join('\n'));
    });
}

void TorrentActions::save_torrent_file() {
    auto const torrent = list_.selected().front();
    open_torrent_saving(list_.window(), daemon_, torrent->hash.toStdString(), torrent->name,
                        [this](Error const& error) { Q_EMIT daemon_.refused(sentence(error)); });
}

} // namespace quid::gui
