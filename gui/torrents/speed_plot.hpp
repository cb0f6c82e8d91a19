#pragma once

#include "quid/gui/link/daemon_mirror.hpp"

#include <QWidget>

namespace quid::gui {

class SpeedPlot : public QWidget {
public:
    SpeedPlot();
    void show_log(SpeedLog log, float now);

private:
    void paintEvent(QPaintEvent* event) override;

    SpeedLog log_;
    float now_ = 0;
};

} // namespace quid::gui
