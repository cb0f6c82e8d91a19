#pragma once

#include "quid/gui/link/preferences.hpp"
#include "quid/gui/torrents/torrent_list.hpp"

#include <QStackedWidget>

class QSplitter;

namespace quid::gui {

class Details;
class EmptyState;

/// The list above its details, or an invitation to add the first torrent.
class TorrentsPage : public QStackedWidget {
    Q_DECLARE_TR_FUNCTIONS(TorrentsPage)

public:
    /// `ways_in` are the buttons of that invitation.
    TorrentsPage(DaemonMirror& daemon, Preferences& preferences, QLayout* ways_in);

    [[nodiscard]] TorrentList& list() const { return *list_; }
    void set_filter(Filter const& filter);
    void show_details(bool shown);
    /// Selects the torrent as soon as the list has it.
    void reveal(int id);
    void save_layout();

private:
    void refresh();
    void show_state();

    DaemonMirror& daemon_;
    Preferences& preferences_;
    TorrentList* list_;
    Details* details_;
    QSplitter* splitter_;
    QStackedWidget* rows_;
    EmptyState* no_match_;
    EmptyState* no_torrents_;
    EmptyState* no_daemon_;
    std::optional<int> awaited_;
    bool list_has_appeared_ = false;
};

} // namespace quid::gui
