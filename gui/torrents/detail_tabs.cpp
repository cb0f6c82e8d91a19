#include "quid/gui/torrents/detail_tabs.hpp"

#include "quid/gui/torrents/speed_plot.hpp"
#include "quid/gui/widgets/dialog.hpp"
#include "quid/gui/widgets/table.hpp"

#include <QDateTime>
#include <QPushButton>

namespace quid::gui {
namespace {

Cell amount_cell(qint64 amount, QString (*text_of)(qint64), Tone tone = Tone::text) {
    return {amount > 0 ? text_of(amount) : QString(), static_cast<double>(amount), tone};
}

QLayout* above_buttons(QWidget* table, std::initializer_list<Item> buttons) {
    auto* const bar = row(buttons, 2);
    bar->setContentsMargins(4, 2, 4, 2);
    bar->addStretch();
    return column({{table, 1}, bar}, 0);
}

class PeersTab : public DetailTab {
    Q_DECLARE_TR_FUNCTIONS(PeersTab)

public:
    explicit PeersTab(DaemonMirror& daemon) {
        table_->set_placeholder(tr("No peer is connected."));
        table_->setSortingEnabled(true);
        table_->sortByColumn(0, Qt::AscendingOrder);
        auto const add_peer = [this, &daemon] {
            ask_text(window(), tr("Add a peer"), tr("The peer's address and port, such as 192.0.2.7:51413"),
                     tr("Connect"), [&daemon, torrent = torrent_](Dialog& dialog, QString const& peer) {
                         dialog.submit(daemon, api::SetTorrents{torrent, {.peers = std_strings({peer})}});
                     });
        };
        setLayout(above_buttons(table_, {button(tr("Add a peer…"), add_peer, Emphasis::link)}));
    }

    [[nodiscard]] api::FieldList fields() const override { return {&api::TorrentFields::peers}; }

    void present(TorrentPtr const& torrent, Detail const& detail) override {
        torrent_ = torrent->selection();
        std::vector<Table::Row> rows;
        rows.reserve(detail.fields.peers.size());
        for (auto const& peer : detail.fields.peers) {
            rows.push_back(peer_row(peer, torrent->price.value_or(0)));
        }
        table_->show_rows(rows);
    }

private:
    static Cell trade_cell(api::PeerTrade trade) {
        switch (trade) {
        case api::PeerTrade::buying:
            return {tr("You buy"), 0, Tone::spent, Glyph::down};
        case api::PeerTrade::selling:
            return {tr("You sell"), 1, Tone::earned, Glyph::up};
        case api::PeerTrade::barter:
            return {tr("Barter"), 2, Tone::bartered, Glyph::barter};
        case api::PeerTrade::free:
            return {tr("Free"), 3, Tone::free, Glyph::done};
        case api::PeerTrade::unknown:
            break;
        }
        return {tr("Other"), 4, Tone::muted, Glyph::info};
    }

    static Table::Row peer_row(api::Peer const& peer, qint64 our_price) {
        auto const host = one_line(peer.address);
        auto const address = (host.contains(':') ? '[' + host + ']' : host) + ':' + QString::number(peer.port);
        return {address,
                {{address},
                 {one_line(peer.member), 0, Tone::muted},
                 {one_line(peer.client_name), 0, Tone::muted},
                 trade_cell(peer.trade),
                 amount_cell(peer.trade == api::PeerTrade::selling ? our_price : peer.price.value_or(0), number_text),
                 {percent_text(peer.progress), peer.progress},
                 amount_cell(peer.download_rate, rate_text),
                 amount_cell(peer.upload_rate, rate_text),
                 amount_cell(peer.spent, number_text, Tone::spent),
                 amount_cell(peer.earned, number_text, Tone::earned)}};
    }

    api::Selection torrent_;
    Table* table_ = new Table(tr("Peers"), {{tr("Address")},
                                            {tr("Member"), 17, false, 1},
                                            {tr("Client"), 0, false, 2},
                                            {tr("Trade"), 13},
                                            {tr("Price per GiB"), 13, true, 5},
                                            {tr("Progress"), 9, true, 6},
                                            {tr("Down"), 10, true},
                                            {tr("Up"), 10, true},
                                            {tr("Spent"), 7, true, 4},
                                            {tr("Earned"), 8, true, 3}});
};

class TrackersTab : public DetailTab {
    Q_DECLARE_TR_FUNCTIONS(TrackersTab)

public:
    explicit TrackersTab(DaemonMirror& daemon) {
        table_->set_placeholder(tr("This torrent has no trackers. It finds its peers in other ways."));
        auto const add = [this, &daemon] {
            ask_text(window(), tr("Add a tracker"), tr("The tracker's announce URL"), tr("Add"),
                     [&daemon, torrent = torrent_](Dialog& dialog, QString const& url) {
                         dialog.submit(daemon, api::SetTorrents{torrent, {.add_trackers = std_strings({url})}});
                     });
        };
        auto const remove_selected = [this, &daemon] {
            std::vector<std::int64_t> ids;
            std::ranges::transform(own_selected(), std::back_inserter(ids),
                                   [](auto const& key) { return key.toInt(); });
            daemon.change(api::SetTorrents{torrent_, {.remove_trackers = ids}});
        };
        auto* const remove = button(tr("Remove the tracker"), remove_selected, Emphasis::link);
        setLayout(above_buttons(table_, {button(tr("Add a tracker…"), add, Emphasis::link), remove}));
        remove->hide();
        connect(table_, &Table::itemSelectionChanged, remove,
                [this, remove] { remove->setVisible(!own_selected().isEmpty()); });
    }

    [[nodiscard]] api::FieldList fields() const override { return {&api::TorrentFields::tracker_stats}; }

    void present(TorrentPtr const& torrent, Detail const& detail) override {
        torrent_ = torrent->selection();
        std::vector<Table::Row> rows;
        for (auto const& tracker : detail.fields.tracker_stats) {
            auto const wait = tracker.next_announce - QDateTime::currentSecsSinceEpoch();
            auto const url = one_line(tracker.address.announce);
            bool const is_own = !tracker.is_member_tracker && !tracker.is_default;
            rows.push_back({is_own ? QString::number(tracker.address.id) : borrowed_key + url,
                            {{tracker.is_member_tracker ? tr("Your community's, at %1").arg(url)
                              : tracker.is_default      ? tr("%1 (a default tracker)").arg(url)
                                                        : url},
                             outcome_cell(tracker),
                             tracker.seeders >= 0 ? number_cell(tracker.seeders) : Cell(),
                             tracker.leechers >= 0 ? number_cell(tracker.leechers) : Cell(),
                             amount_cell(wait, duration_text)}});
        }
        table_->show_rows(rows);
    }

private:
    static constexpr char const* borrowed_key = "borrowed ";

    /// The community's tracker and the default ones are not the torrent's to remove.
    [[nodiscard]] QStringList own_selected() const {
        auto keys = table_->selected_keys();
        keys.removeIf([](QString const& key) { return key.startsWith(borrowed_key); });
        return keys;
    }

    static Cell outcome_cell(api::TrackerStats const& tracker) {
        if (tracker.announce_succeeded) {
            return {tr("Working"), 0, Tone::earned, Glyph::done};
        }
        auto const result = one_line(tracker.announce_result);
        return result.isEmpty() ? Cell{tr("Not asked yet"), 0, Tone::muted, Glyph::clock}
                                : Cell{result, 0, Tone::warning, Glyph::alert};
    }

    api::Selection torrent_;
    Table* table_ = new Table(tr("Trackers"), {{tr("Tracker")},
                                               {tr("Status")},
                                               {tr("Seeders"), 9, true},
                                               {tr("Downloaders"), 13, true, 2},
                                               {tr("Next update"), 13, true, 1}});
};

class SpeedTab : public DetailTab {
    Q_DECLARE_TR_FUNCTIONS(SpeedTab)

public:
    explicit SpeedTab(DaemonMirror const& daemon) : daemon_(daemon) {
        down_->setMinimumWidth(letters(24));
        setLayout(
            column({row({legend_dot(Tone::accent), down_, legend_dot(Tone::earned), up_, stretch}, 6), {plot_, 1}}));
        layout()->setContentsMargins(14, 12, 14, 8);
    }

    [[nodiscard]] api::FieldList fields() const override { return {}; }

    void present(TorrentPtr const& torrent, Detail const& /*detail*/) override {
        down_->setText(tr("Down: %1").arg(rate_text(torrent->down_rate)));
        up_->setText(tr("Up: %1").arg(rate_text(torrent->up_rate)));
        plot_->show_log(daemon_.speeds(torrent->id), daemon_.now());
    }

private:
    DaemonMirror const& daemon_;
    QLabel* down_ = label();
    QLabel* up_ = label();
    SpeedPlot* plot_ = new SpeedPlot;
};

class EventsTab : public DetailTab {
    Q_DECLARE_TR_FUNCTIONS(EventsTab)

public:
    EventsTab() {
        table_->set_placeholder(tr("Nothing has happened lately. Purchases, sales and their troubles appear here."));
        setLayout(column({table_}));
    }

    [[nodiscard]] api::FieldList fields() const override { return {&api::TorrentFields::events}; }

    void present(TorrentPtr const& /*torrent*/, Detail const& detail) override {
        std::vector<Table::Row> rows;
        for (auto const& event : detail.fields.events) {
            auto const time = QLocale().toString(QDateTime::fromSecsSinceEpoch(event.time), tr("d MMM, HH:mm:ss"));
            auto const text = sentence(QString::fromStdString(event.text));
            rows.push_back({QString::number(event.time) + '/' + QString::number(rows.size()),
                            {{time, 0, Tone::muted},
                             event.is_warning ? Cell{text, 0, Tone::warning, Glyph::alert}
                                              : Cell{text, 0, Tone::text, Glyph::info}}});
        }
        std::ranges::reverse(rows);
        table_->show_rows(rows);
    }

private:
    Table* table_ = new Table(tr("Events"), {{tr("When"), 17}, {tr("What happened")}});
};

} // namespace

DetailTab* peers_tab(DaemonMirror& daemon) {
    return new PeersTab(daemon);
}

DetailTab* trackers_tab(DaemonMirror& daemon) {
    return new TrackersTab(daemon);
}

DetailTab* speed_tab(DaemonMirror& daemon) {
    return new SpeedTab(daemon);
}

DetailTab* events_tab() {
    return new EventsTab;
}

} // namespace quid::gui
