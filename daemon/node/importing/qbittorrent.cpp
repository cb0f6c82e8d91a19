// qBittorrent 4 and 5. Each torrent has libtorrent's resume data and a few values of qBittorrent's own, either in
// BT_backup/ or in torrents.db.
#include "quid/base/text.hpp"
#include "quid/daemon/node/files/folder.hpp"
#include "quid/daemon/node/importing/qbittorrent_profile.hpp"
#include "quid/daemon/node/importing/reading.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <libtorrent/read_resume_data.hpp>
#include <libtorrent/torrent_info.hpp>

namespace quid::node {
namespace {

/// A limit on seeding has these values beside its own.
constexpr std::int64_t as_in_settings = -2;
constexpr std::int64_t no_limit = -1;

struct QbittorrentValues {
    std::string name;
    std::string category;
    std::vector<std::string> tags;
    /// Empty if the category decides.
    std::string folder;
    std::int64_t ratio_thousandths = as_in_settings * 1000;
    std::int64_t seeding_minutes = as_in_settings;
    std::int64_t idle_minutes = as_in_settings;
    /// Only the database keeps this apart from libtorrent's flags.
    std::optional<RunChoice> run;
};

void take_seeding_limit(std::int64_t value, std::int64_t unit, LimitMode& mode, std::int64_t& limit) {
    mode = value >= 0 ? LimitMode::own : value == no_limit * unit ? LimitMode::unlimited : LimitMode::session;
    limit = value >= 0 ? bounded_limit(value) : limit;
}

Limits qbittorrent_limits(lt::add_torrent_params const& params, QbittorrentValues const& values) {
    Limits limits{.download_enabled = params.download_limit > 0, .upload_enabled = params.upload_limit > 0};
    limits.download = limits.download_enabled ? speed_limit_of(params.download_limit) : limits.download;
    limits.upload = limits.upload_enabled ? speed_limit_of(params.upload_limit) : limits.upload;
    take_seeding_limit(values.ratio_thousandths, 1000, limits.ratio_mode, limits.ratio_thousandths);
    take_seeding_limit(values.seeding_minutes, 1, limits.time_mode, limits.time_minutes);
    take_seeding_limit(values.idle_minutes, 1, limits.idle_mode, limits.idle_minutes);
    return limits;
}

RunChoice run_of(lt::torrent_flags_t flags) {
    if (flags & lt::torrent_flags::auto_managed) {
        return flags & lt::torrent_flags::stop_when_ready ? RunChoice::paused : RunChoice::queued;
    }
    return flags & lt::torrent_flags::paused ? RunChoice::paused : RunChoice::forced;
}

void read_qbittorrent_choices(lt::bdecode_node const& resume, lt::add_torrent_params const& params,
                              QbittorrentValues const& values, FormerTorrent& former) {
    auto const number = [&](std::string_view key) {
        return std::max<std::int64_t>(integer_of(member_of(resume, key)), 0);
    };
    auto& record = former.source.record;
    record.run = values.run.value_or(run_of(params.flags));
    record.sequential = static_cast<bool>(params.flags & lt::torrent_flags::sequential_download);
    record.limits = qbittorrent_limits(params, values);
    record.added = date_of(number("added_time")).value_or(wall_clock());
    record.completed = date_of(number("completed_time"));
    add_former_label(record, values.category);
    std::ranges::for_each(values.tags, [&](std::string const& tag) { add_former_label(record, tag); });
    // The user's edits are only here.
    if (member_of(resume, "trackers")) {
        record.trackers.clear();
    }
    for (std::size_t at = 0; at < params.trackers.size(); ++at) {
        record.add_tracker(params.trackers[at], at < params.tracker_tiers.size() ? params.tracker_tiers[at] : 0);
    }
    if (member_of(resume, "url-list")) {
        record.web_seeds = params.url_seeds;
    }
    auto const last_active = date_of(std::max(number("last_download"), number("last_upload"))).value_or(Instant());
    former.totals = {.free_downloaded = number("total_downloaded"),
                     .free_uploaded = number("total_uploaded"),
                     .downloading = span_of(number("active_time") - number("finished_time")),
                     .seeding = span_of(number("finished_time")),
                     .last_active = last_active >= record.added ? last_active : Instant()};
}

void read_qbittorrent_files(lt::add_torrent_params params, FormerTorrent& former) {
    auto const& info = *former.source.info;
    std::ranges::transform(real_files(info), std::back_inserter(former.source.record.files), [&](int file) {
        // Its "normal" is libtorrent's lowest, or else libtorrent's default.
        auto const priority =
            file < std::ssize(params.file_priorities) ? params.file_priorities[file] : lt::default_priority;
        return FileChoice{priority != lt::dont_download, static_cast<std::int8_t>(priority > lt::default_priority)};
    });
    for (auto const& [file, path] : params.renamed_files) {
        former.recorded_paths[static_cast<int>(file)] = path;
    }
    if (params.flags & lt::torrent_flags::seed_mode) {
        // It was told to skip the check, so nobody has read this data yet.
        params.have_pieces = lt::typed_bitfield<lt::piece_index_t>(info.num_pieces(), true);
    } else {
        auto const last_write = std::max({params.added_time, params.completed_time, params.last_download});
        former.vouches_for = [last_write](int /*file*/, std::int64_t modified) { return modified <= last_write; };
    }
    former.progress.have_pieces = std::move(params.have_pieces);
    former.progress.merkle_trees = std::move(params.merkle_trees);
    former.progress.merkle_tree_mask = std::move(params.merkle_tree_mask);
    former.progress.verified_leaf_hashes = std::move(params.verified_leaf_hashes);
}

/// `metainfo` is empty for a magnet link.
Result<FormerTorrent> qbittorrent_torrent(lt::bdecode_node const& resume, Bytes metainfo,
                                          QbittorrentValues const& values, QbittorrentProfile const& profile) {
    lt::error_code error;
    auto params = lt::read_resume_data(resume, error);
    if (error) {
        return fail("qBittorrent's record of it is damaged ({})", error.message());
    }
    auto const hashes = params.info_hashes;
    Record named;
    named.hashes.v1 = hashes.has_v1() ? Bytes(hashes.v1.begin(), hashes.v1.end()) : Bytes();
    named.hashes.v2 = hashes.has_v2() ? Bytes(hashes.v2.begin(), hashes.v2.end()) : Bytes();
    if (metainfo.empty() && params.ti) {
        metainfo = bare_metainfo(*params.ti);
    }
    if (metainfo.empty() && !params.have_pieces.none_set()) {
        return fail("its .torrent file is missing from qBittorrent's folder");
    }
    QUID_TRY(source, metainfo.empty() ? parse_magnet(magnet_link(named, params.name, {}))
                                      : parse_metainfo(std::move(metainfo)));
    if (std::ranges::count(source.record.hashes.names(), named.hashes.names().at(0)) == 0) {
        return fail("qBittorrent's record of it is that of another torrent");
    }
    auto const present = profile.absolute(params.save_path);
    auto destination = profile.absolute(values.folder);
    if (destination.empty() && params.completed_time == 0) {
        destination = profile.destination_of(values.category);
    }
    FormerTorrent former{.source = std::move(source),
                         .folder = destination.empty() ? present : destination,
                         .incomplete_folder = present,
                         .title = values.name};
    read_qbittorrent_choices(resume, params, values, former);
    if (former.source.info) {
        read_qbittorrent_files(std::move(params), former);
    }
    return former;
}

Result<FormerTorrent> read_fastresume(std::filesystem::path const& file, QbittorrentProfile const& profile) {
    QUID_TRY(stored, Bencoded::read(file));
    auto const value = [&](std::string_view key) { return member_of(stored.root(), key); };
    QbittorrentValues values{.name = string_of(value("qBt-name")),
                             .category = string_of(value("qBt-category")),
                             .folder = string_of(value("qBt-savePath")),
                             .ratio_thousandths =
                                 thousandths_of(string_of(value("qBt-ratioLimit")))
                                     .value_or(integer_of(value("qBt-ratioLimit"), as_in_settings * 1000)),
                             .seeding_minutes = integer_of(value("qBt-seedingTimeLimit"), as_in_settings),
                             .idle_minutes = integer_of(value("qBt-inactiveSeedingTimeLimit"), as_in_settings)};
    std::ranges::transform(items_of(value("qBt-tags")), std::back_inserter(values.tags), string_of);
    auto const torrent_file = std::filesystem::path(file).replace_extension(".torrent");
    QUID_TRY(metainfo, is_regular_file(torrent_file) ? read_file(torrent_file, max_metainfo_size) : Bytes());
    QUID_TRY(former, qbittorrent_torrent(stored.root(), std::move(metainfo), values, profile));
    former.saved = last_written(file);
    return std::move(former);
}

using SharedProfile = std::shared_ptr<QbittorrentProfile const>;

void take_name_and_date(FormerEntry& entry, lt::bdecode_node const& resume_data) {
    auto const name = string_of(member_of(resume_data, "name"));
    entry.name = name.empty() ? entry.name : name;
    entry.added = integer_of(member_of(resume_data, "added_time"));
}

std::vector<FormerEntry> torrents_in_backup(std::filesystem::path const& folder, SharedProfile const& profile) {
    std::map<std::string, std::size_t> places;
    for (auto const& hash : split(text_if_any(folder / "queue"), '\n')) {
        places.emplace(trim(hash), places.size());
    }
    std::vector<FormerEntry> entries;
    for (auto const& file : files_in_folder(folder)) {
        if (file.extension() != ".fastresume") {
            continue;
        }
        FormerEntry entry{file.filename(), [file, profile] { return read_fastresume(file, *profile); }};
        if (auto const place = places.find(file.stem()); place != places.end()) {
            entry.place = place->second;
        }
        if (auto const resume = Bencoded::read(file)) {
            take_name_and_date(entry, resume->root());
        }
        entries.push_back(std::move(entry));
    }
    return entries;
}

Bytes bytes_of(SQLite::Column const& column) {
    return to_bytes(as_bytes(column.getString()));
}

Result<FormerTorrent> read_row(SQLite::Database const& database, std::int64_t id, QbittorrentProfile const& profile) {
    SQLite::Statement row(database, "SELECT * FROM torrents WHERE id = ?");
    row.bind(1, id);
    row.executeStep();
    QbittorrentValues values{.name = row.getColumn("name").getString(),
                             .category = row.getColumn("category").getString(),
                             .tags = split(row.getColumn("tags").getString(), ','),
                             .folder = row.getColumn("target_save_path").getString(),
                             .ratio_thousandths = row.getColumn("ratio_limit").getInt(),
                             .seeding_minutes = row.getColumn("seeding_time_limit").getInt(),
                             .run = row.getColumn("stopped").getInt() != 0                    ? RunChoice::paused
                                    : row.getColumn("operating_mode").getString() == "Forced" ? RunChoice::forced
                                                                                              : RunChoice::queued};
    for (int column = 0; column < row.getColumnCount(); ++column) {
        if (std::string_view(row.getColumnName(column)) == "inactive_seeding_time_limit") { // since version 4.6
            values.idle_minutes = row.getColumn(column).getInt();
        }
    }
    QUID_TRY(stored, Bencoded::parse(bytes_of(row.getColumn("libtorrent_resume_data")), "qBittorrent's record of it"));
    return qbittorrent_torrent(stored.root(), bytes_of(row.getColumn("metadata")), values, profile);
}

/// Even to read a database, SQLite makes files beside it, so this reads a copy.
std::vector<FormerEntry> torrents_in_database(std::filesystem::path const& file, std::filesystem::path const& scratch,
                                              SharedProfile const& profile) try {
    std::int64_t saved = 0;
    for (std::string const ending : {"", "-wal", "-journal"}) {
        auto const part = file.string() + ending;
        auto const copy = scratch / ("torrents.db" + ending);
        if (std::error_code error; std::filesystem::exists(part) && !std::filesystem::copy_file(part, copy, error)) {
            throw FileFailure("copy", part, error.value());
        }
        std::error_code absent;
        permissions(copy, std::filesystem::perms::owner_read | std::filesystem::perms::owner_write, absent);
        saved = std::max(saved, last_written(part));
    }
    auto const database =
        std::make_shared<SQLite::Database>((scratch / "torrents.db").string(), SQLite::OPEN_READWRITE);
    std::vector<FormerEntry> entries;
    SQLite::Statement rows(*database, "SELECT id, torrent_id, queue_position, libtorrent_resume_data FROM torrents");
    while (rows.executeStep()) {
        auto read = [database, profile, saved, id = rows.getColumn(0).getInt64()]() -> Result<FormerTorrent> {
            QUID_TRY(former, read_row(*database, id, *profile));
            former.saved = saved;
            return std::move(former);
        };
        FormerEntry entry{rows.getColumn(1).getString(), std::move(read)};
        if (auto const place = rows.getColumn(2).getInt64(); place >= 0) {
            entry.place = place;
        }
        if (auto const resume = Bencoded::parse(bytes_of(rows.getColumn(3)), "")) {
            take_name_and_date(entry, resume->root());
        }
        entries.push_back(std::move(entry));
    }
    return entries;
} catch (SQLite::Exception const& error) {
    throw std::runtime_error(fmt::format("cannot read {}: {}", file.string(), error.what()));
}

} // namespace

std::optional<std::filesystem::path> qbittorrent_folder(std::filesystem::path const& named) {
    auto found = first_folder_with(
        named.filename() == "BT_backup" || named.filename() == "torrents.db" ? named.parent_path() : named,
        {".", "data", "qBittorrent", "qBittorrent/data", "data/qBittorrent", ".local/share/qBittorrent"},
        {"BT_backup", "torrents.db"});
    // Users know the folder of its settings better.
    if (found || !stamp_at(named / "qBittorrent.conf")) {
        return found;
    }
    return first_folder_with(
        named,
        {"../data", "../../data/qBittorrent", "../../.local/share/qBittorrent", "../../.local/share/data/qBittorrent"},
        {"BT_backup", "torrents.db"});
}

std::vector<FormerEntry> qbittorrent_torrents(std::filesystem::path const& folder,
                                              std::filesystem::path const& scratch) {
    auto const profile = std::make_shared<QbittorrentProfile const>(folder);
    // A switch to the database leaves the old files behind, and a switch back deletes the database.
    return exists(folder / "torrents.db") ? torrents_in_database(folder / "torrents.db", scratch, profile)
                                          : torrents_in_backup(folder / "BT_backup", profile);
}

} // namespace quid::node
