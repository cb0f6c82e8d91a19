#include "quid/gui/torrents/torrents_page.hpp"

#include "quid/gui/torrents/details.hpp"
#include "quid/gui/widgets/parts.hpp"

#include <QGraphicsOpacityEffect>
#include <QHeaderView>
#include <QSplitter>

namespace quid::gui {

TorrentsPage::TorrentsPage(DaemonMirror& daemon, Preferences& preferences, QLayout* ways_in)
    : daemon_(daemon), preferences_(preferences), list_(new TorrentList(daemon)),
      details_(new Details(daemon, preferences)), splitter_(new QSplitter(Qt::Vertical)), rows_(new QStackedWidget),
      no_match_(new EmptyState(Glyph::search, tr("No torrents here"), tr("Try another search, or another filter."))),
      no_torrents_(new EmptyState(Glyph::down, tr("No torrents yet"),
                                  tr("Drop a torrent file here, or paste a magnet link."), ways_in)),
      no_daemon_(new EmptyState(Glyph::clock, {}, {})) {
    setObjectName("sheet");
    rows_->addWidget(list_);
    rows_->addWidget(no_match_);
    splitter_->addWidget(rows_);
    splitter_->addWidget(details_);
    auto* const stale = new QGraphicsOpacityEffect;
    stale->setOpacity(0.45);
    splitter_->setGraphicsEffect(stale);
    splitter_->setHandleWidth(1);
    splitter_->setChildrenCollapsible(false);
    splitter_->setStretchFactor(0, 1);
    splitter_->setSizes({1, fontMetrics().height() * 20});
    splitter_->restoreState(preferences.value("layout/details").toByteArray());
    list_->columns().restore({preferences.value("layout/columns").toByteArray(),
                              preferences.value("layout/chosen-columns").toString(),
                              preferences.value("layout/column-count", TorrentModel::first_release_columns).toInt()});
    list_->sortByColumn(list_->header()->sortIndicatorSection(), list_->header()->sortIndicatorOrder());
    for (auto* const page : std::initializer_list<QWidget*>{no_daemon_, no_torrents_, splitter_}) {
        addWidget(page);
    }

    connect(&daemon, &DaemonMirror::refreshed, this, &TorrentsPage::refresh);
    connect(&daemon, &DaemonMirror::link_changed, this, &TorrentsPage::show_state);
    connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this] { details_->show_torrents(list_->selected()); });
    show_state();
}

void TorrentsPage::set_filter(Filter const& filter) {
    list_->torrents().set_filter(filter);
    show_state();
}

void TorrentsPage::show_details(bool shown) {
    details_->setVisible(shown);
}

void TorrentsPage::reveal(int id) {
    awaited_ = list_->select(id) ? std::nullopt : std::optional(id);
}

void TorrentsPage::save_layout() {
    auto const columns = list_->columns().save();
    preferences_.setValue("layout/columns", columns.header);
    preferences_.setValue("layout/chosen-columns", columns.always_shown);
    preferences_.setValue("layout/column-count", columns.count);
    // A splitter that was never shown has no sizes worth keeping.
    if (!details_->isHidden() && !daemon_.torrents().empty()) {
        preferences_.setValue("layout/details", splitter_->saveState());
    }
}

void TorrentsPage::refresh() {
    list_->torrents().refresh();
    show_state();
    if (awaited_ && daemon_.torrent(*awaited_)) {
        list_->select(*std::exchange(awaited_, std::nullopt));
    }
    details_->show_torrents(list_->selected());
}

void TorrentsPage::show_state() {
    if (daemon_.link() == LinkState::connecting) {
        no_daemon_->say(Glyph::clock, daemon_.remote() ? tr("Connecting…") : tr("Starting…"), {});
    } else if (daemon_.link() == LinkState::lost) {
        no_daemon_->say(Glyph::alert, tr("Not connected"), tr("Your torrents appear here once the daemon answers."));
    }

    setCurrentWidget(!daemon_.torrents().empty() ? static_cast<QWidget*>(splitter_)
                     : daemon_.is_connected()    ? no_torrents_
                                                 : no_daemon_);
    rows_->setCurrentIndex(list_->torrents().rowCount({}) > 0 ? 0 : 1);
    splitter_->setEnabled(daemon_.is_connected());
    splitter_->graphicsEffect()->setEnabled(!daemon_.is_connected());
    if (list_->isVisible() && !std::exchange(list_has_appeared_, true)) {
        list_->setFocus();
        list_->select(list_->torrents().torrent(0)->id);
    }
}

} // namespace quid::gui
