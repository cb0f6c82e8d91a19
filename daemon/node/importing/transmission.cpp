// Transmission 2.20 to 4.1: torrents/ has a .torrent or .magnet file for each torrent, and resume/ all the rest.
#include "quid/base/text.hpp"
#include "quid/daemon/node/importing/reading.hpp"

#include <libtorrent/disk_interface.hpp>
#include <libtorrent/torrent_info.hpp>
#include <nlohmann/json.hpp>

#include <ranges>

namespace quid::node {
namespace {

/// Version 4.1 can write its keys with underscores.
std::string with_underscores(std::string key) {
    std::ranges::replace(key, '-', '_');
    return key;
}

lt::bdecode_node either_spelling(lt::bdecode_node const& dictionary, std::string const& key) {
    auto const value = member_of(dictionary, key);
    return value ? value : member_of(dictionary, with_underscores(key));
}

struct TransmissionSettings {
    std::string download_dir;
    std::string incomplete_dir;
    bool marks_unfinished_files = true;
    std::int64_t peer_limit = 50;
};

TransmissionSettings transmission_settings(std::filesystem::path const& folder) {
    auto const json = nlohmann::json::parse(text_if_any(folder / "settings.json"), nullptr, false);
    auto const find = [&](std::string const& key) {
        return json.contains(key) ? json.find(key) : json.find(with_underscores(key));
    };
    auto const text = [&](std::string const& key) {
        return find(key) != json.end() && find(key)->is_string() ? find(key)->get<std::string>() : "";
    };
    auto const is_on = [&](std::string const& key, bool usual) {
        return find(key) == json.end() ? usual : *find(key) == true || *find(key) == 1;
    };
    TransmissionSettings settings{text("download-dir"),
                                  is_on("incomplete-dir-enabled", false) ? text("incomplete-dir") : "",
                                  is_on("rename-partial-files", true)};
    if (auto const peers = find("peer-limit-per-torrent"); peers != json.end() && peers->is_number_integer()) {
        settings.peer_limit = peers->get<std::int64_t>();
    }
    return settings;
}

/// Up to version 3, a magnet link is kept as a .torrent file with this key in place of "info".
Result<Source> transmission_source(std::filesystem::path const& file) {
    auto source = read_source(file);
    if (source) {
        return source;
    }
    auto const stored = Bencoded::read(file);
    auto const magnet = stored ? member_of(stored->root(), "magnet-info") : lt::bdecode_node();
    if (!magnet) {
        return source;
    }
    QUID_TRY(link, parse_magnet(to_hex(as_bytes(string_of(member_of(magnet, "info_hash"))))));
    link.record.link_name = string_of(member_of(magnet, "display-name"));
    for (auto const& tier : items_of(member_of(stored->root(), "announce-list"))) {
        std::ranges::for_each(items_of(tier), [&](auto const& url) { link.record.add_tracker(string_of(url)); });
    }
    if (auto const url = string_of(member_of(stored->root(), "announce")); !url.empty()) {
        link.record.add_tracker(url);
    }
    std::ranges::transform(items_of(member_of(stored->root(), "url-list")), std::back_inserter(link.record.web_seeds),
                           string_of);
    return std::move(link);
}

/// A list with an item for each file, by libtorrent's index. Versions differ in whether padding and empty files count.
std::map<int, lt::bdecode_node> by_file(lt::bdecode_node const& list, lt::file_storage const& files) {
    auto const items = items_of(list);
    for (auto const& [skips_padding, skips_empty] :
         {std::pair(false, false), std::pair(true, false), std::pair(false, true), std::pair(true, true)}) {
        std::vector<int> counted;
        for (auto const file : files.file_range()) {
            // libtorrent may pad the last file of a hybrid torrent, where the torrent does not.
            bool const is_past_the_end =
                static_cast<int>(file) + 1 == files.num_files() && counted.size() == items.size();
            if (files.pad_file_at(file) ? !skips_padding && !is_past_the_end
                                        : !skips_empty || files.file_size(file) > 0) {
                counted.push_back(static_cast<int>(file));
            }
        }
        if (counted.size() == items.size()) {
            std::map<int, lt::bdecode_node> found;
            for (std::size_t item = 0; item < items.size(); ++item) {
                found[counted[item]] = items[item];
            }
            return found;
        }
    }
    return {};
}

/// Transmission keeps the characters in a name that libtorrent drops.
FilePaths uncleaned_paths(lt::torrent_info const& info) {
    auto const root = lt::bdecode(info.info_section(), lt::load_torrent_limits().max_decode_depth, max_metainfo_tokens);
    auto const in_utf8 = [](lt::bdecode_node const& dictionary, std::string const& key) {
        auto const value = member_of(dictionary, key + ".utf-8");
        return value ? value : member_of(dictionary, key);
    };
    auto const name = string_of(in_utf8(root, "name"));
    if (!member_of(root, "files")) {
        return info.num_files() == 1 ? FilePaths{{0, name}} : FilePaths();
    }
    FilePaths paths;
    for (auto const& [file, entry] : by_file(member_of(root, "files"), info.files())) {
        auto& path = paths[file] = name;
        for (auto const& part : items_of(in_utf8(entry, "path"))) {
            path += '/' + string_of(part);
        }
    }
    return paths;
}

/// A bitfield, or the word "all" or "none".
bool has_bit(std::string const& bits, std::int64_t index) {
    return bits == "all" || (bits != "none" && index / 8 < std::ssize(bits) &&
                             (static_cast<unsigned char>(bits[index / 8]) & (0x80U >> (index % 8))) != 0);
}

lt::typed_bitfield<lt::piece_index_t> pieces_of_blocks(lt::bdecode_node const& progress, lt::torrent_info const& info) {
    auto const blocks = member_of(progress, "blocks") ? string_of(member_of(progress, "blocks"))
                                                      : string_of(member_of(progress, "have"));
    // Before version 4, a block was a piece that was halved until it was small enough.
    std::int64_t block_size = member_of(progress, "mtimes") ? lt::default_block_size : info.piece_length();
    while (block_size > lt::default_block_size) {
        block_size /= 2;
    }
    lt::typed_bitfield<lt::piece_index_t> pieces(info.num_pieces(), false);
    for (auto const piece : info.piece_range()) {
        auto const start = std::int64_t{static_cast<int>(piece)} * info.piece_length();
        if (std::ranges::all_of(
                std::views::iota(start / block_size, (start + info.piece_size(piece) - 1) / block_size + 1),
                [&](std::int64_t block) { return has_bit(blocks, block); })) {
            pieces.set_bit(piece);
        }
    }
    return pieces;
}

/// The seconds between which a file must have been last written, for Transmission's word on it to hold.
using TrustedSpans = std::multimap<int, std::pair<std::int64_t, std::int64_t>>;

/// Up to version 3, each file has the time of its check, or a base and then an offset for each piece.
TrustedSpans spans_by_checks(lt::bdecode_node const& progress, FormerTorrent const& former) {
    auto const& files = former.source.info->files();
    TrustedSpans spans;
    for (auto const& [file, checked] : by_file(either_spelling(progress, "time-checked"), files)) {
        auto const times = items_of(checked);
        auto oldest = times.size() < 2 ? integer_of(checked) : std::numeric_limits<std::int64_t>::max();
        lt::piece_index_t piece(static_cast<int>(files.file_offset(lt::file_index_t(file)) / files.piece_length()));
        for (std::size_t at = 1; at < times.size() && piece < files.end_piece(); ++at, ++piece) {
            if (former.progress.have_pieces[piece]) {
                auto const offset = integer_of(times[at]);
                oldest = std::min(oldest, offset == 0 ? 0 : integer_of(times[0]) + offset);
            }
        }
        spans.insert({file, {0, oldest}});
    }
    return spans;
}

/// Version 4 notes each file's date. It also takes on the date of a file that has changed, and then only marks its
/// pieces as unchecked, as are those that it has downloaded.
TrustedSpans spans_by_dates(lt::bdecode_node const& resume, FormerTorrent const& former) {
    constexpr std::int64_t noted_within = 5;
    auto const& files = former.source.info->files();
    auto const progress = member_of(resume, "progress");
    auto const checked = string_of(member_of(progress, "pieces"));
    auto const added = integer_of(either_spelling(resume, "added-date"));
    auto const done = integer_of(either_spelling(resume, "done-date"));
    TrustedSpans spans;
    for (auto const& [file, date] : by_file(member_of(progress, "mtimes"), files)) {
        auto const start = files.file_offset(lt::file_index_t(file));
        auto const end = start + files.file_size(lt::file_index_t(file));
        bool is_checked = true;
        for (auto piece = start / files.piece_length(); piece * files.piece_length() < end; ++piece) {
            is_checked &= piece >= files.num_pieces() || has_bit(checked, piece) ||
                          !former.progress.have_pieces[lt::piece_index_t(static_cast<int>(piece))];
        }
        auto const noted = integer_of(date);
        spans.emplace(file, is_checked ? std::pair(noted - noted_within, noted)
                                       : std::pair(std::max(noted - noted_within, added), std::min(noted, done)));
        // Of data that was there before the torrent, it notes no true date until it is started again.
        if (is_checked && (noted == 0 || noted >= added)) {
            spans.insert({file, {0, added}});
        }
    }
    return spans;
}

void read_transmission_files(lt::bdecode_node const& resume, FormerTorrent& former) {
    auto const& info = *former.source.info;
    auto skipped = by_file(member_of(resume, "dnd"), info.files());
    auto priorities = by_file(member_of(resume, "priority"), info.files());
    std::ranges::transform(real_files(info), std::back_inserter(former.source.record.files), [&](int file) {
        return FileChoice{integer_of(skipped[file]) == 0,
                          static_cast<std::int8_t>(std::clamp<std::int64_t>(integer_of(priorities[file]), -1, 1))};
    });
    former.own_paths = uncleaned_paths(info);
    for (auto const& [file, path] : by_file(member_of(resume, "files"), info.files())) {
        if (!string_of(path).empty()) {
            former.recorded_paths[file] = string_of(path);
        }
    }
    auto const progress = member_of(resume, "progress");
    former.progress.have_pieces = pieces_of_blocks(progress, info);
    auto spans = member_of(progress, "mtimes") ? spans_by_dates(resume, former) : spans_by_checks(progress, former);
    former.vouches_for = [spans = std::move(spans)](int file, std::int64_t modified) {
        auto const [first, end] = spans.equal_range(file);
        return std::any_of(first, end, [&](auto const& span) {
            return span.second.first <= modified && modified <= span.second.second;
        });
    };
}

Limits transmission_limits(lt::bdecode_node const& resume, TransmissionSettings const& settings) {
    Limits limits;
    auto const read_speed = [&](std::string const& key, std::int64_t& limit, bool& is_on) {
        auto const speed = either_spelling(resume, key);
        limit = speed_limit_of(integer_of(either_spelling(speed, "speed-Bps"), limit * 1000));
        is_on = integer_of(either_spelling(speed, "use-speed-limit")) != 0;
    };
    read_speed("speed-limit-down", limits.download, limits.download_enabled);
    read_speed("speed-limit-up", limits.upload, limits.upload_enabled);
    auto const mode_of = [](lt::bdecode_node const& mode) {
        return static_cast<LimitMode>(std::clamp<std::int64_t>(integer_of(mode), 0, static_cast<int>(LimitMode::last)));
    };
    auto const ratio = either_spelling(resume, "ratio-limit");
    limits.ratio_mode = mode_of(either_spelling(ratio, "ratio-mode"));
    limits.ratio_thousandths = bounded_limit(
        thousandths_of(string_of(either_spelling(ratio, "ratio-limit"))).value_or(limits.ratio_thousandths));
    auto const idle = either_spelling(resume, "idle-limit");
    limits.idle_mode = mode_of(either_spelling(idle, "idle-mode"));
    limits.idle_minutes = bounded_limit(integer_of(either_spelling(idle, "idle-limit"), limits.idle_minutes));
    // Each torrent has a copy of the setting, which is no choice of the user's.
    constexpr std::int64_t most_peers = 65535;
    if (auto const peers = integer_of(either_spelling(resume, "max-peers"));
        peers > 1 && peers != settings.peer_limit) {
        limits.peers = std::min(peers, most_peers);
    }
    return limits;
}

void read_transmission_choices(lt::bdecode_node const& resume, FormerTorrent& former) {
    auto const number = [&](std::string const& key) { return integer_of(either_spelling(resume, key)); };
    auto const bytes = [&](std::string const& key) { return std::max<std::int64_t>(number(key), 0); };
    auto& record = former.source.record;
    record.run = number("paused") != 0 ? RunChoice::paused : RunChoice::queued;
    record.sequential = number("sequential-download") != 0;
    record.bandwidth_priority = static_cast<std::int8_t>(std::clamp<std::int64_t>(number("bandwidth-priority"), -1, 1));
    record.added = date_of(number("added-date")).value_or(wall_clock());
    record.completed = date_of(number("done-date"));
    for (auto const& label : items_of(member_of(resume, "labels"))) {
        add_former_label(record, string_of(label));
    }
    former.totals = {.free_downloaded = bytes("downloaded"),
                     .free_uploaded = bytes("uploaded"),
                     .corrupt = bytes("corrupt"),
                     .downloading = span_of(number("downloading-time-seconds")),
                     .seeding = span_of(number("seeding-time-seconds")),
                     .last_active = date_of(number("activity-date")).value_or(Instant())};
}

std::filesystem::path resume_file_of(std::filesystem::path const& torrent_file) {
    return torrent_file.parent_path().parent_path() / "resume" / (torrent_file.stem().string() + ".resume");
}

Result<FormerTorrent> read_transmission_torrent(std::filesystem::path const& file,
                                                TransmissionSettings const& settings) {
    QUID_TRY(source, transmission_source(file));
    // Older versions put the torrent's name in both names, and newer ones may have renamed only one of the two.
    auto resume_file = resume_file_of(file);
    if (!exists(resume_file)) {
        resume_file.replace_filename(source.record.hashes.names().front() + ".resume");
    }
    // Without one, Transmission too would go by its settings.
    QUID_TRY(stored, exists(resume_file) ? Bencoded::read(resume_file) : Bencoded::parse(to_bytes(as_bytes("de")), ""));
    auto const& resume = stored.root();
    auto const destination = string_of(member_of(resume, "destination"));
    auto const incomplete = string_of(either_spelling(resume, "incomplete-dir"));
    FormerTorrent former{.source = std::move(source),
                         .folder = destination.empty() ? settings.download_dir : destination,
                         .incomplete_folder = incomplete.empty() ? settings.incomplete_dir : incomplete,
                         .unrecorded_suffix = settings.marks_unfinished_files ? ".part" : "",
                         .saved = last_written(resume_file)};
    read_transmission_choices(resume, former);
    former.source.record.limits = transmission_limits(resume, settings);
    if (former.source.info) {
        read_transmission_files(resume, former);
    }
    return former;
}

/// Since version 4.1, by the name of the file in torrents/.
std::map<std::string, std::size_t> transmission_queue(std::filesystem::path const& folder) {
    std::map<std::string, std::size_t> places;
    for (auto const& name : nlohmann::json::parse(text_if_any(folder / "queue.json"), nullptr, false)) {
        if (name.is_string()) {
            places.emplace(name.get<std::string>(), places.size());
        }
    }
    return places;
}

} // namespace

std::optional<std::filesystem::path> transmission_folder(std::filesystem::path const& named) {
    auto const is_within = named.filename() == "resume" || named.filename() == "torrents";
    return first_folder_with(is_within ? named.parent_path() : named,
                             {".", "info", "transmission", "transmission-daemon", "config/transmission",
                              ".config/transmission", ".config/transmission-daemon"},
                             {"resume"});
}

std::vector<FormerEntry> transmission_torrents(std::filesystem::path const& folder) {
    auto const settings = transmission_settings(folder);
    auto const places = transmission_queue(folder);
    std::vector<FormerEntry> entries;
    for (auto const& file : files_in_folder(folder / "torrents")) {
        bool const is_link =
            file.extension() == ".magnet" && !exists(std::filesystem::path(file).replace_extension(".torrent"));
        if (file.extension() != ".torrent" && !is_link) {
            continue;
        }
        FormerEntry entry{file.filename(), [file, settings] { return read_transmission_torrent(file, settings); }};
        if (auto const place = places.find(entry.name); place != places.end()) {
            entry.place = place->second;
        }
        if (auto const resume = Bencoded::read(resume_file_of(file))) {
            auto const name = string_of(member_of(resume->root(), "name"));
            entry.name = name.empty() ? entry.name : name;
            entry.added = integer_of(either_spelling(resume->root(), "added-date"));
        }
        entries.push_back(std::move(entry));
    }
    return entries;
}

} // namespace quid::node
