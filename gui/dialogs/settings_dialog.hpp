#pragma once

#include "quid/gui/link/preferences.hpp"
#include "quid/gui/link/session.hpp"

namespace quid::gui {

enum class SettingsPage : std::uint8_t { desktop, downloads, money, speed, network };

/// The window's preferences and, while it is connected, the daemon's settings.
void open_settings(QWidget* parent, Session& session, Preferences& preferences, SettingsPage page);
/// Chooses between the daemon on this computer and a remote one.
void open_daemon_choice(QWidget* parent, Session& session, Preferences& preferences);

} // namespace quid::gui
