// Icons are drawn, so they are sharp at any scale and follow the palette.
#pragma once

#include "quid/gui/look/theme.hpp"

#include <QIcon>

namespace quid::gui {

enum class Glyph : std::uint8_t {
    add,
    alert,
    bank,
    barter,
    clock,
    close,
    compass,
    copy,
    dash,
    done,
    dot,
    down,
    feed,
    file,
    folder,
    gauge,
    gift,
    heart,
    help,
    info,
    key,
    label,
    link,
    list,
    machine,
    pause,
    play,
    recheck,
    scales,
    screen,
    search,
    settings,
    share,
    sprout,
    text,
    tick,
    trash,
    up,
    wallet,
};

[[nodiscard]] QIcon icon(Glyph glyph, Tone tone = Tone::text);
/// `stroke` is in 24ths of the box.
void draw_glyph(QPainter& painter, Glyph glyph, QRectF const& box, QColor const& ink, double stroke = 1.9);
/// The picture of quid.svg.
[[nodiscard]] QIcon application_icon();

} // namespace quid::gui
