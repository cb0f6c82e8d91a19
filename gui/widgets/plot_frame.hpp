// The axes that the plots share.
#pragma once

#include <QPainter>

#include <functional>

namespace quid::gui {

/// The smallest round number from `value` up whose half is round too.
[[nodiscard]] double round_ceiling(double value);

/// Draws grid lines at zero, half of `top` and `top`, and returns the area inside the axes.
QRectF draw_axes(QPainter& painter, QRect const& bounds, double top, std::function<QString(double)> const& text_of);
/// Writes below the area, centred on `x` where there is room.
void draw_tick(QPainter& painter, QRectF const& area, double x, QString const& text);

} // namespace quid::gui
