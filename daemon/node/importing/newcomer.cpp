#include "quid/daemon/node/importing/newcomer.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/node/files/folder.hpp"
#include "quid/daemon/node/files/owner.hpp"
#include "quid/daemon/node/torrents/torrent.hpp"
#include "quid/p2p/plugin/piece_layers.hpp"

#include <libtorrent/torrent_info.hpp>
#include <libtorrent/write_resume_data.hpp>

#include <climits>
#include <ranges>
#include <set>

namespace quid::node {
namespace {

std::string tidy_folder(std::string const& folder) {
    return (std::filesystem::path(folder) / "").lexically_normal().parent_path();
}

/// The longest start that the map names is replaced.
Result<std::string> folder_here(std::string const& former, FolderMap const& folders) {
    auto folder = tidy_folder(former);
    std::optional<std::string> mapped;
    std::size_t longest = 0;
    for (auto const& [from, to] : folders) {
        auto const start = (std::filesystem::path(tidy_folder(from)) / "").string();
        if ((folder + '/').starts_with(start) && start.size() > longest) {
            longest = start.size();
            mapped = tidy_folder(to + '/' + (folder + '/').substr(longest));
        }
    }
    folder = mapped.value_or(folder);
    if (former.empty()) {
        return fail("nothing says where its data is");
    }
    if (!folder.starts_with('/') || folder.find('\0') != std::string::npos) {
        return fail("{} is no folder on this machine: say where it is here, with `quid import --map`", former);
    }
    return folder;
}

std::filesystem::path nearest_existing(std::filesystem::path folder) {
    for (std::error_code absent; !exists(folder, absent) && folder.has_relative_path();) {
        folder = folder.parent_path();
    }
    return folder;
}

std::string mount_point_of(std::filesystem::path const& folder) {
    auto mount_point = canonical(nearest_existing(folder));
    while (!is_mount_point(mount_point)) {
        mount_point = mount_point.parent_path();
    }
    return mount_point;
}

/// A download that has not begun may just lack its folder. One that lacks more must not fill the drive underneath.
bool seems_unmounted(std::filesystem::path const& folder) {
    auto const nearest = nearest_existing(folder);
    std::error_code unreadable;
    return nearest != folder &&
           (nearest != folder.parent_path() || nearest == nearest.root_path() || is_empty(nearest, unreadable));
}

bool stays_within_folder(std::string const& path) {
    return path.find('\0') == std::string::npos && std::ranges::none_of(split(path, '/'), [](std::string const& part) {
               return part.empty() || part == "." || part == "..";
           });
}

/// Without the ending that marks a file as unfinished, unless its `original` path in the torrent has that itself.
std::string finished_path(std::string path, std::string const& original) {
    for (std::string const suffix : {".part", ".!qB"}) {
        if (path.ends_with(suffix) && std::filesystem::path(path).filename() != suffix &&
            (!original.ends_with(suffix) || path.ends_with(suffix + suffix))) {
            path.resize(path.size() - suffix.size());
        }
    }
    return path;
}

/// What the other client had of one file.
struct FileProgress {
    bool is_whole = true;
    /// Where its last piece ends, or 0 if it had none.
    std::int64_t end = 0;
    std::int64_t bytes = 0;
};

/// One guess at where the files are.
struct Whereabouts {
    std::string folder;
    FilePaths paths;
    std::map<int, Sight> found;
};

class Fitting {
public:
    Fitting(FormerTorrent& former, Newcomer& newcomer)
        : former_(former), newcomer_(newcomer), record_(newcomer.stored.record), layout_{{}, former.source.info} {}

    Result<> fit(std::string const& folder, std::string const& incomplete_folder) {
        measure();
        QUID_TRY(best, find_files(folder, incomplete_folder));
        record_.placement = {.folder = best.folder};
        QUID_CHECK(take_paths(best));
        take_holdings(best);
        return {};
    }

private:
    [[nodiscard]] std::string original(int file) const { return layout_.path_of(file); }

    void measure() {
        auto& pieces = former_.progress.have_pieces;
        pieces.resize(layout_.info->num_pieces(), false);
        auto& totals = newcomer_.stored.totals;
        std::size_t listed = 0;
        for (auto const file : real_files(*layout_.info)) {
            auto& had = progress_[file];
            auto const [first, last] = layout_.pieces_of(file);
            for (int piece = first; piece <= last; ++piece) {
                auto const [in_piece, in_file, size] = layout_.overlap(piece, file);
                bool const has_it = pieces[lt::piece_index_t(piece)];
                had = {had.is_whole && has_it, has_it ? in_file + size : had.end, had.bytes + (has_it ? size : 0)};
            }
            if (record_.files[listed++].wanted) {
                wanted_.insert(file);
                totals.wanted += layout_.size_of(file);
                totals.wanted_done += had.bytes;
            }
        }
        record_.has_data = !pieces.none_set();
        // Data that was there from the start has no date of completion.
        record_.completed = totals.wanted_done == totals.wanted && record_.has_data
                                ? std::optional(record_.completed.value_or(record_.added))
                                : std::nullopt;
    }

    /// The ways in which the files may be named, Quid's own first.
    [[nodiscard]] Result<std::vector<FilePaths>> namings() const {
        FilePaths meant;
        for (auto const& [file, path] : record_.placement.renamed) {
            meant[file] = path;
        }
        std::vector<FilePaths> all;
        for (auto const& others : {meant, FilePaths(), former_.own_paths}) {
            FilePaths paths;
            for (auto const file : std::views::keys(progress_)) {
                paths[file] = former_.recorded_paths.contains(file) ? former_.recorded_paths.at(file)
                              : others.contains(file)               ? others.at(file)
                                                                    : original(file);
            }
            if (std::ranges::all_of(std::views::values(paths), stays_within_folder) &&
                std::ranges::count(all, paths) == 0) {
                all.push_back(std::move(paths));
            }
        }
        if (all.empty()) {
            return fail("one of its files was renamed to a place outside its folder");
        }
        return all;
    }

    [[nodiscard]] Whereabouts look(std::string const& folder, FilePaths paths) const {
        Whereabouts place{folder, std::move(paths)};
        if (!stamp_at(folder) && (errno == ENOENT || errno == ENOTDIR)) {
            return place;
        }
        Folder const opened(folder);
        for (auto& [file, path] : place.paths) {
            auto const finished = finished_path(path, original(file));
            auto const unfinished = finished + ".part";
            // Beside a download, its finished name may be another file's.
            bool const expects_suffix = !progress_.at(file).is_whole && !former_.unrecorded_suffix.empty();
            for (auto const& name : {expects_suffix ? unfinished : path, path, finished, unfinished}) {
                auto const fits = name.size() - (name.rfind('/') + 1) <= NAME_MAX;
                if (auto sight = fits ? opened.look(name) : Sight(); sight.kind == Sight::Kind::file) {
                    path = name;
                    place.found[file] = std::move(sight);
                    break;
                }
            }
        }
        return place;
    }

    [[nodiscard]] Result<Whereabouts> find_files(std::string const& folder,
                                                 std::string const& incomplete_folder) const {
        std::vector folders{folder};
        if (incomplete_folder != folder) {
            folders.insert(record_.has_data && !record_.completed ? folders.begin() : folders.end(), incomplete_folder);
        }
        QUID_TRY(all_paths, namings());
        std::optional<Whereabouts> best;
        for (auto const& candidate : folders) {
            for (auto const& paths : all_paths) {
                if (best && best->found.size() == progress_.size()) {
                    break;
                }
                if (auto place = look(candidate, paths); !best || place.found.size() > best->found.size()) {
                    best = std::move(place);
                }
            }
        }
        return std::move(*best);
    }

    Result<> take_paths(Whereabouts& place) {
        std::set<std::string> tops;
        std::set<std::string> used;
        for (auto& [file, path] : place.paths) {
            auto const& had = progress_.at(file);
            auto const finished = finished_path(path, original(file));
            if (!place.found.contains(file) && had.bytes == 0) {
                path = finished;
            } else if (!place.found.contains(file) && !had.is_whole) {
                path += former_.unrecorded_suffix; // as it will be called when its drive is back
            }
            if (!used.insert(finished).second) {
                return fail("two of its files have the name {}", finished);
            }
            tops.insert(finished.substr(0, finished.find('/')));
            if (path != original(file)) {
                record_.placement.renamed.push_back({file, path});
            }
        }
        auto const& name = tops.size() == 1 ? *tops.begin() : former_.title;
        record_.placement.name = name == layout_.info->name() ? "" : name;
        return {};
    }

    [[nodiscard]] std::optional<Holding> holding_of(int file, Sight const& sight) const {
        constexpr std::int64_t second = 1'000'000'000;
        auto const& had = progress_.at(file);
        auto stamp = sight.stamp;
        if (stamp.size > layout_.size_of(file) || stamp.size < had.end) {
            return std::nullopt;
        }
        if (layout_.size_of(file) == 0) {
            return Holding{Claim::adopted, stamp};
        }
        if (stamp.modified > former_.saved) {
            return std::nullopt;
        }
        if (had.bytes == 0) {
            // With no whole piece, no check could tell it for the beginning of this download.
            bool const is_the_clients = std::chrono::nanoseconds(stamp.modified) >= record_.added.time_since_epoch();
            return is_the_clients && former_.vouches_for(file, stamp.modified / second)
                       ? std::optional(Holding{Claim::unproven, stamp})
                       : std::nullopt;
        }
        if (!former_.vouches_for(file, stamp.modified / second)) {
            return std::nullopt;
        }
        // Something has touched it since, and may have kept its date. The survey samples a file that it takes for a
        // copy.
        if (stamp.touched > former_.saved && !sight.has_hard_links) {
            stamp.born = ~stamp.born;
        }
        return Holding{had.is_whole || wanted_.contains(file) ? Claim::adopted : Claim::unproven, stamp};
    }

    void take_holdings(Whereabouts const& place) {
        std::size_t missing = 0;
        std::size_t doubted = 0;
        for (auto const& [file, had] : progress_) {
            auto const sight = place.found.find(file);
            if (sight == place.found.end()) {
                missing += had.bytes > 0 && wanted_.contains(file) ? 1 : 0;
            } else if (auto const holding = holding_of(file, sight->second)) {
                newcomer_.holdings[file] = *holding;
            } else {
                ++doubted;
            }
        }
        newcomer_.lacks_data = missing > 0;
        if (newcomer_.lacks_data) {
            newcomer_.note = fmt::format("{} missing from {}, so it waits",
                                         place.found.empty() ? "its data is"
                                         : missing == 1      ? "one of its files is"
                                                             : fmt::format("{} of its files are", missing),
                                         place.folder);
        } else if (doubted > 0) {
            newcomer_.note = fmt::format("{} checked first, as the old record does not vouch for {}",
                                         doubted == 1 ? "one file is" : fmt::format("{} files are", doubted),
                                         doubted == 1 ? "it" : "them");
        }
    }

    FormerTorrent& former_;
    Newcomer& newcomer_;
    Record& record_;
    Layout layout_;
    std::map<int, FileProgress> progress_;
    std::set<int> wanted_;
};

Bytes resume_data_of(lt::add_torrent_params progress, lt::torrent_info const& info) {
    progress.info_hashes = info.info_hashes();
    auto const trees = info.v2() ? std::min<std::size_t>(progress.merkle_trees.size(), info.num_files()) : 0;
    progress.merkle_trees.resize(trees);
    progress.merkle_tree_mask.resize(trees);
    progress.verified_leaf_hashes.resize(trees);
    p2p::prune_to_piece_layers(info.orig_files(), progress);
    auto const data = lt::write_resume_data_buf(progress);
    return to_bytes(as_bytes({data.data(), data.size()}));
}

} // namespace

Result<Newcomer> newcomer_of(FormerTorrent former, FolderMap const& folders) {
    QUID_TRY(folder, folder_here(former.folder, folders));
    auto const incomplete_folder = folder_here(former.incomplete_folder, folders).value_or(folder);
    auto const& info = former.source.info;
    Newcomer newcomer{.stored = {.record = std::move(former.source.record), .totals = former.totals},
                      .metainfo = std::move(former.source.metainfo)};
    auto& record = newcomer.stored.record;
    Torrent draft;
    if (info) {
        QUID_CHECK(Fitting(former, newcomer).fit(folder, incomplete_folder));
        newcomer.resume_data = resume_data_of(std::move(former.progress), *info);
        draft.set_info(info);
    } else {
        record.placement.folder = folder;
        record.completed.reset();
    }
    record.placement.mount_point = mount_point_of(record.placement.folder);
    if (!record.completed && record.placement.folder != folder) {
        record.final_folder = folder;
        record.final_mount_point = mount_point_of(folder);
    }
    record.edited = wall_clock();
    if (std::ranges::all_of(record.files, [](FileChoice const& file) { return file == FileChoice(); })) {
        record.files.clear();
    }
    if (!record.has_data && seems_unmounted(record.placement.folder)) {
        newcomer.lacks_data = true;
        record.has_data = info != nullptr;
        record.run = info ? record.run : RunChoice::paused;
        newcomer.note =
            fmt::format("its folder {} is missing, so it {}", record.placement.folder, info ? "waits" : "is paused");
    }
    draft.record = record;
    // Nobody has been asked about a cost, and a magnet link may turn out to have one.
    if (!info || draft.community_mark()) {
        record.money.budget = Credits{};
    }
    newcomer.name = draft.name();
    newcomer.size = draft.size;
    newcomer.is_private = info && info->priv();
    return newcomer;
}

} // namespace quid::node
