// The dialog in which files, the folder and the cost are chosen.
#pragma once

#include "quid/gui/dialogs/candidate.hpp"

class QDialog;

namespace quid::gui {

struct Addition {
    int id = 0;
    /// It came by magnet link. Unless the catalogue told its cost, it has a budget of nothing until the user has seen
    /// it.
    bool is_blind = false;
    bool choose_files_later = false;
    /// What the catalogue said, which nobody has checked.
    std::optional<qint64> listed_size;
    /// It is the daemon's own for that size, and is fixed only until the size is confirmed.
    bool has_provisional_budget = false;
};

QDialog* open_addition(QWidget* parent, DaemonMirror& daemon, Candidate const& candidate,
                       std::function<void(Addition const&)> const& added);

/// The same dialog for a torrent that the daemon already has. `closed` runs whatever the outcome.
void open_approval(
    QWidget* parent, DaemonMirror& daemon, Torrent const& torrent, std::function<void()> const& closed = [] {});

} // namespace quid::gui
