#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/link/preferences.hpp"

namespace quid::gui {

enum class SettingsPage : std::uint8_t { desktop, downloads, folders, money, speed, network, peers, community };

/// The window's preferences and, while it is connected, the daemon's settings.
void open_settings(QWidget* parent, DaemonMirror& daemon, Preferences& preferences, SettingsPage page);
/// Chooses between the daemon on this computer and a remote one.
void open_daemon_choice(QWidget* parent, DaemonMirror& daemon, Preferences& preferences);

} // namespace quid::gui
