#include "audit.hpp"

#include "quid/gui/widgets/parts.hpp"

#include <QAbstractScrollArea>
#include <QDialog>
#include <QHeaderView>
#include <QPushButton>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTabBar>
#include <QTreeView>

namespace quid::test {
namespace {

template <class Widget>
QList<Widget*> visible_parts(QWidget& view) {
    auto parts = view.findChildren<Widget*>();
    parts.removeIf([&](Widget const* part) { return !part->isVisible() || part->window() != view.window(); });
    return parts;
}

bool sticks_out(QWidget const& part) {
    return part.x() < 0 || part.geometry().right() >= part.parentWidget()->width();
}

bool is_cut_off(QLabel const& label) {
    // It holds a name of any length, and has the rest in its tool tip.
    if (label.text().isEmpty() || dynamic_cast<gui::ElidedLabel const*>(&label) != nullptr) {
        return false;
    }
    return sticks_out(label) || (label.wordWrap() ? label.heightForWidth(label.width()) > label.height()
                                                  : label.sizeHint().width() > label.width());
}

QStringList shown_headings(QTreeView const& table, std::function<bool(int)> const& counts) {
    QStringList titles;
    for (int section = 0; section < table.header()->count(); ++section) {
        if (!table.isColumnHidden(section) && counts(section)) {
            titles.append(table.model()->headerData(section, Qt::Horizontal).toString());
        }
    }
    return titles;
}

} // namespace

QStringList cut_off_parts(QWidget& view) {
    QStringList faults;
    auto const note = [&](bool is_wrong, QString const& what) {
        if (is_wrong) {
            faults.append("cut off: " + what);
        }
    };
    note(view.width() > narrow_width, QString("a window that needs %1 px").arg(view.width()));
    for (auto const* const label : visible_parts<QLabel>(view)) {
        note(is_cut_off(*label), label->text());
    }
    for (auto const* const button : visible_parts<QAbstractButton>(view)) {
        note(button->inherits("QToolBarExtension"), "the tool bar");
        note(qobject_cast<QTabBar*>(button->parent()) != nullptr, "a row of tabs");
        note(!button->text().isEmpty() && !button->inherits("QToolButton") &&
                 (sticks_out(*button) || button->sizeHint().width() > button->width()),
             button->text());
    }
    for (auto const* const area : visible_parts<QAbstractScrollArea>(view)) {
        note(area->horizontalScrollBar()->isVisible(), "the right side of " + area->accessibleName());
    }
    for (auto const* const table : visible_parts<QTreeView>(view)) {
        for (auto const& title : shown_headings(*table, [&](int section) {
                 auto const text = table->model()->headerData(section, Qt::Horizontal).toString();
                 return table->fontMetrics().horizontalAdvance(text) + 12 > table->columnWidth(section);
             })) {
            note(true, "the heading " + title);
        }
    }
    return faults;
}

QStringList misleading_buttons(QWidget& view) {
    bool const is_dialog = qobject_cast<QDialog*>(&view) != nullptr;
    QStringList faults;
    int highlighted = 0;
    for (auto const* const button : visible_parts<QPushButton>(view)) {
        bool const is_highlighted = button->property("primary").toBool();
        highlighted += is_highlighted ? 1 : 0;
        if (is_dialog && is_highlighted != button->isDefault()) {
            faults.append("Enter and the highlight disagree on " + button->text());
        }
    }
    if (highlighted > 1 || (is_dialog && highlighted == 0)) {
        faults.append(QString("%1 buttons are highlighted").arg(highlighted));
    }
    return faults;
}

QStringList stray_words(QWidget& view) {
    static QRegularExpression const stray(
        R"([KMG]iB/s|\d [kMG]B(?!/s)|^Seeds$|[Ll]eech|^State$|^Has$|^Paid$|(Pay|Spend) at most|Your limit|Browse…)");
    QStringList texts;
    std::ranges::transform(visible_parts<QLabel>(view), std::back_inserter(texts), &QLabel::text);
    std::ranges::transform(visible_parts<QAbstractButton>(view), std::back_inserter(texts), &QAbstractButton::text);
    for (auto const* const table : visible_parts<QTreeView>(view)) {
        texts.append(shown_headings(*table, [](int) { return true; }));
    }
    return texts.replaceInStrings("&", "").filter(stray);
}

} // namespace quid::test
