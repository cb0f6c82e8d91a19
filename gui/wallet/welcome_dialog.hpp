// Becoming a member, and the recovery phrase.
#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/link/preferences.hpp"

class QDialog;

namespace quid::gui {

enum class Welcome : std::uint8_t { first_run, join, restore, phrase };

QDialog* open_welcome(QWidget* parent, DaemonMirror& daemon, Preferences& preferences, Welcome purpose,
                      QString const& link = {});

} // namespace quid::gui
