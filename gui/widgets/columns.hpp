#pragma once

#include <QTreeView>

namespace quid::gui {

struct Heading {
    QString title;
    /// In letters. A column of width 0 takes the room that is left.
    int width = 0;
    bool numeric = false;
    /// In a narrow view, the column with 1 here goes first, then that with 2, and so on. With 0 it stays.
    int gives_way = 0;
};

[[nodiscard]] QVariant alignment_of(Heading const& heading);

/// Gives a table its look, and shows as many of its columns as fit.
class Columns : public QObject {
public:
    enum class Wish : std::uint8_t { hidden, if_it_fits, shown };

    /// Make it once the view has its model. The view owns it.
    Columns(QTreeView& view, std::vector<Heading> headings);

    void set_wish(int section, Wish wish);
    [[nodiscard]] Wish wish(int section) const { return wishes_[section]; }

    struct Saved {
        /// Qt's own record of widths, order, sorting and hidden columns.
        QByteArray header;
        /// The numbers of those that never give way, with spaces between them.
        QString always_shown;
        /// How many columns there were.
        int count = 0;
    };

    [[nodiscard]] Saved save();
    /// Columns that are newer than what was saved stay as they are.
    void restore(Saved const& saved);

private:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void fit();
    [[nodiscard]] int least_width(int section) const;

    QTreeView& view_;
    std::vector<Heading> headings_;
    std::vector<Wish> wishes_;
    /// Qt tells no width of a hidden column.
    std::vector<int> widths_;
    bool is_fitting_ = false;
};

} // namespace quid::gui
