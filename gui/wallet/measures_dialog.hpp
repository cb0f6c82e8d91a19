#pragma once

#include "quid/daemon/rpc/schema/audit.hpp"

class QWidget;

namespace quid::gui {

/// Where the community's credit came from, and how its standard price has changed, by a row of the ledger.
void open_measures(QWidget* parent, api::LedgerRow const& books);

} // namespace quid::gui
