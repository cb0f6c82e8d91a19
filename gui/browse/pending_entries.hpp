#pragma once

#include "quid/gui/link/community_watch.hpp"

class QWidget;

namespace quid::gui {

/// Lists what was published from this daemon and awaits the operator's approval, for editing or withdrawing it.
void open_pending_entries(QWidget* parent, DaemonMirror& daemon, CommunityWatch& community);

} // namespace quid::gui
