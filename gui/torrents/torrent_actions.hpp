// What can be done to the selected torrents.
#pragma once

#include "quid/gui/torrents/torrent_list.hpp"

class QMenu;

namespace quid::gui {

class TorrentActions : public QObject {
    Q_DECLARE_TR_FUNCTIONS(TorrentActions)

public:
    /// Fills `menu`.
    TorrentActions(DaemonMirror& daemon, TorrentList& list, QMenu& menu);

    [[nodiscard]] QList<QAction*> const& main_actions() const { return main_; }

private:
    QAction* add(QMenu& menu, QString const& text, QKeySequence const& keys, std::function<void()> const& action);
    template <api::Action What>
    QAction* add_call(QMenu& menu, QString const& text, QKeySequence const& keys);
    void enable();
    void fill_labels(QMenu& menu);
    void set_label(QString const& name, bool on);
    void open_folders();
    void copy_magnet_links();
    void save_torrent_file();

    DaemonMirror& daemon_;
    TorrentList& list_;
    QList<QAction*> all_;
    QList<QAction*> main_;
    QAction* resume_;
    QAction* pause_;
    QAction* open_;
    QAction* save_;
    QAction* publish_;
};

} // namespace quid::gui
