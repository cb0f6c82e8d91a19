// Before a torrent runs, a survey finds out what lies at its paths, which of that is its own, and which pieces it has.
#pragma once

#include "quid/daemon/node/files/owner.hpp"
#include "quid/daemon/node/files/part_file.hpp"
#include "quid/daemon/node/files/trouble.hpp"
#include "quid/p2p/plugin/fresh_hashes.hpp"

#include <libtorrent/add_torrent_params.hpp>

#include <atomic>
#include <set>

namespace quid::node {

struct SurveyOrder {
    enum class Depth {
        /// The torrent has just been made from these files.
        none,
        /// A file whose stamp is as it was is not read.
        changed_files,
        all_files,
    };

    Layout layout;
    /// Where the folder's drive was mounted when the folder was chosen.
    std::filesystem::path mount_point;
    /// By libtorrent's file index.
    std::vector<bool> wanted;
    /// The pieces that the torrent had.
    lt::add_torrent_params resume_data;
    Depth depth = Depth::changed_files;
    /// Whether it may read whole files. If it must and may not, it ends with `needs_check`.
    bool may_check = false;
    /// The user wants missing files downloaded again.
    bool accepts_loss = false;
    /// It has never had data. Unless some is found under its own name, it takes that name without colons.
    bool is_new_download = false;
    std::map<int, Mismatch> mismatches;
    std::map<int, ConflictAnswer> answers;
    /// To be hashed even if their files look unchanged.
    std::set<int> doubted_pieces;
    /// With the depth `none`: the date at which making the torrent began to read the files.
    Instant hashing_began;
};

struct Survey {
    bool needs_check = false;
    std::optional<Trouble> trouble;
    /// Of the wanted files. Unknown while the drive is away.
    std::optional<std::int64_t> bytes_lacking;

    /// The files that it found to be the torrent's. What it says of their pieces holds until one of them changes.
    std::shared_ptr<Sightings const> held_files;

    // The rest is filled in only if the torrent can run.
    Holdings holdings;
    std::vector<bool> pieces;
    /// Whether it read or missed any file, so that the blocks of unfinished pieces can no longer be counted on.
    bool found_changes = false;
    /// The files that have other paths now.
    std::map<int, std::string> renamed;
    Stamp folder;
    std::optional<PartIndex> part_index;
    /// libtorrent must read the files too, to learn the v2 hashes that a magnet link does not bring.
    bool lacks_hashes = false;
    /// The pieces that it, or the making of the torrent, found right in files with the stamps of `holdings`.
    std::shared_ptr<p2p::FreshHashes> fresh_hashes;
};

/// It changes a file only to carry out an answer. `progress` goes from 0 to 1.
[[nodiscard]] Survey survey_files(SurveyOrder const& order, FileOwner& owner, std::atomic<double>& progress,
                                  std::stop_token const& stop);

} // namespace quid::node
