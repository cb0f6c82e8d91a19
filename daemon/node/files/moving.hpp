// Moving and renaming a torrent's files.
#pragma once

#include "quid/daemon/node/files/owner.hpp"

namespace quid::node {

struct Move {
    std::int64_t torrent = 0;
    std::string name;
    std::shared_ptr<FileOwner> owner;
    Layout layout;
    std::filesystem::path new_folder;
    /// The files whose paths within the folder change.
    std::map<int, std::string> new_paths;
    /// For a move that began before Quid kept holdings. As nothing shows whose its files are, they are copied.
    bool copies_unheld_files = false;
    /// A file that another torrent uses stays for that one, and does not hold the move up.
    bool copies_shared_files = false;
};

/// Refuses moves that, taken together, would replace a file, take one from another torrent, or not fit.
[[nodiscard]] Result<> check_moves(std::vector<Move> const& moves);

/// A failure puts everything back. After a stop or a crash, run it again.
[[nodiscard]] Result<> run_move(Move const& move, std::stop_token const& stop);

} // namespace quid::node
