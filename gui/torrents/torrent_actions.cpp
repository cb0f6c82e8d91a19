#include "quid/gui/torrents/torrent_actions.hpp"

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

template <api::Action What>
QAction* TorrentActions::add_call(QMenu& menu, QString const& text, QKeySequence const& keys) {
    return add(menu, text, keys, [this] { daemon_.change(api::Act<What>{selection_of(list_.selected())}); });
}

TorrentActions::TorrentActions(DaemonMirror& daemon, TorrentList& list, QMenu& menu)
    : QObject(&list), daemon_(daemon), list_(list) {
    auto const open_dialog = [this](auto dialog) {
        return [this, dialog] { dialog(list_.window(), daemon_, list_.selected()); };
    };
    resume_ = add_call<api::Action::start>(menu, tr("&Resume"), tr("Ctrl+S"));
    resume_->setIcon(icon(Glyph::play));
    pause_ = add_call<api::Action::stop>(menu, tr("&Pause"), tr("Ctrl+P"));
    pause_->setIcon(icon(Glyph::pause));
    add_call<api::Action::start_now>(menu, tr("Start &Now, Ahead of the Queue"), {});
    menu.addSeparator();
    open_ = add(menu, tr("Open &Folder"), tr("Ctrl+E"), [this] { open_folders(); });
    open_->setIcon(icon(Glyph::folder));
    add(menu, tr("&Copy Magnet Link"), QKeySequence::Copy, [this] { copy_magnet_links(); })->setIcon(icon(Glyph::link));
    save_ = add(menu, tr("&Save Torrent File…"), {}, [this] { save_torrent_file(); });
    publish_ = add(menu, tr("P&ublish in the Catalogue…"), {},
                   [this] { open_publishing(list_.window(), daemon_, *list_.selected().front()); });
    publish_->setIcon(icon(Glyph::compass));
    menu.addSeparator();
    add(menu, tr("&Budget, Price and Limits…"), tr("Alt+Return"), open_dialog(open_options))
        ->setIcon(icon(Glyph::settings));

    auto* const labels = menu.addMenu(icon(Glyph::label), tr("&Labels"));
    connect(labels, &QMenu::aboutToShow, this, [this, labels] { fill_labels(*labels); });
    auto* const queue = menu.addMenu(tr("&Queue"));
    add_call<api::Action::queue_top>(*queue, tr("Move to &Top"), tr("Alt+Home"));
    add_call<api::Action::queue_up>(*queue, tr("Move &Up"), tr("Alt+Up"));
    add_call<api::Action::queue_down>(*queue, tr("Move &Down"), tr("Alt+Down"));
    add_call<api::Action::queue_bottom>(*queue, tr("Move to &Bottom"), tr("Alt+End"));
    all_ << labels->menuAction() << queue->menuAction();

    add(menu, tr("&Move Files…"), tr("Ctrl+M"), open_dialog(open_move));
    add_call<api::Action::verify>(menu, tr("Rec&heck"), tr("Ctrl+R"))->setIcon(icon(Glyph::recheck));
    add_call<api::Action::reannounce>(menu, tr("&Ask Trackers for Peers"), {});
    menu.addSeparator();
    auto* const remove = add(menu, tr("Remo&ve…"), QKeySequence::Delete, open_dialog(open_removal));
    remove->setIcon(icon(Glyph::trash));
    main_ = {resume_, pause_, remove};

    list.setContextMenuPolicy(Qt::CustomContextMenu);
    connect(&list, &QWidget::customContextMenuRequested, &menu,
            [&](QPoint const& at) { menu.popup(list.viewport()->mapToGlobal(at)); });
    connect(&list, &QTreeView::doubleClicked, open_, &QAction::trigger);
    connect(list.selectionModel(), &QItemSelectionModel::selectionChanged, this, &TorrentActions::enable);
    connect(&daemon, &DaemonMirror::refreshed, this, &TorrentActions::enable);
    connect(&daemon, &DaemonMirror::link_changed, this, &TorrentActions::enable);
    enable();
}

QAction* TorrentActions::add(QMenu& menu, QString const& text, QKeySequence const& keys,
                             std::function<void()> const& action) {
    return all_.emplace_back(menu.addAction(text, keys, this, [this, action] {
        // A menu can stay open while its torrents go.
        if (!list_.selected().empty()) {
            action();
        }
    }));
}

void TorrentActions::enable() {
    auto const chosen = daemon_.is_connected() ? list_.selected() : std::vector<TorrentPtr>();
    bool const is_one_known = chosen.size() == 1 && chosen[0]->has_metadata;
    bool const is_local = !daemon_.remote();
    for (auto* const action : std::as_const(all_)) {
        action->setEnabled(action == resume_    ? std::ranges::any_of(chosen, &Torrent::is_stopped)
                           : action == pause_   ? !std::ranges::all_of(chosen, &Torrent::is_stopped)
                           : action == open_    ? is_local && !chosen.empty()
                           : action == save_    ? is_one_known
                           : action == publish_ ? is_one_known && daemon_.wallet().member
                                                : !chosen.empty());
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
        auto const own = torrent->folder + '/' + torrent->name;
        folders.insert(chosen.size() == 1 && QFileInfo(own).isDir() ? own : torrent->folder);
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
