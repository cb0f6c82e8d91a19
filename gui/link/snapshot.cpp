#include "quid/gui/link/snapshot.hpp"

#include "quid/base/text.hpp"

#include <QJsonArray>

namespace quid::gui {
namespace {

State state_named(QString const& name) {
    static QStringList const names{"downloading", "waiting", "checking", "moving", "queued", "seeding", "finished"};
    auto const index = names.indexOf(name);
    return index < 0 ? State::paused : static_cast<State>(index);
}

QJsonArray listed_fields() {
    return QJsonArray::fromStringList(
        QString("id hashString name downloadDir labels state waitReason waitMessage errorString "
                "metadataPercentComplete mode ownBudget percentDone recheckProgress uploadRatio eta sizeWhenDone "
                "rateDownload rateUpload boughtBytes barteredBytes spent earned price addedDate peersConnected "
                "queuePosition")
            .split(' '));
}

TorrentPtr read_torrent(QJsonObject const& fields) {
    auto const name = one_line(fields[u"name"].toString());
    return std::make_shared<Torrent>(Torrent{
        .id = fields[u"id"].toInt(),
        .hash = fields[u"hashString"].toString(),
        .name = name,
        .sort_name = sort_key(name),
        .search_name = search_key(name),
        .folder = fields[u"downloadDir"].toString(),
        .labels = fields[u"labels"].toVariant().toStringList(),
        .state = state_named(fields[u"state"].toString()),
        .wait_reason = fields[u"waitReason"].toString(),
        .wait_message = one_line(fields[u"waitMessage"].toString()),
        .error = one_line(fields[u"errorString"].toString()),
        .has_metadata = fields[u"metadataPercentComplete"].toDouble() >= 1,
        .paid = fields[u"mode"] == "paid",
        .unapproved = fields[u"ownBudget"] == 0,
        .progress = fields[u"percentDone"].toDouble(),
        .check_progress = fields[u"recheckProgress"].toDouble(),
        .ratio = fields[u"uploadRatio"].toDouble(),
        .seconds_left = fields[u"eta"].toInteger(),
        .size = fields[u"sizeWhenDone"].toInteger(),
        .down_rate = fields[u"rateDownload"].toInteger(),
        .up_rate = fields[u"rateUpload"].toInteger(),
        .bought_bytes = fields[u"boughtBytes"].toInteger(),
        .bartered_bytes = fields[u"barteredBytes"].toInteger(),
        .spent = fields[u"spent"].toInteger(),
        .earned = fields[u"earned"].toInteger(),
        .price = fields[u"price"].toInteger(),
        .added = fields[u"addedDate"].toInteger(),
        .peers = fields[u"peersConnected"].toInteger(),
        .queue_position = fields[u"queuePosition"].toInteger(),
    });
}

Dispute read_dispute(QJsonObject const& fields) {
    return {one_line(fields[u"name"].toString()), fields[u"stage"].toString(), fields[u"amount"].toInteger(),
            fields[u"ends"].toInteger()};
}

Audit read_audit(QJsonObject const& fields) {
    auto const row = fields[u"row"].toObject();
    return {fields[u"verdict"].toString(), one_line(fields[u"reason"].toString()), row[u"time"].toInteger(),
            row[u"granted"].toInteger(),   row[u"outstanding"].toInteger(),        row[u"accounts"].toInteger()};
}

Wallet read_wallet(QJsonObject const& fields) {
    auto const account = fields[u"account"].toInteger();
    auto const held = std::min(fields[u"held"].toInteger(), std::max<qint64>(account, 0));
    return {.member = fields[u"member"].toBool(),
            .total = fields[u"total"].toInteger(),
            .ready = account - held + fields[u"coins"].toInteger(),
            .on_hold = held + fields[u"promised"].toInteger(),
            .arriving = fields[u"undeposited"].toInteger(),
            .spent = fields[u"spent"].toInteger(),
            .earned = fields[u"earned"].toInteger(),
            .community = fields[u"community"].toString(),
            .bank = one_line(fields[u"bank"].toString()),
            .notices = fields[u"notices"].toVariant().toStringList(),
            .audit = read_audit(fields[u"audit"].toObject())};
}

} // namespace

bool Torrent::needs_attention() const {
    static QStringList const reasons{"price-above-limit", "budget-used",    "spending-cap",
                                     "no-credit",         "account-frozen", "not-a-member",
                                     "pieces-too-large",  "disk",           "data-missing"};
    return state == State::waiting && reasons.contains(wait_reason);
}

Result<Snapshot> take_snapshot(Connection::Call const& call, bool complete) {
    QJsonObject request{{"fields", listed_fields()}};
    if (!complete) {
        request["ids"] = "recently-active";
    }
    QUID_TRY(settings, call("session-get", {}));
    QUID_TRY(stats, call("session-stats", {}));
    QUID_TRY(listing, call("torrent-get", request));
    QUID_TRY(wallet, call("wallet-get", {}));
    QUID_TRY(disputes, call("wallet-disputes", {}));

    Snapshot snapshot{.complete = complete, .wallet = read_wallet(wallet), .settings = settings, .stats = stats};
    for (auto const& torrent : listing.value(u"torrents").toArray()) {
        snapshot.torrents.push_back(read_torrent(torrent.toObject()));
    }
    for (auto const& id : listing.value(u"removed").toArray()) {
        snapshot.removed.push_back(id.toInt());
    }
    for (auto const& dispute : disputes.value(u"disputes").toArray()) {
        snapshot.wallet.disputes.push_back(read_dispute(dispute.toObject()));
    }
    return snapshot;
}

QString one_line(QString const& text) {
    return text.isEmpty() ? text : QString::fromStdString(printable(text.toStdString()));
}

QString search_key(QString const& text) {
    return text.normalized(QString::NormalizationForm_KD).toCaseFolded().removeIf([](QChar letter) {
        return letter.category() == QChar::Mark_NonSpacing;
    });
}

QString sort_key(QString const& text) {
    auto const plain = search_key(text);
    QString key;
    for (auto at = plain.begin(); at != plain.end();) {
        auto const after = std::find_if(at, plain.end(), [](QChar letter) { return !letter.isDigit(); });
        if (after == at) {
            key += *at++;
        } else {
            key += QString(at, after - at).rightJustified(10, '0');
            at = after;
        }
    }
    return key;
}

} // namespace quid::gui
