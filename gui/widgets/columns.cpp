#include "quid/gui/widgets/columns.hpp"

#include "quid/gui/look/theme.hpp"

#include <QEvent>
#include <QHeaderView>
#include <QScopedValueRollback>

#include <numeric>

namespace quid::gui {
namespace {

constexpr int least_stretched_letters = 20;

int column_pixels(int count) {
    return letters(count) + 14;
}

} // namespace

QVariant alignment_of(Heading const& heading) {
    return static_cast<int>(Qt::AlignVCenter | (heading.numeric ? Qt::AlignRight : Qt::AlignLeft));
}

Columns::Columns(QTreeView& view, std::vector<Heading> headings)
    : QObject(&view), view_(view), headings_(std::move(headings)), wishes_(headings_.size(), Wish::if_it_fits),
      widths_(headings_.size()) {
    view.setUniformRowHeights(true);
    view.setAllColumnsShowFocus(true);
    view.setSelectionMode(QAbstractItemView::ExtendedSelection);
    view.setIconSize({16, 16});
    view.header()->setStretchLastSection(false);
    std::ranges::transform(headings_, widths_.begin(), column_pixels, &Heading::width);
    connect(view.header(), &QHeaderView::sectionResized, this, [this](int section, int /*before*/, int width) {
        if (!is_fitting_ && width > 0) {
            widths_[section] = width;
        }
    });
    view.viewport()->installEventFilter(this);
    fit();
}

void Columns::set_wish(int section, Wish wish) {
    if (std::exchange(wishes_[section], wish) != wish) {
        fit();
    }
}

Columns::Saved Columns::save() {
    QStringList always_shown;
    QByteArray state;
    {
        QScopedValueRollback const fitting(is_fitting_, true);
        for (int section = 0; section < std::ssize(wishes_); ++section) {
            view_.setColumnHidden(section, wishes_[section] == Wish::hidden);
            if (wishes_[section] == Wish::shown) {
                always_shown.append(QString::number(section));
            }
        }
        state = view_.header()->saveState();
    }
    fit();
    return {state, always_shown.join(' '), static_cast<int>(wishes_.size())};
}

void Columns::restore(Saved const& saved) {
    auto const always_shown = saved.always_shown.split(' ');
    {
        QScopedValueRollback const fitting(is_fitting_, true);
        auto const known = view_.header()->restoreState(saved.header) ? saved.count : 0;
        for (int section = 0; section < std::min(known, view_.header()->count()); ++section) {
            bool const is_hidden = view_.isColumnHidden(section);
            wishes_[section] = is_hidden                                         ? Wish::hidden
                               : always_shown.contains(QString::number(section)) ? Wish::shown
                                                                                 : Wish::if_it_fits;
            widths_[section] = is_hidden ? widths_[section] : view_.columnWidth(section);
        }
    }
    fit();
}

bool Columns::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Resize && !is_fitting_) {
        fit();
    }
    return false;
}

int Columns::least_width(int section) const {
    return headings_[section].width == 0 ? column_pixels(least_stretched_letters) : widths_[section];
}

void Columns::fit() {
    QScopedValueRollback const fitting(is_fitting_, true);
    std::vector<int> shown(headings_.size());
    std::iota(shown.begin(), shown.end(), 0);
    std::erase_if(shown, [this](int section) { return wishes_[section] == Wish::hidden; });
    auto const turn_of = [this](int section) {
        return wishes_[section] == Wish::shown ? 0 : headings_[section].gives_way;
    };
    std::ranges::stable_sort(shown, std::greater(), [&](int section) {
        return turn_of(section) == 0 ? std::numeric_limits<int>::max() : turn_of(section);
    });

    auto spare = view_.viewport()->width();
    for (int const section : shown) {
        spare -= least_width(section);
    }
    for (; spare < 0 && !shown.empty() && turn_of(shown.back()) != 0; shown.pop_back()) {
        spare += least_width(shown.back());
    }

    auto const stretched = std::ranges::count_if(shown, [this](int section) { return headings_[section].width == 0; });
    auto const share = stretched > 0 ? std::max(spare, 0) / static_cast<int>(stretched) : 0;
    for (int section = 0; section < std::ssize(headings_); ++section) {
        view_.setColumnHidden(section, std::ranges::count(shown, section) == 0);
        view_.setColumnWidth(section, least_width(section) + (headings_[section].width == 0 ? share : 0));
    }
}

} // namespace quid::gui
