#pragma once

#include "quid/gui/link/session.hpp"

namespace quid::gui {

/// Makes a torrent of a file or a folder, seeds it, and hands over its magnet link and its .torrent file.
void open_sharing(QWidget* parent, Session& session, QString const& path = {});

} // namespace quid::gui
