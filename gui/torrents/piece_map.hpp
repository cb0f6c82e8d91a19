#pragma once

#include <QWidget>

namespace quid::gui {

/// The pieces in reading order, coloured by how they came. With more pieces than cells, a cell stands for several.
class PieceMap : public QWidget {
public:
    PieceMap();
    /// An api::PieceLetter for each piece.
    void show_origins(QByteArray origins);

private:
    void paintEvent(QPaintEvent* event) override;

    QByteArray origins_;
};

} // namespace quid::gui
