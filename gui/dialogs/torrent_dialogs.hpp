// Dialogs about one or more torrents.
#pragma once

#include "quid/gui/link/daemon_mirror.hpp"

namespace quid::gui {

constexpr std::size_t max_torrent_file_bytes = 40 << 20;

/// By their hashes, as Torrent::selection.
[[nodiscard]] api::Selection selection_of(std::vector<TorrentPtr> const& torrents);

void open_removal(QWidget* parent, DaemonMirror& daemon, std::vector<TorrentPtr> const& torrents);
void open_move(QWidget* parent, DaemonMirror& daemon, std::vector<TorrentPtr> const& torrents);
/// These two ask before they overwrite a file of the user's, or pay for a second time.
void open_replacement(QWidget* parent, DaemonMirror& daemon, TorrentPtr const& torrent);
void open_second_purchase(QWidget* parent, DaemonMirror& daemon, TorrentPtr const& torrent);
/// Asks where, and saves a .torrent file with the trackers and the price that the torrent has now.
void open_torrent_saving(QWidget* parent, DaemonMirror& daemon, std::string const& hash, QString const& name,
                         std::function<void(Error const&)> const& failed);
/// Shows the first torrent's options, and gives the changed ones to all.
void open_options(QWidget* parent, DaemonMirror& daemon, std::vector<TorrentPtr> const& torrents);

} // namespace quid::gui
