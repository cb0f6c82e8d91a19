#include "quid/gui/torrents/detail_tabs.hpp"

#include "quid/gui/torrents/speed_plot.hpp"
#include "quid/gui/widgets/dialog.hpp"
#include "quid/gui/widgets/file_tree.hpp"
#include "quid/gui/widgets/table.hpp"

#include <QDateTime>
#include <QJsonArray>
#include <QPushButton>

namespace quid::gui {
namespace {

Cell amount_cell(QJsonValue const& amount, QString (*text_of)(qint64), Tone tone = Tone::text) {
    return {amount.toInteger() > 0 ? text_of(amount.toInteger()) : QString(), amount.toDouble(), tone};
}

QLayout* above_buttons(QWidget* table, std::initializer_list<Item> buttons) {
    auto* const bar = row(buttons, 2);
    bar->setContentsMargins(4, 2, 4, 2);
    bar->addStretch();
    return column({{table, 1}, bar}, 0);
}

class FilesTab : public DetailTab {
public:
    explicit FilesTab(Session& session)
        : tree_(new FileTree(true, [this, &session](QString const& choice, QJsonArray const& indices) {
              session.change("torrent-set", {{"ids", hash_}, {choice, indices}});
          })) {
        setLayout(column({tree_}));
    }

    [[nodiscard]] QStringList fields() const override { return {"files", "fileStats"}; }

    void present(TorrentPtr const& torrent, Detail const& detail) override {
        hash_ = torrent->hash;
        tree_->show_files(detail.files);
    }

private:
    QString hash_;
    FileTree* tree_;
};

class PeersTab : public DetailTab {
    Q_DECLARE_TR_FUNCTIONS(PeersTab)

public:
    explicit PeersTab(Session& session) {
        table_->set_placeholder(tr("No peer is connected."));
        table_->setSortingEnabled(true);
        table_->sortByColumn(0, Qt::AscendingOrder);
        auto const add_peer = [this, &session] {
            ask_text(window(), tr("Add a peer"), tr("The peer's address and port, such as 192.0.2.7:51413"),
                     tr("Connect"), [&session, hash = hash_](Dialog& dialog, QString const& peer) {
                         dialog.submit(session, "torrent-set", {{"ids", hash}, {"peers", QJsonArray{peer}}});
                     });
        };
        setLayout(above_buttons(table_, {button(tr("Add a peer…"), add_peer, Emphasis::link)}));
    }

    [[nodiscard]] QStringList fields() const override { return {"peers"}; }

    void present(TorrentPtr const& torrent, Detail const& detail) override {
        hash_ = torrent->hash;
        std::vector<Table::Row> rows;
        for (auto const& peer : detail.fields[u"peers"].toArray()) {
            rows.push_back(peer_row(peer.toObject(), torrent->price));
        }
        table_->show_rows(rows);
    }

private:
    static Cell trade_cell(QString const& trade) {
        return trade == "buying"    ? Cell{tr("You buy"), 0, Tone::spent, Glyph::down}
               : trade == "selling" ? Cell{tr("You sell"), 1, Tone::earned, Glyph::up}
               : trade == "barter"  ? Cell{tr("Barter"), 2, Tone::bartered, Glyph::barter}
                                    : Cell{tr("Free"), 3, Tone::free, Glyph::done};
    }

    static Table::Row peer_row(QJsonObject const& peer, qint64 our_price) {
        auto const host = peer[u"address"].toString();
        auto const address =
            (host.contains(':') ? '[' + host + ']' : host) + ':' + QString::number(peer[u"port"].toInt());
        auto const trade = peer[u"trade"].toString();
        auto const progress = peer[u"progress"].toDouble();
        return {address,
                {{address},
                 {one_line(peer[u"clientName"].toString()), 0, Tone::muted},
                 trade_cell(trade),
                 amount_cell(trade == "selling" ? QJsonValue(our_price) : peer[u"price"], number_text),
                 {percent_text(progress), progress},
                 amount_cell(peer[u"rateToClient"], rate_text),
                 amount_cell(peer[u"rateToPeer"], rate_text),
                 amount_cell(peer[u"spent"], number_text, Tone::spent),
                 amount_cell(peer[u"earned"], number_text, Tone::earned)}};
    }

    QString hash_;
    Table* table_ = new Table(tr("Peers"), {{tr("Address"), 22},
                                            {tr("Client")},
                                            {tr("Trade"), 13},
                                            {tr("Price per GiB"), 13, true},
                                            {tr("Has"), 7, true},
                                            {tr("Down"), 11, true},
                                            {tr("Up"), 11, true},
                                            {tr("Spent"), 7, true},
                                            {tr("Earned"), 8, true}});
};

class TrackersTab : public DetailTab {
    Q_DECLARE_TR_FUNCTIONS(TrackersTab)

public:
    explicit TrackersTab(Session& session) {
        table_->set_placeholder(tr("This torrent has no trackers. It finds its peers in other ways."));
        auto const add = [this, &session] {
            ask_text(window(), tr("Add a tracker"), tr("The tracker's announce URL"), tr("Add"),
                     [&session, hash = hash_](Dialog& dialog, QString const& url) {
                         dialog.submit(session, "torrent-set", {{"ids", hash}, {"trackerAdd", QJsonArray{url}}});
                     });
        };
        auto const remove_selected = [this, &session] {
            QJsonArray ids;
            for (auto const& key : table_->selected_keys()) {
                ids.append(key.toInt());
            }
            session.change("torrent-set", {{"ids", hash_}, {"trackerRemove", ids}});
        };
        auto* const remove = button(tr("Remove the tracker"), remove_selected, Emphasis::link);
        setLayout(above_buttons(table_, {button(tr("Add a tracker…"), add, Emphasis::link), remove}));
        remove->hide();
        connect(table_, &Table::itemSelectionChanged, remove,
                [this, remove] { remove->setVisible(!table_->selectedItems().isEmpty()); });
    }

    [[nodiscard]] QStringList fields() const override { return {"trackerStats"}; }

    void present(TorrentPtr const& torrent, Detail const& detail) override {
        hash_ = torrent->hash;
        std::vector<Table::Row> rows;
        for (auto const& tracker : detail.fields[u"trackerStats"].toArray()) {
            auto const wait = tracker[u"nextAnnounceTime"].toInteger() - QDateTime::currentSecsSinceEpoch();
            rows.push_back({QString::number(tracker[u"id"].toInt()),
                            {{one_line(tracker[u"announce"].toString())},
                             outcome_cell(tracker.toObject()),
                             amount_cell(tracker[u"seederCount"], number_text),
                             amount_cell(tracker[u"leecherCount"], number_text),
                             amount_cell(wait, duration_text)}});
        }
        table_->show_rows(rows);
    }

private:
    static Cell outcome_cell(QJsonObject const& tracker) {
        if (tracker[u"lastAnnounceSucceeded"].toBool()) {
            return {tr("Working"), 0, Tone::earned, Glyph::done};
        }
        auto const result = one_line(tracker[u"lastAnnounceResult"].toString());
        return result.isEmpty() ? Cell{tr("Not asked yet"), 0, Tone::muted, Glyph::clock}
                                : Cell{result, 0, Tone::warning, Glyph::alert};
    }

    QString hash_;
    Table* table_ = new Table(tr("Trackers"), {{tr("Tracker")},
                                               {tr("Status"), 38},
                                               {tr("Seeds"), 8, true},
                                               {tr("Downloaders"), 13, true},
                                               {tr("Next update"), 13, true}});
};

class SpeedTab : public DetailTab {
    Q_DECLARE_TR_FUNCTIONS(SpeedTab)

public:
    explicit SpeedTab(Session const& session) : session_(session) {
        down_->setMinimumWidth(letters(24));
        setLayout(
            column({row({legend_dot(Tone::accent), down_, legend_dot(Tone::earned), up_, stretch}, 6), {plot_, 1}}));
        layout()->setContentsMargins(14, 12, 14, 8);
    }

    [[nodiscard]] QStringList fields() const override { return {}; }

    void present(TorrentPtr const& torrent, Detail const& /*detail*/) override {
        down_->setText(tr("Down: %1").arg(rate_text(torrent->down_rate)));
        up_->setText(tr("Up: %1").arg(rate_text(torrent->up_rate)));
        plot_->show_log(session_.speeds(torrent->id), session_.now());
    }

private:
    Session const& session_;
    QLabel* down_ = label();
    QLabel* up_ = label();
    SpeedPlot* plot_ = new SpeedPlot;
};

} // namespace

DetailTab* files_tab(Session& session) {
    return new FilesTab(session);
}

DetailTab* peers_tab(Session& session) {
    return new PeersTab(session);
}

DetailTab* trackers_tab(Session& session) {
    return new TrackersTab(session);
}

DetailTab* speed_tab(Session& session) {
    return new SpeedTab(session);
}

} // namespace quid::gui
