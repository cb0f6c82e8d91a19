#pragma once

#include "quid/base/time.hpp"
#include "quid/daemon/node/files/drive.hpp"
#include "quid/daemon/node/files/trouble.hpp"

#include <atomic>
#include <set>

namespace quid::node {

class FileAccess;
class FileOwner;
struct Survey;

/// Where a torrent stands with its files. None of it is stored, except what its owner holds.
struct FileState {
    /// A torrent has one of these at a time, and reports back when it ends.
    enum class Job { none, closing, looking, checking, moving };
    /// The drive's threads set these.
    struct Signals {
        std::atomic<double> check_progress = 0;
        /// A periodic look has not ended yet, so no other is begun.
        std::atomic<bool> is_watching = false;
        /// Where the next such look begins in `held_files`.
        std::size_t next_looked_at = 0;
    };

    std::shared_ptr<FileOwner> owner;
    DriveQueue queue;
    std::shared_ptr<Signals> signals;
    Job job = Job::none;
    std::stop_source stop{std::nostopstate};

    bool needs_survey = true;
    bool needs_check = false;
    /// The torrent has just been made from its files, which were read from this date on, so the survey need not read
    /// them.
    std::optional<Instant> hashed_since;
    /// Trading found them wrong.
    std::set<int> doubted_pieces;
    /// What the last access ran into.
    std::map<int, Mismatch> mismatches;
    std::string failure;
    std::map<int, ConflictAnswer> answers;

    /// A survey ends in one of these two. The clearance is used up when libtorrent is given access.
    std::optional<Trouble> trouble;
    std::shared_ptr<Survey const> clearance;
    /// From the last survey, for as long as the torrent is kept from its files.
    std::shared_ptr<Sightings const> held_files;
    /// The id of the torrent that sells the files which this one would give away.
    std::optional<std::int64_t> sold_under;

    std::shared_ptr<FileAccess> access;
    /// A player waits for one of them, so the torrent takes no place in the queue.
    bool is_played = false;
    /// After the last piece, the files are closed and stamped before anybody hears that the torrent is complete.
    enum class Completion { not_begun, under_way, done };
    Completion completion = Completion::not_begun;

    /// What a survey that is under way finds no longer counts.
    void survey_again() {
        needs_survey = true;
        needs_check = false;
        clearance.reset();
        if (job == Job::looking || job == Job::checking) {
            stop.request_stop();
        }
    }
    [[nodiscard]] bool is_missing() const {
        return trouble &&
               (trouble->kind == Trouble::Kind::drive_missing || trouble->kind == Trouble::Kind::data_missing);
    }
};

} // namespace quid::node
