#pragma once

#include "quid/daemon/rpc/schema/catalogue.hpp"
#include "quid/gui/browse/tag_chips.hpp"
#include "quid/gui/link/daemon_mirror.hpp"

class QPlainTextEdit;

namespace quid::gui {

/// All about one entry, and what can be done with it.
class EntryPane : public QWidget {
    Q_OBJECT

public:
    explicit EntryPane(DaemonMirror& daemon);

    /// Without an entry, the pane is blank.
    void show_entry(api::CatalogueEntry const* entry, bool knows_seeders);
    /// A tall pane stands beside the list, and a flat one below it.
    void set_flat(bool flat);
    /// Downloads the entry, or shows its torrent.
    void open_entry();

Q_SIGNALS:
    void download_wanted(QString const& magnet);
    void torrent_wanted(int id);
    void tag_chosen(std::string const& tag);
    /// The catalogue has been told something.
    void acted();

private:
    /// The entry's torrent, if it is in the list.
    [[nodiscard]] TorrentPtr own_torrent() const;
    void show_cost();
    void show_swarm(bool knows_seeders);
    void ask_for_seed();
    void report();

    DaemonMirror& daemon_;
    api::CatalogueEntry entry_;
    QBoxLayout* halves_;
    QWidget* contents_;
    QLabel* name_;
    QLabel* facts_;
    TagChips* tags_;
    QPlainTextEdit* description_;
    QLabel* cost_;
    QLabel* balance_;
    QLabel* swarm_;
    Notice* orphaned_;
    Notice* outcome_;
    QPushButton* open_;
    QPushButton* ask_;
    QPushButton* report_;
    QPushButton* edit_;
    QPushButton* withdraw_;
};

} // namespace quid::gui
