#include "quid/gui/widgets/bar_plot.hpp"

#include "quid/gui/widgets/plot_frame.hpp"

#include <QHelpEvent>
#include <QToolTip>

namespace quid::gui {

BarPlot::BarPlot(QString const& name, std::vector<Tone> tones, QString blank, std::function<QString(qint64)> text_of)
    : tones_(std::move(tones)), blank_(std::move(blank)), text_of_(std::move(text_of)) {
    setAccessibleName(name);
    setMinimumHeight(110);
}

void BarPlot::show_periods(std::vector<Period> periods) {
    periods_ = std::move(periods);
    setAccessibleDescription(periods_.empty() ? QString() : periods_.back().tip);
    update();
}

void BarPlot::paintEvent(QPaintEvent* /*event*/) {
    qint64 peak = 0;
    for (auto const& period : periods_) {
        peak = std::max(peak, std::ranges::max(period.values));
    }
    QPainter painter(this);
    auto const top = round_ceiling(static_cast<double>(peak > 0 ? peak : 10));
    area_ = draw_axes(painter, rect(), top, [this](double value) { return text_of_(qRound64(value)); });
    if (peak == 0 && !periods_.empty()) {
        painter.drawText(area_.adjusted(0, 0, 0, -area_.height() / 2), Qt::AlignCenter, blank_);
    }
    painter.setRenderHint(QPainter::Antialiasing);
    auto const bars = static_cast<double>(tones_.size());
    auto const periods_a_tick = (periods_.size() + 4) / 5;
    for (std::size_t index = 0; index < periods_.size(); ++index) {
        auto const middle = area_.left() + (static_cast<double>(index) + 0.5) * slot_width();
        auto const wide = std::min(slot_width() * 0.76 / bars, 28.0);
        auto left = middle - (bars * (wide + 1) - 1) / 2;
        painter.setPen(Qt::NoPen);
        for (std::size_t bar = 0; bar < tones_.size(); ++bar) {
            auto const value = static_cast<double>(periods_[index].values.at(bar));
            auto const tall = value > 0 ? std::max(value / top * area_.height(), 2.0) : 0;
            painter.setBrush(colour(tones_[bar]));
            painter.drawRoundedRect(QRectF(left, area_.bottom() - tall, wide, tall), 1.5, 1.5);
            left += wide + 1;
        }
        if ((periods_.size() - 1 - index) % periods_a_tick == 0) {
            draw_tick(painter, area_, middle, periods_[index].name);
        }
    }
}

bool BarPlot::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || periods_.empty()) {
        return QWidget::event(event);
    }
    auto const* const hover = static_cast<QHelpEvent*>(event);
    auto const index = static_cast<std::size_t>(std::max((hover->x() - area_.left()) / slot_width(), 0.0));
    QToolTip::showText(hover->globalPos(), periods_[std::min(index, periods_.size() - 1)].tip, this);
    return true;
}

} // namespace quid::gui
