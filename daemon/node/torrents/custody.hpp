#pragma once

#include "quid/daemon/node/files/moving.hpp"
#include "quid/daemon/node/torrents/bookkeeper.hpp"
#include "quid/daemon/node/torrents/inbox.hpp"

#include <future>

namespace quid::node {

/// The library's part for files. It gives jobs to the drives' threads and takes in what they report through the inbox,
/// so none of its calls waits for a data drive.
class Custody {
public:
    Custody(Bookkeeper& books, Inbox& inbox) : books_(books), inbox_(inbox) {}

    /// For a torrent that has just been added or loaded.
    void take_in(Torrent& torrent);
    /// For a torrent that has learnt its paths, or has been given others.
    void announce(Torrent const& torrent);
    [[nodiscard]] std::vector<std::int64_t> sharers(Torrent const& torrent) const {
        return register_.sharers(torrent.id);
    }

    // The steps. Each but `open` is a job.
    void survey(Torrent& torrent, bool may_check);
    void open(Torrent& torrent);
    void close(Torrent& torrent);
    void move(Torrent& torrent);

    [[nodiscard]] Move move_of(Torrent const& torrent, Placement const& destination) const;
    /// Closes and stamps the files of a torrent that has all its pieces.
    void complete(Torrent& torrent);
    /// Plans the move of such a torrent to its final place, and begins it if nothing is in the way.
    void arrive(Torrent& torrent);
    /// Looks for changes to the files of a running torrent, and for the end of a waiting one's trouble.
    void watch(Torrent& torrent);
    /// Has `then` called through the inbox if the torrent's drive has room for its download to go on.
    void if_there_is_room(Torrent& torrent, std::function<void(Torrent&)> then);

    /// The torrent is being removed.
    void retire(Torrent& torrent);
    /// After `retire`. The result lists the files that were kept.
    [[nodiscard]] std::future<Result<std::vector<std::filesystem::path>>> delete_data(Torrent const& torrent);

private:
    struct ArrivalPlan;

    void begin(Torrent& torrent, FileState::Job job, std::string const& mount_point);
    void take_survey(Torrent& torrent, std::string const& folder, std::shared_ptr<Survey> const& survey);
    void take_clearance(Torrent& torrent, Survey& survey);
    void take_move(Torrent& torrent, Result<> const& outcome);
    /// For a survey of the final folder. If that has none of the torrent's data, a survey of the other one follows.
    [[nodiscard]] bool takes_final_folder(Torrent& torrent, std::string const& folder, Survey const& survey);
    void take_arrival_plan(Torrent& torrent, Result<ArrivalPlan> const& plan);
    /// For the end of any move. Returns whether `arrive` began it.
    [[nodiscard]] static bool ends_arrival(Torrent& torrent, Result<> const& outcome);

    Bookkeeper& books_;
    Inbox& inbox_;
    FileRegister register_;
    /// By mount point. They come last, as their jobs use the rest.
    std::map<std::string, Drive> drives_;
};

} // namespace quid::node
