#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/look/words.hpp"

#include <QWidget>

class QComboBox;
class QLabel;

namespace quid::gui {

class BarPlot;

/// Earning and spending over a time of the user's choice.
class TurnoverCard : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(TurnoverCard)

public:
    explicit TurnoverCard(DaemonMirror& daemon);
    void fetch();

private:
    DaemonMirror& daemon_;
    QComboBox* span_;
    QLabel* earned_;
    QLabel* spent_;
    BarPlot* plot_;
    bool span_is_chosen_ = false;
    std::unique_ptr<QObject> question_;
};

} // namespace quid::gui
