#pragma once

#include "quid/gui/link/snapshot.hpp"

#include <QStackedWidget>

class QLabel;

namespace quid::gui {

/// Each unsettled trade: what happened, what happens next, and when.
class DisputesTab : public QStackedWidget {
public:
    DisputesTab();
    void show_disputes(std::vector<api::Dispute> const& disputes);

private:
    class Entry;

    std::vector<Entry*> entries_;
    QLabel* more_;
};

} // namespace quid::gui
