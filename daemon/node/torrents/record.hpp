// What is stored of a torrent, beside its metainfo and libtorrent's resume data.
#pragma once

#include "quid/base/codec.hpp"
#include "quid/p2p/policy/torrent_terms.hpp"

namespace quid::node {

/// Either may be empty until a magnet link's metadata arrives.
struct InfoHashes {
    Bytes v1;
    Bytes v2;

    /// The ways to name the torrent in 40 hexadecimal digits, the usual one first.
    [[nodiscard]] std::vector<std::string> names() const;
    static auto fields(auto& self) { return std::tie(self.v1, self.v2); }
};

struct Tracker {
    std::int32_t id = 0;
    std::int32_t tier = 0;
    std::string url;

    bool operator==(Tracker const&) const = default;
    static auto fields(auto& self) { return std::tie(self.id, self.tier, self.url); }
};

struct FileChoice {
    bool wanted = true;
    /// -1, 0 or 1.
    std::int8_t priority = 0;

    bool operator==(FileChoice const&) const = default;
    static auto fields(auto& self) { return std::tie(self.wanted, self.priority); }
};

/// A file whose path on disk is not the one in the torrent.
struct RenamedFile {
    /// As libtorrent counts, with padding files.
    std::int32_t index = 0;
    std::string path;

    static auto fields(auto& self) { return std::tie(self.index, self.path); }
};

/// More than a .torrent of the largest allowed size can list.
constexpr std::size_t max_files = 1 << 22;

/// Where the data lies.
struct Placement {
    std::string folder;
    /// Where the folder's drive was mounted, so that an empty mount point is not taken for the drive.
    std::string mount_point;
    /// Replaces the torrent's own name.
    std::string name;
    BoundedList<RenamedFile, max_files> renamed;

    static auto fields(auto& self) { return std::tie(self.folder, self.mount_point, self.name, self.renamed); }
};

/// With Transmission's numbers.
enum class LimitMode : std::uint8_t { session, own, unlimited, last = unlimited };

struct Limits {
    /// kB/s
    std::int64_t download = 100;
    bool download_enabled = false;
    std::int64_t upload = 100;
    bool upload_enabled = false;
    std::optional<std::int64_t> peers;
    LimitMode ratio_mode = LimitMode::session;
    std::int64_t ratio_thousandths = 2000;
    LimitMode idle_mode = LimitMode::session;
    std::int64_t idle_minutes = 30;
    LimitMode time_mode = LimitMode::session;
    std::int64_t time_minutes = 1440;

    /// In bytes a second, and never zero, which libtorrent takes for no limit.
    [[nodiscard]] std::optional<int> download_speed() const;
    [[nodiscard]] std::optional<int> upload_speed() const;

    static auto fields(auto& self) {
        return std::tie(self.download, self.download_enabled, self.upload, self.upload_enabled, self.peers,
                        self.ratio_mode, self.ratio_thousandths, self.idle_mode, self.idle_minutes, self.time_mode,
                        self.time_minutes);
    }
};

/// What is unset follows the settings and the torrent.
struct MoneyChoices {
    std::optional<Price> price;
    std::optional<Price> max_price;
    std::optional<Credits> budget;
    /// In kB/s. It turns on priority mode.
    std::optional<std::int64_t> free_rate;

    static auto fields(auto& self) { return std::tie(self.price, self.max_price, self.budget, self.free_rate); }
};

enum class RunChoice : std::uint8_t { paused, queued, forced, seeded_enough, last = seeded_enough };

struct RecordV1 {
    TorrentId key;
    InfoHashes hashes;
    std::string link_name;
    std::vector<std::int32_t> link_files;
    std::vector<Tracker> trackers;
    std::vector<std::string> web_seeds;
    std::vector<std::string> peers;
    Placement placement;
    std::optional<Placement> destination;
    bool has_data = false;
    bool must_verify = false;
    RunChoice run = RunChoice::queued;
    bool sequential = false;
    BoundedList<FileChoice, max_files> files;
    std::vector<std::string> labels;
    Limits limits;
    MoneyChoices money;
    Instant added;
    Instant edited;
    std::optional<Instant> completed;

    static auto fields(auto& self) {
        return std::tie(self.key, self.hashes, self.link_name, self.link_files, self.trackers, self.web_seeds,
                        self.peers, self.placement, self.destination, self.has_data, self.must_verify, self.run,
                        self.sequential, self.files, self.labels, self.limits, self.money, self.added, self.edited,
                        self.completed);
    }
};

/// It changes rarely, and is stored durably before a change takes effect.
struct Record {
    static constexpr FormatVersion format_version = 2;
    using Previous = RecordV1;
    [[nodiscard]] static Record upgrade(RecordV1 old);

    /// What trading calls the torrent. Once it has its metadata, that never changes.
    TorrentId key;
    InfoHashes hashes;
    /// A magnet link's name and choice of files, until its metadata arrives.
    std::string link_name;
    std::vector<std::int32_t> link_files;
    std::vector<Tracker> trackers;
    std::vector<std::string> web_seeds;
    /// The peers that the user named, which are never forgotten.
    std::vector<std::string> peers;

    Placement placement;
    /// Where the data is being moved. A move that is cut short goes on at the next start.
    std::optional<Placement> destination;
    /// Files that are gone are waited for. A recheck clears it until its survey ends, and so has them fetched again.
    bool has_data = false;
    bool must_verify = false;

    RunChoice run = RunChoice::queued;
    bool sequential = false;
    /// Padding files are not counted. Empty means all files, at normal priority.
    BoundedList<FileChoice, max_files> files;
    std::vector<std::string> labels;
    Limits limits;
    MoneyChoices money;

    Instant added;
    Instant edited;
    std::optional<Instant> completed;
    p2p::OuterMark outer_mark;
    std::optional<p2p::ListedTerms> listed;
    p2p::PastStandards past_standards;
    /// The seedbox added it, and may reprice and delete it. A change by the user clears this.
    bool is_seedbox_choice = false;
    /// -1, 0 or 1.
    std::int8_t bandwidth_priority = 0;
    /// Where the data goes once it is complete. Empty unless it lies in the folder for incomplete files.
    std::string final_folder;
    /// As `Placement::mount_point`, for that folder.
    std::string final_mount_point;
    /// It has had a tracker or a named peer, so it may be private even while it has neither.
    bool ever_had_a_source = false;

    /// Adds the tracker in a tier of its own, unless it is there.
    void add_tracker(std::string const& url, std::optional<std::int32_t> tier = {});
    void add_peer(std::string const& endpoint);
    /// Makes a choice of the seedbox the user's, without the terms that the seedbox gave it.
    void take_from_seedbox();
    [[nodiscard]] std::vector<Tracker> trackers_by_tier() const;

    static auto fields(auto& self) {
        return std::tie(self.key, self.hashes, self.link_name, self.link_files, self.trackers, self.web_seeds,
                        self.peers, self.placement, self.destination, self.has_data, self.must_verify, self.run,
                        self.sequential, self.files, self.labels, self.limits, self.money, self.added, self.edited,
                        self.completed, self.outer_mark, self.listed, self.past_standards, self.is_seedbox_choice,
                        self.bandwidth_priority, self.final_folder, self.final_mount_point, self.ever_had_a_source);
    }
};

struct TotalsV1 {
    std::int64_t free_downloaded = 0;
    std::int64_t free_uploaded = 0;
    std::int64_t corrupt = 0;
    std::int64_t wanted = 0;
    std::int64_t wanted_done = 0;
    Duration downloading{};
    Duration seeding{};
    Instant last_active;

    static auto fields(auto& self) {
        return std::tie(self.free_downloaded, self.free_uploaded, self.corrupt, self.wanted, self.wanted_done,
                        self.downloading, self.seeding, self.last_active);
    }
};

/// It changes all the time. Trading keeps the totals of what was bought, sold and bartered.
struct Totals {
    static constexpr FormatVersion format_version = 2;
    using Previous = TotalsV1;
    [[nodiscard]] static Totals upgrade(TotalsV1 old);

    std::int64_t free_downloaded = 0;
    std::int64_t free_uploaded = 0;
    std::int64_t corrupt = 0;
    /// As last seen, for when the data is out of reach.
    std::int64_t wanted = 0;
    std::int64_t wanted_done = 0;
    Duration downloading{};
    Duration seeding{};
    Instant last_active;
    /// How long it has seeded since data last moved or it was last stopped.
    Duration idle{};
    /// In this daemon. The times above may have been imported.
    bool has_run = false;

    void note_activity(Instant now) {
        last_active = now;
        idle = {};
    }

    static auto fields(auto& self) {
        return std::tie(self.free_downloaded, self.free_uploaded, self.corrupt, self.wanted, self.wanted_done,
                        self.downloading, self.seeding, self.last_active, self.idle, self.has_run);
    }
};

/// The daemon's own totals.
struct Lifetime {
    std::int64_t downloaded = 0;
    std::int64_t uploaded = 0;
    Credits spent{};
    Credits earned{};
    std::int64_t torrents_added = 0;
    std::int64_t starts = 0;
    Duration running{};

    static auto fields(auto& self) {
        return std::tie(self.downloaded, self.uploaded, self.spent, self.earned, self.torrents_added, self.starts,
                        self.running);
    }
};

/// Past these, further ones are left out. They keep a record small.
constexpr std::size_t max_trackers = 1000;
constexpr std::size_t max_named_peers = 200;

} // namespace quid::node
