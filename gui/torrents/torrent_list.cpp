#include "quid/gui/torrents/torrent_list.hpp"

#include "quid/gui/widgets/parts.hpp"

#include <QHeaderView>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QStyledItemDelegate>

namespace quid::gui {
namespace {

/// The bar has the colours of the piece map, so a glance tells what was free and what was paid for.
class ProgressDelegate : public QStyledItemDelegate {
public:
    explicit ProgressDelegate(TorrentModel* model) : QStyledItemDelegate(model), model_(model) {}

    void paint(QPainter* painter, QStyleOptionViewItem const& option, QModelIndex const& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        auto const& torrent = *model_->torrent(index.row());
        auto const size = static_cast<double>(torrent.size);
        auto const done = torrent.progress * size;
        auto const bought = std::min(static_cast<double>(torrent.bought_bytes), done);
        auto const bartered = std::min(static_cast<double>(torrent.bartered_bytes), done - bought);
        QRectF bar = option.rect.adjusted(8, 0, -option.fontMetrics.horizontalAdvance(percent_text(1)) - 11, 0);
        bar = {bar.left(), bar.center().y() - 3, std::max(bar.width(), 0.0), 6};
        painter->save();
        painter->setOpacity(torrent.is_stopped() ? 0.45 : 1);
        draw_shares(*painter, bar,
                    {{Tone::free, done - bought - bartered}, {Tone::bartered, bartered}, {Tone::bought, bought}}, size);
        painter->restore();
    }

private:
    void initStyleOption(QStyleOptionViewItem* option, QModelIndex const& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        option->displayAlignment = Qt::AlignRight | Qt::AlignVCenter;
    }

    TorrentModel const* model_;
};

} // namespace

TorrentList::TorrentList(DaemonMirror const& daemon) : model_(new TorrentModel(daemon, this)) {
    setAccessibleName(Words::tr("Torrents"));
    setModel(model_);
    setRootIsDecorated(false);
    setItemsExpandable(false);
    setTextElideMode(Qt::ElideMiddle);
    setItemDelegateForColumn(TorrentModel::progress, new ProgressDelegate(model_));
    columns_ = new Columns(*this, model_->headings());
    for (auto const hidden : {TorrentModel::ratio, TorrentModel::peers, TorrentModel::price, TorrentModel::labels,
                              TorrentModel::added, TorrentModel::queue}) {
        columns_->set_wish(hidden, Columns::Wish::hidden);
    }
    for (int hidden = TorrentModel::downloaders; hidden < TorrentModel::column_count; ++hidden) {
        columns_->set_wish(hidden, Columns::Wish::hidden);
    }
    setSortingEnabled(true);
    sortByColumn(TorrentModel::name, Qt::AscendingOrder);
    header()->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(header(), &QWidget::customContextMenuRequested, this, [this](QPoint const& at) {
        auto* const menu = new QMenu(this);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        offer_columns(*menu);
        menu->popup(header()->mapToGlobal(at));
    });
}

std::vector<TorrentPtr> TorrentList::selected() const {
    // selectedRows() takes time quadratic in the number of ranges.
    std::vector<bool> chosen(model_->rowCount({}));
    for (auto const& range : selectionModel()->selection()) {
        if (range.isValid()) {
            std::fill(chosen.begin() + range.top(), chosen.begin() + range.bottom() + 1, true);
        }
    }
    std::vector<TorrentPtr> found;
    for (int at = 0; at < model_->rowCount({}); ++at) {
        if (chosen[at]) {
            found.push_back(model_->torrent(at));
        }
    }
    return found;
}

bool TorrentList::select(int id) {
    for (int at = 0; at < model_->rowCount({}); ++at) {
        if (model_->torrent(at)->id == id) {
            selectionModel()->setCurrentIndex(model_->index(at, 0),
                                              QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
            return true;
        }
    }
    return false;
}

void TorrentList::keyPressEvent(QKeyEvent* event) {
    // Qt would step over the row that has the cursor but is not selected.
    if (event->key() == Qt::Key_Down && currentIndex().isValid() && !selectionModel()->hasSelection()) {
        select(model_->torrent(currentIndex().row())->id);
    } else if (event->key() == Qt::Key_Escape) {
        clearSelection();
    } else {
        QTreeView::keyPressEvent(event);
    }
}

void TorrentList::offer_columns(QMenu& menu) {
    for (int section = TorrentModel::name + 1; section < TorrentModel::column_count; ++section) {
        auto* const action = menu.addAction(model_->headings()[section].title, this, [this, section](bool shown) {
            columns_->set_wish(section, shown ? Columns::Wish::shown : Columns::Wish::hidden);
        });
        action->setCheckable(true);
        connect(&menu, &QMenu::aboutToShow, action,
                [this, action, section] { action->setChecked(!isColumnHidden(section)); });
    }
}

} // namespace quid::gui
