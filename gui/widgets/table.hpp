#pragma once

#include "quid/gui/look/words.hpp"
#include "quid/gui/widgets/columns.hpp"

#include <QTreeWidget>

namespace quid::gui {

/// Writes `text` across a view that has no rows.
void draw_placeholder(QTreeView& view, QString const& text);

struct Cell {
    QString text;
    /// What a numeric column sorts by.
    double value = 0;
    Tone tone = Tone::text;
    std::optional<Glyph> glyph;
};

/// It sorts by the number.
[[nodiscard]] Cell number_cell(qint64 number, QString (*text_of)(qint64) = number_text, Tone tone = Tone::text);

/// For some hundreds of rows. A row that keeps its key stays selected through `show_rows`.
class Table : public QTreeWidget {
public:
    struct Row {
        QString key;
        std::vector<Cell> cells;
    };

    Table(QString const& name, std::vector<Heading> headings);

    void show_rows(std::vector<Row> const& rows);
    void show_column(int section, bool shown);
    void set_placeholder(QString const& text);
    [[nodiscard]] QStringList selected_keys() const;

private:
    void paintEvent(QPaintEvent* event) override;

    std::vector<Heading> headings_;
    Columns* columns_;
    QString placeholder_;
};

} // namespace quid::gui
