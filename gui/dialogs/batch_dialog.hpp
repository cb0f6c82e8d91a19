#pragma once

#include "quid/gui/dialogs/add_dialog.hpp"

namespace quid::gui {

/// One dialog for many torrents, with what each costs. One that cannot be added does not stop the others.
QDialog* open_batch(QWidget* parent, DaemonMirror& daemon, QStringList const& sources,
                    std::function<void(Addition const&)> const& added);

} // namespace quid::gui
