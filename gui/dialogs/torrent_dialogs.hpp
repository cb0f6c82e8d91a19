// Dialogs about one or more torrents.
#pragma once

#include "quid/gui/link/session.hpp"

namespace quid::gui {

constexpr std::size_t max_torrent_file_bytes = 40 << 20;

/// Hashes, which unlike ids cannot name another torrent on another daemon.
[[nodiscard]] QJsonArray ids_of(std::vector<TorrentPtr> const& torrents);

void open_removal(QWidget* parent, Session& session, std::vector<TorrentPtr> const& torrents);
void open_move(QWidget* parent, Session& session, std::vector<TorrentPtr> const& torrents);
/// Shows the first torrent's options, and gives the changed ones to all.
void open_options(QWidget* parent, Session& session, std::vector<TorrentPtr> const& torrents);

} // namespace quid::gui
