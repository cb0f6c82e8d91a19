#include "quid/gui/widgets/table.hpp"

#include <QHeaderView>
#include <QPainter>

namespace quid::gui {
namespace {

class TableItem : public QTreeWidgetItem {
public:
    TableItem(Table::Row row, std::vector<Heading> const& headings) : row_(std::move(row)), headings_(headings) {}

    [[nodiscard]] QString const& key() const { return row_.key; }
    void replace(Table::Row const& row) { row_ = row; }

    [[nodiscard]] QVariant data(int column, int role) const override {
        auto const& cell = row_.cells.at(column);
        switch (role) {
        case Qt::DisplayRole:
            return cell.text;
        case Qt::ToolTipRole:
            return headings_[column].numeric ? QString() : plain_tip(cell.text);
        case Qt::ForegroundRole:
            return colour(cell.tone);
        case Qt::DecorationRole:
            return cell.glyph ? gui::icon(*cell.glyph, cell.tone) : QVariant();
        case Qt::TextAlignmentRole:
            return alignment_of(headings_[column]);
        default:
            return {};
        }
    }

    bool operator<(QTreeWidgetItem const& other) const override {
        auto const column = treeWidget()->sortColumn();
        auto const& ours = row_.cells.at(column);
        auto const& theirs = static_cast<TableItem const&>(other).row_.cells.at(column);
        return std::tie(ours.value, ours.text) < std::tie(theirs.value, theirs.text);
    }

private:
    Table::Row row_;
    std::vector<Heading> const& headings_;
};

} // namespace

void draw_placeholder(QTreeView& view, QString const& text) {
    if (view.model()->rowCount() == 0) {
        QPainter painter(view.viewport());
        painter.setPen(colour(Tone::muted));
        painter.drawText(view.viewport()->rect().adjusted(24, 0, -24, 0), Qt::AlignCenter | Qt::TextWordWrap, text);
    }
}

Cell number_cell(qint64 number, QString (*text_of)(qint64), Tone tone) {
    return {text_of(number), static_cast<double>(number), tone};
}

Table::Table(QString const& name, std::vector<Heading> headings) : headings_(std::move(headings)) {
    setAccessibleName(name);
    setRootIsDecorated(false);
    setColumnCount(static_cast<int>(headings_.size()));
    for (int index = 0; auto const& heading : headings_) {
        headerItem()->setText(index, heading.title);
        headerItem()->setData(index++, Qt::TextAlignmentRole, alignment_of(heading));
    }
    columns_ = new Columns(*this, headings_);
}

void Table::show_rows(std::vector<Row> const& rows) {
    QHash<QString, TableItem*> old;
    for (int index = 0; index < topLevelItemCount(); ++index) {
        auto* const item = static_cast<TableItem*>(topLevelItem(index));
        old.insert(item->key(), item);
    }
    QHash<QString, TableItem*> kept;
    for (auto const& row : rows) {
        if (auto* const item = old.take(row.key)) {
            item->replace(row);
            kept.insert(row.key, item);
        }
    }
    qDeleteAll(old);
    bool const sorted = isSortingEnabled();
    setSortingEnabled(false);
    for (int index = 0; auto const& row : rows) {
        if (!kept.contains(row.key)) {
            insertTopLevelItem(std::min(index, topLevelItemCount()), new TableItem(row, headings_));
        }
        ++index;
    }
    setSortingEnabled(sorted);
    viewport()->update();
}

void Table::show_column(int section, bool shown) {
    columns_->set_wish(section, shown ? Columns::Wish::if_it_fits : Columns::Wish::hidden);
}

void Table::set_placeholder(QString const& text) {
    placeholder_ = text;
    viewport()->update();
}

QStringList Table::selected_keys() const {
    QStringList keys;
    for (auto const* const item : selectedItems()) {
        keys.append(static_cast<TableItem const*>(item)->key());
    }
    return keys;
}

void Table::paintEvent(QPaintEvent* event) {
    QTreeWidget::paintEvent(event);
    draw_placeholder(*this, placeholder_);
}

} // namespace quid::gui
