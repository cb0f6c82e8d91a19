// torrent-get
#include "quid/daemon/node/methods/methods.hpp"

#include <libtorrent/torrent_info.hpp>
#include <nlohmann/json.hpp>

namespace quid::node {
namespace {

/// One torrent of a listing.
struct Listed : std::reference_wrapper<Torrent const> {
    Library& library;
    std::optional<PeerCounts> peer_counts;

    Torrent const* operator->() const { return &get(); }
    PeerCounts const& peers() { return peer_counts ? *peer_counts : peer_counts.emplace(count_peers(get())); }
};

using Field = std::function<rpc::Json(Listed&)>;
using Fields = std::map<std::string, Field, std::less<>>;

constexpr int not_available = -1;
constexpr int unknown = -2;

std::int64_t whole_seconds(Duration duration) {
    return duration / std::chrono::seconds(1);
}

std::int64_t unix_time(Instant instant) {
    return whole_seconds(instant.time_since_epoch());
}

template <class Amount>
rpc::Json amount_or_null(std::optional<Amount> const& amount) {
    return amount ? rpc::Json(static_cast<std::int64_t>(*amount)) : rpc::Json();
}

std::int64_t seconds_left(Torrent const& torrent, Settings const& settings) {
    auto const at_rate = [](std::int64_t bytes, std::int64_t rate) { return rate > 0 ? bytes / rate : unknown; };
    if (torrent.activity == Activity::downloading) {
        return at_rate(torrent.left(), torrent.download_rate());
    }
    if (auto const limit = torrent.ratio_limit(settings); limit && torrent.activity == Activity::seeding) {
        auto const owed = std::max(*limit - torrent.ratio(), 0.0) * static_cast<double>(torrent.totals.wanted);
        return at_rate(std::llround(owed), torrent.upload_rate());
    }
    return not_available;
}

std::int64_t idle_seconds_left(Torrent const& torrent, Settings const& settings) {
    auto const limit = torrent.idle_limit(settings);
    return limit && torrent.activity == Activity::seeding
               ? std::max<std::int64_t>(whole_seconds(*limit - torrent.idle_for(wall_clock())), 0)
               : not_available;
}

std::string tracker_list(Torrent const& torrent) {
    auto const trackers = torrent.record.trackers_by_tier();

    std::string list;
    for (std::size_t i = 0; i < trackers.size(); ++i) {
        list += (i > 0 && trackers[i].tier != trackers[i - 1].tier ? "\n" : "") + trackers[i].url + '\n';
    }
    return list;
}

template <class Read>
rpc::Json for_each_file(Torrent const& torrent, Read read) {
    auto values = rpc::Json::array();
    for (std::size_t file = 0; file < torrent.file_count; ++file) {
        values.push_back(static_cast<int>(std::invoke(read, torrent.file_choice(file))));
    }
    return values;
}

std::int64_t available_bytes(Torrent const& torrent) {
    if (torrent.left() == 0 || torrent.status.num_seeds > 0) {
        return torrent.left();
    }
    auto const pieces = std::ranges::count_if(piece_availability(torrent), [](int peers) { return peers > 0; });
    return std::min(torrent.left(), pieces * std::int64_t{torrent.info->piece_length()});
}

Fields identity_fields() {
    return {
        {"id", [](Listed& t) { return t->id; }},
        {"hashString", [](Listed& t) { return t->hash(); }},
        {"name", [](Listed& t) { return t->name(); }},
        {"comment", [](Listed& t) { return t->imprint.comment; }},
        {"creator", [](Listed& t) { return t->imprint.creator; }},
        {"dateCreated", [](Listed& t) { return t->imprint.created; }},
        {"source",
         [](Listed& t) {
             return t->info && t->info->info("source").type() == lt::bdecode_node::string_t
                        ? std::string(t->info->info("source").string_value())
                        : "";
         }},
        {"isPrivate", [](Listed& t) { return t->info && t->info->priv(); }},
        {"magnetLink", [](Listed& t) { return magnet_link(t->record, t->name()); }},
        {"torrentFile", [](Listed& t) { return t->info ? t.library.metainfo_file(t).string() : ""; }},
        {"downloadDir", [](Listed& t) { return t->record.placement.folder; }},
        {"totalSize", [](Listed& t) { return t->size; }},
        {"file-count", [](Listed& t) { return t->file_count; }},
        {"pieceCount", [](Listed& t) { return t->info ? t->info->num_pieces() : 0; }},
        {"pieceSize", [](Listed& t) { return t->info ? t->info->piece_length() : 0; }},
        {"primary-mime-type", [](Listed&) { return "application/octet-stream"; }},
        {"webseeds", [](Listed& t) { return t->record.web_seeds; }},
        {"addedDate", [](Listed& t) { return unix_time(t->record.added); }},
        {"editDate", [](Listed& t) { return unix_time(t->record.edited); }},
        {"doneDate", [](Listed& t) { return unix_time(t->record.completed.value_or(Instant())); }},
        {"startDate", [](Listed& t) { return unix_time(t->started); }},
        {"activityDate", [](Listed& t) { return unix_time(t->totals.last_active); }},
    };
}

Fields progress_fields() {
    return {
        {"status", [](Listed& t) { return static_cast<int>(t->activity); }},
        {"state", [](Listed& t) { return t->state(); }},
        {"waitReason", [](Listed& t) { return t->wait().reason; }},
        {"waitMessage", [](Listed& t) { return t->wait().message; }},
        {"isStalled", [](Listed& t) { return !t->wait().reason.empty(); }},
        {"isFinished", [](Listed& t) { return t->record.run == RunChoice::seeded_enough; }},
        {"error", [](Listed& t) { return !t->local_error().empty()   ? 3
                                         : !t->tracker_error.empty() ? 2
                                                                     : 0; }},
        {"errorString", [](Listed& t) { return t->local_error().empty() ? t->tracker_error : t->local_error(); }},
        {"queuePosition", [](Listed& t) { return t->position; }},
        {"sizeWhenDone", [](Listed& t) { return t->totals.wanted; }},
        {"leftUntilDone", [](Listed& t) { return t->left(); }},
        {"percentDone", [](Listed& t) { return t->progress(); }},
        {"percentComplete",
         [](Listed& t) { return t->size > 0 ? static_cast<double>(t->have()) / static_cast<double>(t->size) : 0.0; }},
        {"haveValid", [](Listed& t) { return t->have(); }},
        {"haveUnchecked", [](Listed&) { return 0; }},
        {"desiredAvailable", [](Listed& t) { return available_bytes(t); }},
        {"metadataPercentComplete", [](Listed& t) { return t->info ? 1.0 : 0.0; }},
        {"recheckProgress",
         [](Listed& t) {
             return t->status.state == lt::torrent_status::checking_files ? t->status.progress_ppm / 1e6 : 0.0;
         }},
        {"eta", [](Listed& t) { return seconds_left(t, t.library.settings()); }},
        {"etaIdle", [](Listed& t) { return idle_seconds_left(t, t.library.settings()); }},
        {"rateDownload", [](Listed& t) { return t->download_rate(); }},
        {"rateUpload", [](Listed& t) { return t->upload_rate(); }},
        {"downloadedEver", [](Listed& t) { return t->downloaded(); }},
        {"uploadedEver", [](Listed& t) { return t->uploaded(); }},
        {"corruptEver", [](Listed& t) { return t->totals.corrupt; }},
        {"uploadRatio", [](Listed& t) { return t->ratio(); }},
        {"secondsDownloading", [](Listed& t) { return whole_seconds(t->totals.downloading); }},
        {"secondsSeeding", [](Listed& t) { return whole_seconds(t->totals.seeding); }},
        {"peersConnected", [](Listed& t) { return t->status.num_peers; }},
        {"peersSendingToUs", [](Listed& t) { return t.peers().sending; }},
        {"peersGettingFromUs", [](Listed& t) { return t.peers().getting; }},
        {"webseedsSendingToUs", [](Listed& t) { return t.peers().web_seeds_sending; }},
        {"manualAnnounceTime", [](Listed&) { return 0; }},
    };
}

Fields choice_fields() {
    auto const peer_limit = [](Listed& t) {
        return t->record.limits.peers.value_or(t.library.settings().peer_limit_per_torrent);
    };
    auto const sequential = [](Listed& t) { return t->record.sequential; };
    return {
        {"labels", [](Listed& t) { return t->record.labels; }},
        {"wanted", [](Listed& t) { return for_each_file(t, &FileChoice::wanted); }},
        {"priorities", [](Listed& t) { return for_each_file(t, &FileChoice::priority); }},
        {"sequentialDownload", sequential},
        {"sequential_download", sequential},
        {"downloadLimit", [](Listed& t) { return t->record.limits.download; }},
        {"downloadLimited", [](Listed& t) { return t->record.limits.download_enabled; }},
        {"uploadLimit", [](Listed& t) { return t->record.limits.upload; }},
        {"uploadLimited", [](Listed& t) { return t->record.limits.upload_enabled; }},
        {"peer-limit", peer_limit},
        {"maxConnectedPeers", peer_limit},
        {"seedRatioLimit", [](Listed& t) { return static_cast<double>(t->record.limits.ratio_thousandths) / 1000; }},
        {"seedRatioMode", [](Listed& t) { return static_cast<int>(t->record.limits.ratio_mode); }},
        {"seedIdleLimit", [](Listed& t) { return t->record.limits.idle_minutes; }},
        {"seedIdleMode", [](Listed& t) { return static_cast<int>(t->record.limits.idle_mode); }},
        {"seedTimeLimit", [](Listed& t) { return t->record.limits.time_minutes; }},
        {"seedTimeMode", [](Listed& t) { return static_cast<int>(t->record.limits.time_mode); }},
        {"trackerList", [](Listed& t) { return tracker_list(t); }},
        {"bandwidthPriority", [](Listed&) { return 0; }},
        {"honorsSessionLimits", [](Listed&) { return true; }},
        {"group", [](Listed&) { return ""; }},
    };
}

Fields money_fields() {
    static constexpr std::array modes{"ordinary", "priority", "paid"};
    return {
        {"mode", [](Listed& t) { return modes.at(static_cast<std::size_t>(t->trade.stance.mode)); }},
        {"price", [](Listed& t) { return amount_or_null(t->trade.stance.price); }},
        {"maxPrice",
         [](Listed& t) { return count(t->record.money.max_price.value_or(Price{t.library.settings().max_price})); }},
        {"budget", [](Listed& t) { return count(t->trade.budget); }},
        {"ownPrice", [](Listed& t) { return amount_or_null(t->record.money.price); }},
        {"ownMaxPrice", [](Listed& t) { return amount_or_null(t->record.money.max_price); }},
        {"ownBudget", [](Listed& t) { return amount_or_null(t->record.money.budget); }},
        {"freeRate", [](Listed& t) { return amount_or_null(t->record.money.free_rate); }},
        {"spent", [](Listed& t) { return count(t->trade.tally.spent); }},
        {"earned", [](Listed& t) { return count(t->trade.tally.earned); }},
        {"freeBytes", [](Listed& t) { return t->free_bytes(); }},
        {"boughtBytes", [](Listed& t) { return t->trade.tally.bought_bytes; }},
        {"barteredBytes", [](Listed& t) { return t->trade.tally.bartered_in_bytes; }},
        {"givenBytes", [](Listed& t) { return t->totals.free_uploaded; }},
        {"soldBytes", [](Listed& t) { return t->trade.tally.sold_bytes; }},
        {"barteredAwayBytes", [](Listed& t) { return t->trade.tally.bartered_out_bytes; }},
    };
}

Fields all_fields() {
    Fields fields{
        {"files", [](Listed& t) { return files_field(t); }},
        {"fileStats", [](Listed& t) { return file_stats_field(t); }},
        {"peers", [](Listed& t) { return peers_field(t, t.library.trading()); }},
        {"peersFrom", [](Listed& t) { return peers_from_field(t); }},
        {"trackers", [](Listed& t) { return trackers_field(t); }},
        {"trackerStats", [](Listed& t) { return tracker_stats_field(t, t.library.network().route); }},
        {"pieces", [](Listed& t) { return pieces_field(t); }},
        {"pieceOrigins", [](Listed& t) { return piece_origins_field(t, t.library.trading()); }},
        {"availability", [](Listed& t) { return piece_availability(t); }},
    };
    fields.merge(identity_fields());
    fields.merge(progress_fields());
    fields.merge(choice_fields());
    fields.merge(money_fields());
    return fields;
}

Result<rpc::Json> list_torrents(Library& library, rpc::Value const& arguments) {
    static auto const known = all_fields();
    std::vector<Fields::const_iterator> fields;
    auto names = rpc::Json::array();
    for (auto const& name : arguments["fields"].texts()) {
        if (auto const field = known.find(name); field != known.end() && std::ranges::count(fields, field) == 0) {
            fields.push_back(field);
            names.push_back(name);
        }
    }
    auto const format = arguments.find("format");
    bool const as_table = format && format->text() == "table";
    rpc::Json reply{{"torrents", rpc::Json::array()}};
    auto& rows = reply["torrents"];
    if (as_table) {
        rows.push_back(std::move(names));
    }
    for (auto const* const torrent : select_torrents(library, arguments)) {
        Listed listed{std::cref(*torrent), library};
        auto& row = rows.emplace_back(as_table ? rpc::Json::array() : rpc::Json::object());
        for (auto const field : fields) {
            (as_table ? row.emplace_back() : row[field->first]) = field->second(listed);
        }
    }
    if (asks_for_recent(arguments)) {
        reply["removed"] = library.recently_removed();
    }
    return reply;
}

} // namespace

void add_listing_method(rpc::Methods& methods, Library& library) {
    methods.add("torrent-get", locked(library, list_torrents));
}

} // namespace quid::node
