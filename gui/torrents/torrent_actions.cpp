#include "quid/gui/torrents/torrent_actions.hpp"

#include "quid/gui/dialogs/torrent_dialogs.hpp"
#include "quid/gui/widgets/dialog.hpp"

#include <QClipboard>
#include <QDesktopServices>
#include <QFileInfo>
#include <QGuiApplication>
#include <QJsonArray>
#include <QMenu>
#include <QUrl>

#include <set>

namespace quid::gui {

TorrentActions::TorrentActions(Session& session, TorrentList& list, QMenu& menu)
    : QObject(&list), session_(session), list_(list) {
    auto const open_dialog = [this](auto dialog) {
        return [this, dialog] { dialog(list_.window(), session_, list_.selected()); };
    };
    resume_ = add_call(menu, tr("&Resume"), tr("Ctrl+S"), "torrent-start");
    resume_->setIcon(icon(Glyph::play));
    pause_ = add_call(menu, tr("&Pause"), tr("Ctrl+P"), "torrent-stop");
    pause_->setIcon(icon(Glyph::pause));
    add_call(menu, tr("Start &Now, Ahead of the Queue"), {}, "torrent-start-now");
    menu.addSeparator();
    open_ = add(menu, tr("Open &Folder"), tr("Ctrl+E"), [this] { open_folders(); });
    open_->setIcon(icon(Glyph::folder));
    add(menu, tr("&Copy Magnet Link"), QKeySequence::Copy, [this] { copy_magnet_links(); })->setIcon(icon(Glyph::link));
    save_ = add(menu, tr("&Save Torrent File…"), {}, [this] { save_torrent_file(); });
    menu.addSeparator();
    add(menu, tr("&Budget, Price and Limits…"), tr("Alt+Return"), open_dialog(open_options))
        ->setIcon(icon(Glyph::settings));

    auto* const labels = menu.addMenu(icon(Glyph::label), tr("&Labels"));
    connect(labels, &QMenu::aboutToShow, this, [this, labels] { fill_labels(*labels); });
    auto* const queue = menu.addMenu(tr("&Queue"));
    add_call(*queue, tr("Move to &Top"), tr("Alt+Home"), "queue-move-top");
    add_call(*queue, tr("Move &Up"), tr("Alt+Up"), "queue-move-up");
    add_call(*queue, tr("Move &Down"), tr("Alt+Down"), "queue-move-down");
    add_call(*queue, tr("Move to &Bottom"), tr("Alt+End"), "queue-move-bottom");
    all_ << labels->menuAction() << queue->menuAction();

    add(menu, tr("&Move Files…"), tr("Ctrl+M"), open_dialog(open_move));
    add_call(menu, tr("Rec&heck"), tr("Ctrl+R"), "torrent-verify")->setIcon(icon(Glyph::recheck));
    add_call(menu, tr("&Ask Trackers for Peers"), {}, "torrent-reannounce");
    menu.addSeparator();
    auto* const remove = add(menu, tr("Remo&ve…"), QKeySequence::Delete, open_dialog(open_removal));
    remove->setIcon(icon(Glyph::trash));
    main_ = {resume_, pause_, remove};

    list.setContextMenuPolicy(Qt::CustomContextMenu);
    connect(&list, &QWidget::customContextMenuRequested, &menu,
            [&](QPoint const& at) { menu.popup(list.viewport()->mapToGlobal(at)); });
    connect(&list, &QTreeView::doubleClicked, open_, &QAction::trigger);
    connect(list.selectionModel(), &QItemSelectionModel::selectionChanged, this, &TorrentActions::enable);
    connect(&session, &Session::refreshed, this, &TorrentActions::enable);
    connect(&session, &Session::link_changed, this, &TorrentActions::enable);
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

QAction* TorrentActions::add_call(QMenu& menu, QString const& text, QKeySequence const& keys, char const* method) {
    return add(menu, text, keys, [this, method] { session_.change(method, {{"ids", ids_of(list_.selected())}}); });
}

void TorrentActions::enable() {
    auto const chosen = session_.is_connected() ? list_.selected() : std::vector<TorrentPtr>();
    bool const is_local = !session_.remote();
    for (auto* const action : std::as_const(all_)) {
        action->setEnabled(action == resume_  ? std::ranges::any_of(chosen, &Torrent::is_stopped)
                           : action == pause_ ? !std::ranges::all_of(chosen, &Torrent::is_stopped)
                           : action == open_  ? is_local && !chosen.empty()
                           : action == save_  ? is_local && chosen.size() == 1 && chosen[0]->has_metadata
                                              : !chosen.empty());
    }
}

void TorrentActions::fill_labels(QMenu& menu) {
    std::set<QString> names;
    for (auto const& [id, torrent] : session_.torrents()) {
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
        session_.change("torrent-set", {{"ids", ids_of(torrents)}, {"labels", QJsonArray::fromStringList(names)}});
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
            Q_EMIT session_.refused(tr("There is no folder %1 yet.").arg(folder));
        } else if (!QDesktopServices::openUrl(QUrl::fromLocalFile(folder))) {
            Q_EMIT session_.refused(tr("No file manager was found to open %1.").arg(folder));
        }
    }
}

void TorrentActions::copy_magnet_links() {
    QJsonObject const request{{"ids", ids_of(list_.selected())}, {"fields", QJsonArray{"magnetLink"}}};
    session_.connection().ask("torrent-get", request, this, [this](Reply const& reply) {
        if (!reply) {
            Q_EMIT session_.refused(sentence(reply.error()));
            return;
        }
        QStringList links;
        for (auto const& torrent : reply->value(u"torrents").toArray()) {
            links.append(torrent[u"magnetLink"].toString());
        }
        QGuiApplication::clipboard()->setText(links.join('\n'));
    });
}

void TorrentActions::save_torrent_file() {
    auto const torrent = list_.selected().front();
    auto const copy_to = [](QString const& path, Reply const& reply) -> Result<> {
        QUID_TRY(listing, reply);
        auto const source = listing.value(u"torrents")[0][u"torrentFile"].toString();
        QUID_TRY(contents, read_file(source.toStdString(), max_torrent_file_bytes));
        return write_file(path.toStdString(), contents, Readers::everyone);
    };
    choose_new_file(list_.window(), tr("Save the torrent file"), torrent->name + ".torrent",
                    [=, this](QString const& path) {
                        QJsonObject const request{{"ids", torrent->hash}, {"fields", QJsonArray{"torrentFile"}}};
                        session_.connection().ask("torrent-get", request, this, [=, this](Reply const& reply) {
                            if (auto const saved = copy_to(path, reply); !saved) {
                                Q_EMIT session_.refused(sentence(saved.error()));
                            }
                        });
                    });
}

} // namespace quid::gui
