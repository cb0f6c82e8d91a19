#pragma once

#include "quid/gui/look/theme.hpp"

#include <QWidget>

#include <functional>

namespace quid::gui {

/// Bars over time, side by side in each period.
class BarPlot : public QWidget {
public:
    struct Period {
        QString name;
        /// One for each of the plot's tones.
        std::vector<qint64> values;
        QString tip;
    };

    /// `blank` stands in a plot whose values are all zero. `text_of` writes those on the axis.
    BarPlot(QString const& name, std::vector<Tone> tones, QString blank, std::function<QString(qint64)> text_of);

    /// Oldest first.
    void show_periods(std::vector<Period> periods);

private:
    [[nodiscard]] double slot_width() const { return area_.width() / static_cast<double>(periods_.size()); }
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;

    std::vector<Tone> tones_;
    QString blank_;
    std::function<QString(qint64)> text_of_;
    std::vector<Period> periods_;
    QRectF area_;
};

} // namespace quid::gui
