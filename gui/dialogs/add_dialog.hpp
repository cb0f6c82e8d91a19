// The dialog in which files, the folder and the cost are chosen.
#pragma once

#include "quid/gui/link/session.hpp"

class QDialog;

namespace quid::gui {

struct Offer {
    /// The arguments that name the torrent to the daemon: `metainfo` or `filename`.
    QJsonObject source;
    /// The reply of torrent-inspect.
    QJsonObject facts;
};

struct Addition {
    int id = 0;
    /// It came by magnet link, and has a budget of nothing until the user has seen its cost.
    bool is_blind = false;
    bool choose_files_later = false;
};

QDialog* open_addition(QWidget* parent, Session& session, Offer const& offer,
                       std::function<void(Addition const&)> const& added);

/// The same dialog for a torrent that the daemon already has. `closed` runs whatever the outcome.
void open_approval(
    QWidget* parent, Session& session, Torrent const& torrent, std::function<void()> const& closed = [] {});

} // namespace quid::gui
