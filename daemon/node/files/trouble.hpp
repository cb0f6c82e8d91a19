#pragma once

#include "quid/daemon/node/files/holding.hpp"

#include <filesystem>
#include <optional>
#include <vector>

namespace quid::node {

/// The user's say about a file that is neither plainly the torrent's nor plainly something else.
enum class ConflictAnswer { keep_both, replace };

/// What a write has found in a file that it may not change.
enum class Mismatch { zeros, other_bytes };

/// Paths, and what a survey saw at each.
using Sightings = std::vector<std::pair<std::filesystem::path, std::optional<Stamp>>>;

/// What keeps a torrent from its files.
struct Trouble {
    enum class Kind { drive_missing, data_missing, conflict, disk };
    Kind kind{};
    /// The cause and the way out.
    std::string message;
    /// The files that a conflict is about.
    std::vector<int> files;
    bool can_replace = false;
    /// Those that the torrent has in spite of it, as far as is known.
    std::vector<bool> pieces;
    /// Once one of these paths has another stamp, the trouble may be over.
    Sightings watched;
};

} // namespace quid::node
