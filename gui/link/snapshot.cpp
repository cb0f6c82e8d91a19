#include "quid/gui/link/snapshot.hpp"

#include "quid/base/text.hpp"

namespace quid::gui {
namespace {

api::FieldList listed_fields() {
    using Field = api::TorrentFields;
    return {&Field::id,
            &Field::hash,
            &Field::name,
            &Field::folder,
            &Field::current_folder,
            &Field::progress_of_all,
            &Field::downloaded,
            &Field::uploaded,
            &Field::swarm_seeders,
            &Field::swarm_leechers,
            &Field::seeds_connected,
            &Field::copies,
            &Field::tracker_host,
            &Field::completed,
            &Field::last_active,
            &Field::bandwidth_priority,
            &Field::labels,
            &Field::state,
            &Field::wait_reason,
            &Field::wait_message,
            &Field::wait_ends,
            &Field::remedies,
            &Field::error,
            &Field::metadata_progress,
            &Field::has_media,
            &Field::mode,
            &Field::own_budget,
            &Field::progress,
            &Field::check_progress,
            &Field::ratio,
            &Field::eta,
            &Field::wanted_size,
            &Field::download_rate,
            &Field::upload_rate,
            &Field::bought_bytes,
            &Field::bartered_bytes,
            &Field::spent,
            &Field::earned,
            &Field::earned_lately,
            &Field::member_seeders,
            &Field::is_seedbox_choice,
            &Field::price,
            &Field::added,
            &Field::peers_connected,
            &Field::queue_position};
}

TorrentPtr read_torrent(api::TorrentFields const& fields) {
    auto const name = one_line(fields.name);
    return std::make_shared<Torrent>(Torrent{
        .id = static_cast<int>(fields.id),
        .hash = QString::fromStdString(fields.hash),
        .name = name,
        .sort_name = sort_key(name),
        .search_name = search_key(name),
        .folder = QString::fromStdString(fields.folder),
        .current_folder = QString::fromStdString(fields.current_folder.empty() ? fields.folder : fields.current_folder),
        .labels = qt_strings(fields.labels),
        .state = fields.state,
        .wait_reason = fields.wait_reason,
        .wait_message = one_line(fields.wait_message),
        .wait_ends = fields.wait_ends.value_or(0),
        .remedies = fields.remedies,
        .error = one_line(fields.error),
        .has_metadata = fields.metadata_progress >= 1,
        .has_media = fields.has_media,
        .paid = fields.mode == api::SaleMode::paid,
        .unapproved = fields.own_budget == 0,
        .progress = fields.progress,
        .is_whole = fields.progress_of_all >= 1,
        .check_progress = fields.check_progress,
        .ratio = fields.ratio,
        .seconds_left = fields.eta,
        .size = fields.wanted_size,
        .down_rate = fields.download_rate,
        .up_rate = fields.upload_rate,
        .downloaded = fields.downloaded,
        .uploaded = fields.uploaded,
        .bought_bytes = fields.bought_bytes,
        .bartered_bytes = fields.bartered_bytes,
        .spent = fields.spent,
        .earned = fields.earned,
        .earned_lately = fields.earned_lately,
        .seeders = fields.swarm_seeders ? fields.swarm_seeders : fields.member_seeders,
        .downloaders = fields.swarm_leechers,
        .seeders_connected = fields.seeds_connected,
        .availability = fields.copies,
        .tracker = one_line(fields.tracker_host),
        .is_seedbox_choice = fields.is_seedbox_choice,
        .price = fields.price,
        .added = fields.added,
        .completed = fields.completed,
        .last_active = fields.last_active,
        .bandwidth_priority = fields.bandwidth_priority,
        .peers = fields.peers_connected,
        .queue_position = fields.queue_position,
    });
}

WalletSummary read_wallet(api::WalletStatus const& wallet, api::DisputeList const& pending) {
    auto const account = wallet.account.value_or(api::AccountFacts());
    auto const held = std::min(account.held, std::max<std::int64_t>(wallet.at_bank, 0));
    return {.member = wallet.member,
            .total = wallet.total,
            .ready = wallet.at_bank - held + wallet.coins,
            .on_hold = held + wallet.promised,
            .arriving = wallet.undeposited,
            .elsewhere = account.elsewhere,
            .spent = wallet.spent,
            .earned = wallet.earned,
            .worth_bytes = account.worth_bytes,
            .community = account.community,
            .bank = one_line(account.bank),
            .superseded = account.superseded,
            .locked = account.locked,
            .frozen = account.frozen,
            .closed = account.closed,
            .linked = account.linked,
            .removed = account.removed,
            .invite_least = account.invite_least,
            .invite_fee = account.invite_fee,
            .phrase_place = account.phrase_place,
            .notices = qt_strings(wallet.notices),
            .audit = account.audit,
            .disputes = pending.disputes};
}

} // namespace

bool Torrent::needs_attention() const {
    using enum WaitReason;
    // Any other reason, also one that only a newer daemon knows, may need the user.
    constexpr std::array ends_by_itself{
        none,           no_peers,         no_source,      sellers_busy,        pieces_in_dispute,
        coins_tied_up,  bank_unreachable, interface_down, arbiter_unreachable, bank_limit,
        coins_elsewhere};
    return state == TorrentState::waiting && std::ranges::count(ends_by_itself, wait_reason) == 0;
}

bool needs_daemon(api::Dispute const& dispute) {
    return dispute.stage != api::DisputeStage::held && dispute.stage != api::DisputeStage::awaiting_award;
}

Result<Snapshot> take_snapshot(rpc::Client const& client, bool complete) {
    auto const torrents = complete ? api::Selection::all() : api::Selection::recently_active();
    QUID_TRY(facts, client.call(api::GetSettings()));
    QUID_TRY(stats, client.call(api::GetStats()));
    QUID_TRY(listing, client.call(api::GetTorrents{torrents, listed_fields()}));
    QUID_TRY(wallet, client.call(api::GetWallet()));
    QUID_TRY(disputes, client.call(api::GetDisputes()));

    Snapshot snapshot{.complete = complete, .wallet = read_wallet(wallet, disputes), .facts = facts, .stats = stats};
    std::ranges::transform(listing.torrents, std::back_inserter(snapshot.torrents), read_torrent);
    if (listing.removed) {
        snapshot.removed.assign(listing.removed->begin(), listing.removed->end());
    }
    return snapshot;
}

Result<api::TorrentFields> get_fields(rpc::Client const& client, Torrent const& torrent, api::FieldList const& fields) {
    QUID_TRY(listing, client.call(api::GetTorrents{torrent.selection(), fields}));
    if (listing.torrents.empty()) {
        return fail("the torrent has been removed");
    }
    return std::move(listing.torrents.front());
}

QString one_line(QString const& text) {
    return text.isEmpty() ? text : one_line(text.toStdString());
}

QString one_line(std::string const& text) {
    return QString::fromStdString(printable(text));
}

QString many_lines(std::string const& text) {
    QStringList lines;
    for (auto const& line : split(text, '\n')) {
        lines.append(one_line(line));
    }
    return lines.join('\n');
}

std::vector<std::string> std_strings(QStringList const& texts) {
    std::vector<std::string> list;
    std::ranges::transform(texts, std::back_inserter(list), &QString::toStdString);
    return list;
}

QStringList qt_strings(std::vector<std::string> const& texts) {
    QStringList list;
    std::ranges::transform(texts, std::back_inserter(list), QString::fromStdString);
    return list;
}

std::vector<std::string> comma_list(QString const& typed) {
    std::vector<std::string> items;
    for (auto const& item : typed.split(',')) {
        if (!item.trimmed().isEmpty()) {
            items.push_back(item.trimmed().toStdString());
        }
    }
    return items;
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
