#include "quid/gui/look/icons.hpp"

#include <QIconEngine>
#include <QPainter>
#include <QPainterPath>

#include <functional>
#include <map>

namespace quid::gui {
namespace {

/// Strokes on a 24 by 24 grid, with commas between them. `L x y x y…` is a line through points, `P` the same closed,
/// `O x y r` a circle, `R x y w h r` a rounded box, and `A x y r from sweep` an arc.
char const* strokes_of(Glyph glyph) {
    switch (glyph) {
    case Glyph::add:
        return "L 12 5 12 19, L 5 12 19 12";
    case Glyph::alert:
        return "P 12 3.5 21.5 20 2.5 20, L 12 10 12 14, O 12 17 .2";
    case Glyph::bank:
        return "P 12 3 21 8.5 3 8.5, L 6 12 6 17, L 12 12 12 17, L 18 12 18 17, L 3 20.5 21 20.5";
    case Glyph::barter:
        return "L 4 8 20 8, L 16 4 20 8 16 12, L 20 16 4 16, L 8 12 4 16 8 20";
    case Glyph::clock:
        return "O 12 12 9, L 12 7 12 12 15.5 14";
    case Glyph::close:
        return "L 7 7 17 17, L 17 7 7 17";
    case Glyph::compass:
        return "O 12 12 9.5, P 16.2 7.8 14 14 7.8 16.2 10 10";
    case Glyph::copy:
        return "R 9 9 11 12 2, L 5.5 15 4 15 4 3 15 3 15 5.5";
    case Glyph::dash:
        return "L 7 12 17 12";
    case Glyph::done:
        return "O 12 12 9, L 8 12.3 11 15.2 16 9.3";
    case Glyph::dot:
        return "O 12 12 1, O 12 12 3";
    case Glyph::down:
        return "L 12 4 12 20, L 6 14 12 20 18 14";
    case Glyph::feed:
        return "O 6 18 1, A 5 19 8 0 90, A 5 19 14.5 0 90";
    case Glyph::file:
        return "P 6 3 14 3 19 8 19 21 6 21, L 13.5 3.5 13.5 8.5 18.5 8.5";
    case Glyph::folder:
        return "P 3 5 9.5 5 12 8 21 8 21 19 3 19";
    case Glyph::gauge:
        return "A 12 14 9 -25 230, L 12 15 8 10, O 12 15 1";
    case Glyph::gift:
        return "R 3 8 18 4.5 1, L 5 13 5 21 19 21 19 13, L 12 8 12 21, O 9.2 5.3 2.5, O 14.8 5.3 2.5";
    case Glyph::heart:
        return "A 7.8 9 4.8 30 195, A 16.2 9 4.8 150 -195, L 4.4 12.4 12 20.3 19.6 12.4";
    case Glyph::help:
        return "O 12 12 9, A 12 9.8 2.7 180 -250, L 12.6 12.5 12 13.6, O 12 16.8 .2";
    case Glyph::info:
        return "O 12 12 9, L 12 11.5 12 16.5, O 12 8 .2";
    case Glyph::key:
        return "O 8 16 4.5, L 11.3 12.7 20 4, L 17 7 20 10, L 14.5 9.5 16.5 11.5";
    case Glyph::label:
        return "P 3.5 3.5 12 3.5 21 12.5 12.5 21 3.5 12, O 8.2 8.2 .7";
    case Glyph::link:
        return "A 12 13 8 180 180, A 12 13 3 180 180, L 4 13 4 4 9 4 9 13, L 15 13 15 4 20 4 20 13, L 4 8.5 9 8.5,"
               "L 15 8.5 20 8.5";
    case Glyph::list:
        return "L 9 6 20 6, L 9 12 20 12, L 9 18 20 18, O 4.5 6 .4, O 4.5 12 .4, O 4.5 18 .4";
    case Glyph::machine:
        return "R 3 4 18 12.5 2, L 12 17 12 20, L 8 20.5 16 20.5";
    case Glyph::pause:
        return "R 6 5 3.6 14 1, R 14.4 5 3.6 14 1";
    case Glyph::play:
        return "P 7 4.5 19.5 12 7 19.5";
    case Glyph::recheck:
        return "A 12 12 8 30 300, L 19.5 3.5 19.5 8.5 14.5 8.5";
    case Glyph::scales:
        return "L 12 3.5 12 20, L 8 20 16 20, L 5.5 6.5 18.5 6.5, P 5.5 7 2.5 14 8.5 14, P 18.5 7 15.5 14 21.5 14";
    case Glyph::screen:
        return "R 2.5 4.5 19 15 2.5, P 10 8.8 15.3 12 10 15.2";
    case Glyph::search:
        return "O 10.5 10.5 6.5, L 15.5 15.5 20.5 20.5";
    case Glyph::settings:
        return "L 3 7 12 7, O 15 7 2.7, L 18 7 21 7, L 3 17 6 17, O 9 17 2.7, L 12 17 21 17";
    case Glyph::share:
        return "L 12 15 12 3.5, L 7.5 8 12 3.5 16.5 8, L 4 13 4 20 20 20 20 13";
    case Glyph::sprout:
        return "L 12 21 12 11, L 7 21 17 21, A 20.5 11.5 8.5 90 90, A 12 3 8.5 270 90, A 4 15.5 8 0 90, A 12 7.5 8 180 "
               "90";
    case Glyph::text:
        return "R 4.5 3 15 18 2, L 8.5 8 15.5 8, L 8.5 12 15.5 12, L 8.5 16 12.5 16";
    case Glyph::tick:
        return "L 6.5 12.5 10.5 16.5 17.5 8";
    case Glyph::trash:
        return "L 4 7 20 7, L 9 7 9 3.5 15 3.5 15 7, L 6 7 7 20.5 17 20.5 18 7, L 10.2 11 10.2 16.5, L 13.8 11 13.8 "
               "16.5";
    case Glyph::up:
        return "L 12 20 12 4, L 6 10 12 4 18 10";
    case Glyph::wallet:
        break;
    }
    return "R 3 6.5 18 13.5 2.5, L 5.5 6.3 16 3 17 6.3, O 16.5 13.3 .7";
}

void add_stroke(QPainterPath& path, QStringList const& words) {
    auto const at = [&](qsizetype index) { return words[index].toDouble(); };
    QPointF const first(at(1), at(2));
    if (words[0] == "O") {
        path.addEllipse(first, at(3), at(3));
    } else if (words[0] == "R") {
        path.addRoundedRect({first, QSizeF(at(3), at(4))}, at(5), at(5));
    } else if (words[0] == "A") {
        QRectF const box(first - QPointF(at(3), at(3)), first + QPointF(at(3), at(3)));
        path.arcMoveTo(box, at(4));
        path.arcTo(box, at(4), at(5));
    } else {
        path.moveTo(first);
        for (qsizetype index = 3; index < words.size(); index += 2) {
            path.lineTo(at(index), at(index + 1));
        }
        if (words[0] == "P") {
            path.closeSubpath();
        }
    }
}

QPainterPath path_of(QString const& strokes) {
    QPainterPath path;
    for (auto const& stroke : strokes.split(',')) {
        add_stroke(path, stroke.split(' ', Qt::SkipEmptyParts));
    }
    return path;
}

QPen round_pen(QColor const& ink, double width) {
    return {ink, width, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin};
}

void enter_grid(QPainter& painter, QRectF const& box) {
    auto const scale = std::min(box.width(), box.height()) / 24;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(box.center());
    painter.scale(scale, scale);
    painter.translate(-12, -12);
}

class DrawnIcon : public QIconEngine {
public:
    using Drawing = std::function<void(QPainter&, QRectF const&, QIcon::Mode)>;

    explicit DrawnIcon(Drawing drawing) : drawing_(std::move(drawing)) {}

    void paint(QPainter* painter, QRect const& box, QIcon::Mode mode, QIcon::State /*state*/) override {
        drawing_(*painter, box, mode);
    }

    QPixmap pixmap(QSize const& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

    QList<QSize> availableSizes(QIcon::Mode /*mode*/, QIcon::State /*state*/) override {
        return {{16, 16}, {22, 22}, {32, 32}, {64, 64}, {128, 128}};
    }

    [[nodiscard]] QIconEngine* clone() const override { return new DrawnIcon(drawing_); }

private:
    Drawing drawing_;
};

} // namespace

void draw_glyph(QPainter& painter, Glyph glyph, QRectF const& box, QColor const& ink, double stroke) {
    static std::map<Glyph, QPainterPath> paths;
    auto& path = paths[glyph];
    if (path.isEmpty()) {
        path = path_of(strokes_of(glyph));
    }
    painter.save();
    enter_grid(painter, box);
    painter.strokePath(path, round_pen(ink, stroke));
    painter.restore();
}

QIcon icon(Glyph glyph, Tone tone) {
    return QIcon(new DrawnIcon([glyph, tone](QPainter& painter, QRectF const& box, QIcon::Mode mode) {
        // Large pictures look heavy with the stroke that small ones need.
        draw_glyph(painter, glyph, box, mode == QIcon::Disabled ? wash(Tone::muted, 0.5F) : colour(tone),
                   box.height() > 42 ? 1.4 : 1.9);
    }));
}

QIcon application_icon() {
    return QIcon(new DrawnIcon([](QPainter& painter, QRectF const& box, QIcon::Mode /*mode*/) {
        QColor const ink(0x3b2a06);
        painter.save();
        enter_grid(painter, box);
        painter.fillPath(path_of("O 12 12 11.5"), QColor(0xd9920b));
        painter.fillPath(path_of("O 12 12 10.2"), QColor(0xf7bd38));
        painter.strokePath(path_of("O 12 11.7 6, L 16.3 16 18 17.9"), round_pen(ink, 2));
        painter.strokePath(path_of("L 12 8.8 12 14.4, L 9.8 12.3 12 14.5 14.2 12.3"), round_pen(ink, 1.5));
        painter.restore();
    }));
}

} // namespace quid::gui
