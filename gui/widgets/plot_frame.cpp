#include "quid/gui/widgets/plot_frame.hpp"

#include "quid/gui/look/theme.hpp"

#include <cmath>

namespace quid::gui {

double round_ceiling(double value) {
    auto const decade = std::pow(10, std::floor(std::log10(std::max(value, 2.0))));
    for (double const step : {1, 2, 4, 6, 8}) {
        if (step * decade >= std::max(value, 2.0)) {
            return step * decade;
        }
    }
    return 10 * decade;
}

QRectF draw_axes(QPainter& painter, QRect const& bounds, double top, std::function<QString(double)> const& text_of) {
    painter.setFont(scaled_font(0.9));
    auto const metrics = painter.fontMetrics();
    auto const gutter = std::max(metrics.horizontalAdvance(text_of(top)), metrics.horizontalAdvance(text_of(top / 2)));
    QRectF const area = bounds.adjusted(gutter + 10, metrics.height() / 2 + 1, -1, -metrics.height() - 6);
    for (double const share : {0.0, 0.5, 1.0}) {
        auto const y = std::round(area.bottom() - share * area.height());
        painter.fillRect(QRectF(area.left(), y, area.width(), 1), wash(Tone::line, share == 0 ? 1 : 0.55F));
        painter.setPen(colour(Tone::muted));
        painter.drawText(QRectF(bounds.left(), y - 20, gutter + 2, 40), Qt::AlignRight | Qt::AlignVCenter,
                         text_of(top * share));
    }
    return area;
}

void draw_tick(QPainter& painter, QRectF const& area, double x, QString const& text) {
    double const width = painter.fontMetrics().horizontalAdvance(text) + 2;
    painter.setPen(colour(Tone::muted));
    painter.drawText(QRectF(std::min(x - width / 2, area.right() - width), area.bottom() + 5, width, 40), text);
}

} // namespace quid::gui
