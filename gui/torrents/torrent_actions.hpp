// What can be done to the selected torrents.
#pragma once

#include "quid/gui/link/preferences.hpp"
#include "quid/gui/torrents/torrent_list.hpp"

class QMenu;

namespace quid::gui {

class TorrentActions : public QObject {
    Q_DECLARE_TR_FUNCTIONS(TorrentActions)

public:
    /// Fills `menu`.
    TorrentActions(DaemonMirror& daemon, Preferences& preferences, TorrentList& list, QMenu& menu);

    [[nodiscard]] QList<QAction*> const& main_actions() const { return main_; }

private:
    using Chosen = std::vector<TorrentPtr>;
    /// Whether the daemon would do it for these torrents, of which there is at least one.
    using Condition = std::function<bool(Chosen const&)>;

    QAction* add(QMenu& menu, QString const& text, QKeySequence const& keys, std::function<void()> const& action,
                 Condition const& condition = {});
    template <api::Action What>
    QAction* add_call(QMenu& menu, QString const& text, QKeySequence const& keys, Condition const& condition = {});
    void add_priorities(QMenu& menu);
    void enable();
    void fill_labels(QMenu& menu);
    void set_label(QString const& name, bool on);
    void open_folders();
    void copy_magnet_links();
    void save_torrent_file();

    DaemonMirror& daemon_;
    TorrentList& list_;
    std::vector<std::pair<QAction*, Condition>> all_;
    QList<QAction*> main_;
};

} // namespace quid::gui
