#include "quid/gui/browse/catalogue_list.hpp"

#include <QHeaderView>
#include <QScrollBar>

namespace quid::gui {
namespace {

using api::CatalogueOrder;

/// In the order of CatalogueModel::Column.
constexpr std::array column_orders{CatalogueOrder::name, CatalogueOrder::size,    CatalogueOrder::newest,
                                   CatalogueOrder::cost, CatalogueOrder::seeders, CatalogueOrder::demand};
static_assert(column_orders.size() == CatalogueModel::column_count);

Qt::SortOrder usual_direction(CatalogueOrder order) {
    return order == CatalogueOrder::name ? Qt::AscendingOrder : Qt::DescendingOrder;
}

} // namespace

CatalogueList::CatalogueList(DaemonMirror& daemon) : model_(new CatalogueModel(daemon, this)) {
    setAccessibleName(tr("Catalogue"));
    setModel(model_);
    setRootIsDecorated(false);
    setItemsExpandable(false);
    setTextElideMode(Qt::ElideMiddle);
    new Columns(*this, model_->headings());
    setSelectionMode(SingleSelection);
    setVerticalScrollMode(ScrollPerItem);
    header()->setSectionsClickable(true);
    header()->setSortIndicatorShown(true);
    set_order(CatalogueOrder::best);
    connect(header(), &QHeaderView::sortIndicatorChanged, this, &CatalogueList::order_changed);
    connect(verticalScrollBar(), &QScrollBar::valueChanged, this, &CatalogueList::report_sight);
    connect(model_, &CatalogueModel::modelAboutToBeReset, this, [this] {
        chosen_hash_.clear();
        scrollToTop();
    });
    connect(model_, &CatalogueModel::settled, this, &CatalogueList::follow_chosen);
}

CatalogueOrder CatalogueList::order() const {
    auto const section = header()->sortIndicatorSection();
    return section < 0 ? CatalogueOrder::best : column_orders.at(section);
}

bool CatalogueList::is_reversed() const {
    return header()->sortIndicatorOrder() != usual_direction(order());
}

void CatalogueList::set_order(CatalogueOrder order) {
    auto const* const found = std::ranges::find(column_orders, order);
    header()->setSortIndicator(found == column_orders.end() ? -1 : static_cast<int>(found - column_orders.begin()),
                               usual_direction(order));
}

void CatalogueList::currentChanged(QModelIndex const& current, QModelIndex const& previous) {
    QTreeView::currentChanged(current, previous);
    chosen_hash_ = chosen() != nullptr ? chosen()->hash : "";
    report_sight();
    Q_EMIT chosen_changed();
}

void CatalogueList::resizeEvent(QResizeEvent* event) {
    QTreeView::resizeEvent(event);
    report_sight();
}

void CatalogueList::report_sight() {
    // Some rows beyond each edge are fetched before they are scrolled to.
    constexpr int margin = 20;
    auto const top = verticalScrollBar()->value();
    auto const bottom = top + viewport()->height() / fontMetrics().height() + margin;
    model_->look_at(top - margin, std::min(bottom, model_->rowCount({}) - 1), currentIndex().row());
}

void CatalogueList::follow_chosen() {
    auto const row = model_->row_of(chosen_hash_).value_or(std::max(currentIndex().row(), 0));
    // News must not scroll the list.
    setAutoScroll(false);
    setCurrentIndex(model_->index(row, 0));
    setAutoScroll(true);
    chosen_hash_ = chosen() != nullptr ? chosen()->hash : "";
    report_sight();
    Q_EMIT chosen_changed();
}

} // namespace quid::gui

#include "moc_catalogue_list.cpp"
