// Making a torrent of a file or folder, as a job in the background, and then seeding it.
#pragma once

#include "quid/daemon/catalogue/copy/copy.hpp"
#include "quid/daemon/node/shared_files.hpp"
#include "quid/daemon/node/torrents/library.hpp"
#include "quid/daemon/rpc/schema/adding.hpp"

namespace quid::node {

using Format = api::TorrentFormat;

struct Recipe {
    std::filesystem::path path;
    /// Without one, a paid torrent is hybrid, and any other v1, which every client reads.
    std::optional<Format> format;
    /// Zero picks one by the size.
    int piece_size = 0;
    std::vector<std::string> trackers;
    std::vector<std::string> labels;
    std::string comment;
    bool is_private = false;
    bool free = false;
    std::optional<Price> price;
};

struct Creation {
    double progress = 0;
    /// Set when it has ended: the torrent's id.
    std::optional<Result<std::int64_t>> outcome;
    Bytes metainfo;
    std::vector<LeftOut> left_out;
};

/// Any thread may call it, but not while it holds the library's lock.
class Creations {
public:
    Creations(Library& library, catalogue::Copy& catalogue, std::function<std::optional<CommunityId>()> community)
        : library_(library), catalogue_(catalogue), community_(std::move(community)) {}

    /// Returns the job's number.
    [[nodiscard]] Result<std::int64_t> start(Recipe recipe);
    [[nodiscard]] Result<Creation> status(std::int64_t job);
    void cancel(std::int64_t job);

private:
    struct Job {
        Creation creation;
        std::jthread thread;
    };

    /// Refuses what nobody could fetch.
    [[nodiscard]] Result<> check_reach(Recipe const& recipe);
    Result<std::int64_t> make(Recipe const& recipe, Creation& creation, std::stop_token const& stop);

    Library& library_;
    catalogue::Copy& catalogue_;
    std::function<std::optional<CommunityId>()> community_;
    std::mutex mutex_;
    std::int64_t last_job_ = 0;
    std::map<std::int64_t, Job> jobs_;
};

} // namespace quid::node
