// The ways out for a wallet that is locked, a folder that is superseded, and a phrase that has leaked.
#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/link/preferences.hpp"
#include "quid/gui/widgets/parts.hpp"

namespace quid::gui {

/// The button for a wallet that is locked or superseded. Other wallets have none.
[[nodiscard]] QList<Notice::Offer> wallet_remedies(QWidget* parent, DaemonMirror& daemon);
/// Asks first, and then shows the new phrase.
void open_new_phrase(QWidget* parent, DaemonMirror& daemon, Preferences& preferences);

} // namespace quid::gui
