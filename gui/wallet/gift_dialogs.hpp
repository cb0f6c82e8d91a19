// Sending a gift, receiving one, and taking one back.
#pragma once

#include "quid/daemon/rpc/schema/gifts.hpp"
#include "quid/gui/link/daemon_mirror.hpp"

class QDialog;

namespace quid::gui {

QDialog* open_sending(QWidget* parent, DaemonMirror& daemon);
QDialog* open_receiving(QWidget* parent, DaemonMirror& daemon, QString const& link = {});
QDialog* open_taking_back(QWidget* parent, DaemonMirror& daemon, api::Gift const& gift);

} // namespace quid::gui
