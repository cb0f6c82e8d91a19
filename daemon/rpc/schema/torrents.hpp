// The requests that list and change torrents.
#pragma once

#include "quid/daemon/rpc/schema/torrent_fields.hpp"

#include <variant>

namespace quid::api {

/// An id or a hash.
using TorrentName = std::variant<std::int64_t, std::string>;

/// In JSON one name, a list of them, or "recently-active".
struct TorrentNames {
    std::vector<TorrentName> names;
    bool recently_active = false;

    void write_to(rpc::Slot slot) const;
    void read_from(rpc::Value const& value);
};

/// The torrents that a request is about. A client that forgets to set it selects none, although JSON with neither key
/// selects all.
class Selection {
public:
    Selection() = default;
    Selection(std::int64_t id) : Selection(std::vector<TorrentName>{id}) {}
    Selection(std::string hash) : Selection(std::vector<TorrentName>{std::move(hash)}) {}
    Selection(std::vector<TorrentName> names) : ids_(TorrentNames{std::move(names)}) {}
    [[nodiscard]] static Selection all();
    /// Those that changed in the last minute.
    [[nodiscard]] static Selection recently_active();

    /// Nothing for all torrents. Throws rpc::BadArgument if the request named them in both ways.
    [[nodiscard]] std::optional<TorrentNames> names() const;

    static constexpr void keys(auto& key) {
        key("ids", &Selection::ids_);
        key("id", &Selection::id_, Rule{.least = std::numeric_limits<std::int32_t>::min()});
    }

private:
    std::optional<TorrentNames> ids_ = TorrentNames();
    std::optional<std::int64_t> id_;
};

/// Names that the daemon does not know are skipped, and each other one counts once.
struct FieldList : std::vector<TorrentField> {
    using vector::vector;

    void write_to(rpc::Slot slot) const;
    void read_from(rpc::Value const& value);
};

/// A `table` has the keys in its first row, and a list of values for each torrent. Our client does not read one.
enum class ListFormat { objects, table, unknown };

constexpr auto names_of(ListFormat /*any*/) {
    using enum ListFormat;
    return std::to_array<Named<ListFormat>>({{objects, "objects"}, {table, "table"}});
}

struct TorrentListing {
    std::vector<TorrentFields> torrents;
    /// Only with Selection::recently_active.
    std::optional<std::vector<std::int64_t>> removed;

    static constexpr void keys(auto& key) {
        key("torrents", &TorrentListing::torrents);
        key("removed", &TorrentListing::removed);
    }
};

struct GetTorrents {
    static constexpr Method<TorrentListing> method{"torrent-get", Reading::question};
    Selection torrents;
    FieldList fields;
    std::optional<ListFormat> format;

    void write_reply(rpc::Slot slot, TorrentListing const& list) const;

    static constexpr void keys(auto& key) {
        key.merge(&GetTorrents::torrents);
        key("fields", &GetTorrents::fields, mandatory);
        key("format", &GetTorrents::format);
    }
};

/// Files by their index, without padding files. In JSON a list, or "all".
struct FileSet {
    /// Once read, they rise and none repeats.
    std::vector<std::int64_t> indices;
    bool is_all = false;

    void write_to(rpc::Slot slot) const;
    void read_from(rpc::Value const& value);
    bool operator==(FileSet const&) const = default;
};

/// A torrent has no more, so no request needs to name more.
constexpr Rule tracker_count{.most_items = 1000};

/// In JSON one list, in which ids and URLs alternate.
struct TrackerReplacements {
    std::vector<std::pair<std::int64_t, std::string>> urls;

    void write_to(rpc::Slot slot) const;
    void read_from(rpc::Value const& value);
    bool operator==(TrackerReplacements const&) const = default;
};

constexpr Rule peer_limit_range{2, 65535};
constexpr Rule ratio_range{0, 1'000'000};
constexpr Rule minutes_range{0, 100'000'000};
constexpr Rule seed_mode_range{0, static_cast<std::int64_t>(SeedLimitMode::unlimited)};
constexpr Rule free_rate_range{1, speed_range.most};

/// Unwanted files apply first.
struct FileChoices {
    std::optional<FileSet> unwanted;
    std::optional<FileSet> wanted;
    std::optional<FileSet> normal_priority;
    std::optional<FileSet> low_priority;
    std::optional<FileSet> high_priority;

    static constexpr void keys(auto& key) {
        key("files-unwanted", &FileChoices::unwanted);
        key("files-wanted", &FileChoices::wanted);
        key("priority-normal", &FileChoices::normal_priority);
        key("priority-low", &FileChoices::low_priority);
        key("priority-high", &FileChoices::high_priority);
    }
    bool operator==(FileChoices const&) const = default;
};

/// What torrent-add and torrent-set share. A limit that comes without its switch or mode is switched on.
struct Choices {
    FileChoices files;
    std::optional<bool> sequential;
    std::optional<std::int64_t> bandwidth_priority;
    std::optional<std::vector<std::string>> labels;

    std::optional<std::int64_t> download_limit;
    std::optional<bool> download_limited;
    std::optional<std::int64_t> upload_limit;
    std::optional<bool> upload_limited;
    std::optional<std::int64_t> peer_limit;
    std::optional<double> ratio_limit;
    std::optional<SeedLimitMode> ratio_mode;
    std::optional<std::int64_t> idle_limit;
    std::optional<SeedLimitMode> idle_mode;
    std::optional<std::int64_t> time_limit;
    std::optional<SeedLimitMode> time_mode;

    /// A URL on each line, and an empty line between tiers.
    std::optional<std::string> tracker_list;
    std::optional<TrackerReplacements> replace_trackers;
    std::optional<std::vector<std::int64_t>> remove_trackers;
    std::optional<std::vector<std::string>> add_trackers;
    /// HOST:PORT
    std::optional<std::vector<std::string>> peers;

    Resettable<std::int64_t> price;
    Resettable<std::int64_t> max_price;
    Resettable<std::int64_t> budget;
    Resettable<std::int64_t> free_rate;

    // Transmission's, which Quid takes only at their defaults.
    std::optional<bool> honors_daemon_limits;
    std::optional<std::string> group;

    static constexpr void keys(auto& key) {
        key.merge(&Choices::files);
        key("sequentialDownload", &Choices::sequential);
        key("sequential_download", &Choices::sequential, alias);
        key("labels", &Choices::labels);
        key("downloadLimit", &Choices::download_limit, speed_range);
        key("downloadLimited", &Choices::download_limited);
        key("uploadLimit", &Choices::upload_limit, speed_range);
        key("uploadLimited", &Choices::upload_limited);
        key("peer-limit", &Choices::peer_limit, peer_limit_range);
        key("seedRatioLimit", &Choices::ratio_limit, ratio_range);
        key("seedRatioMode", &Choices::ratio_mode, seed_mode_range);
        key("seedIdleLimit", &Choices::idle_limit, minutes_range);
        key("seedIdleMode", &Choices::idle_mode, seed_mode_range);
        key("seedTimeLimit", &Choices::time_limit, minutes_range);
        key("seedTimeMode", &Choices::time_mode, seed_mode_range);
        key("trackerList", &Choices::tracker_list);
        key("trackerReplace", &Choices::replace_trackers);
        key("trackerRemove", &Choices::remove_trackers, tracker_count);
        key("trackerAdd", &Choices::add_trackers, tracker_count);
        key("peers", &Choices::peers);
        key("price", &Choices::price, price_range);
        key("maxPrice", &Choices::max_price, price_range);
        key("budget", &Choices::budget, credits_range);
        key("freeRate", &Choices::free_rate, free_rate_range);
        key("bandwidthPriority", &Choices::bandwidth_priority, Rule{-1, 1});
        key("honorsSessionLimits", &Choices::honors_daemon_limits);
        key("group", &Choices::group);
    }
    bool operator==(Choices const&) const = default;
};

struct SetTorrents {
    static constexpr Method<> method{"torrent-set"};
    Selection torrents;
    Choices choices;
    std::optional<std::int64_t> queue_position;
    std::optional<std::string> location;

    static constexpr void keys(auto& key) {
        key.merge(&SetTorrents::torrents);
        key.merge(&SetTorrents::choices);
        key("queuePosition", &SetTorrents::queue_position);
        key("location", &SetTorrents::location);
    }
};

struct RemovedTorrents {
    /// The files that were not deleted, as they are not the torrents' own or not theirs alone.
    std::optional<std::vector<std::string>> kept_files;

    static constexpr void keys(auto& key) { key("keptFiles", &RemovedTorrents::kept_files); }
};

struct RemoveTorrents {
    static constexpr Method<RemovedTorrents> method{"torrent-remove"};
    Selection torrents;
    bool with_data = false;

    static constexpr void keys(auto& key) {
        key.merge(&RemoveTorrents::torrents);
        key("delete-local-data", &RemoveTorrents::with_data);
    }
};

struct LocateTorrents {
    static constexpr Method<> method{"torrent-set-location"};
    Selection torrents;
    std::string location;
    /// Otherwise the data is there already.
    bool move = false;

    static constexpr void keys(auto& key) {
        key.merge(&LocateTorrents::torrents);
        key("location", &LocateTorrents::location, mandatory);
        key("move", &LocateTorrents::move);
    }
};

struct RenamedPath {
    std::int64_t id = 0;
    std::string path;
    std::string name;

    static constexpr void keys(auto& key) {
        key("id", &RenamedPath::id);
        key("path", &RenamedPath::path);
        key("name", &RenamedPath::name);
    }
};

struct RenamePath {
    static constexpr Method<RenamedPath> method{"torrent-rename-path"};
    /// Exactly one.
    Selection torrents;
    std::string path;
    std::string name;

    static constexpr void keys(auto& key) {
        key.merge(&RenamePath::torrents);
        key("path", &RenamePath::path, mandatory);
        key("name", &RenamePath::name, mandatory);
    }
};

/// The requests whose only argument is their torrents.
enum class Action {
    start,
    start_now,
    stop,
    verify,
    keep_both,
    replace,
    buy_again,
    reannounce,
    queue_top,
    queue_up,
    queue_down,
    queue_bottom
};

constexpr std::string_view method_of(Action action) {
    switch (action) {
    case Action::start:
        return "torrent-start";
    case Action::start_now:
        return "torrent-start-now";
    case Action::stop:
        return "torrent-stop";
    case Action::verify:
        return "torrent-verify";
    case Action::keep_both:
        return "torrent-keep-both";
    case Action::replace:
        return "torrent-replace";
    case Action::buy_again:
        return "torrent-buy-again";
    case Action::reannounce:
        return "torrent-reannounce";
    case Action::queue_top:
        return "queue-move-top";
    case Action::queue_up:
        return "queue-move-up";
    case Action::queue_down:
        return "queue-move-down";
    case Action::queue_bottom:
        break;
    }
    return "queue-move-bottom";
}

template <Action What>
struct Act {
    static constexpr Method<> method{method_of(What)};
    Selection torrents;

    static constexpr void keys(auto& key) { key.merge(&Act::torrents); }
};

} // namespace quid::api
