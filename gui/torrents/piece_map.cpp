#include "quid/gui/torrents/piece_map.hpp"

#include "quid/gui/look/words.hpp"

#include <QPainter>

namespace quid::gui {
namespace {

constexpr int map_rows = 4;
constexpr int map_cell = 11;

using api::PieceLetter;

std::ptrdiff_t count_pieces(std::string_view pieces, PieceLetter letter) {
    return std::ranges::count(pieces, static_cast<char>(letter));
}

/// That of the commonest origin, fainter if some of the pieces are missing.
QColor origin_colour(std::string_view pieces) {
    std::array const counts{std::pair(count_pieces(pieces, PieceLetter::free), Tone::free),
                            std::pair(count_pieces(pieces, PieceLetter::bartered), Tone::bartered),
                            std::pair(count_pieces(pieces, PieceLetter::bought), Tone::bought)};
    auto const [count, tone] = std::ranges::max(counts);
    auto const missing = static_cast<float>(count_pieces(pieces, PieceLetter::missing));
    return count == 0 ? wash(Tone::muted, 0.22F) : wash(tone, 1 - 0.65F * missing / static_cast<float>(pieces.size()));
}

} // namespace

PieceMap::PieceMap() {
    setAccessibleName(Words::tr("Piece map"));
    setFixedHeight(map_rows * map_cell);
}

void PieceMap::show_origins(QByteArray origins) {
    origins_ = std::move(origins);
    setAccessibleDescription(Words::tr("%1 pieces free, %2 bartered, %3 bought, %4 missing")
                                 .arg(count_pieces(origins_.constData(), PieceLetter::free))
                                 .arg(count_pieces(origins_.constData(), PieceLetter::bartered))
                                 .arg(count_pieces(origins_.constData(), PieceLetter::bought))
                                 .arg(count_pieces(origins_.constData(), PieceLetter::missing)));
    setToolTip(accessibleDescription());
    update();
}

void PieceMap::paintEvent(QPaintEvent* /*event*/) {
    std::string_view const pieces = origins_.isEmpty() ? "." : origins_.constData();
    auto const across = static_cast<std::size_t>(std::max(width() / map_cell, 1));
    auto const rows = pieces.size() <= across ? 1 : std::size_t{map_rows};
    auto const columns = std::min(across, (pieces.size() + rows - 1) / rows);
    auto const cells = std::min(rows * columns, pieces.size());
    QSizeF const step((width() + 2.0) / static_cast<double>(columns), (height() + 2.0) / static_cast<double>(rows));

    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    for (std::size_t cell = 0; cell < cells; ++cell) {
        auto const first = cell * pieces.size() / cells;
        auto const line = cell / columns;
        QPointF const corner(static_cast<double>(cell % columns) * step.width(),
                             static_cast<double>(line) * step.height());
        painter.setBrush(origin_colour(pieces.substr(first, (cell + 1) * pieces.size() / cells - first)));
        painter.drawRoundedRect({corner, step - QSizeF(2, 2)}, 2, 2);
    }
}

} // namespace quid::gui
