// Holds another client's record of a torrent against what lies on the disk. It reads no data and changes no file.
#pragma once

#include "quid/daemon/node/importing/former.hpp"
#include "quid/daemon/node/torrents/store.hpp"

namespace quid::node {

/// A torrent with all that Quid would have stored of it.
struct Newcomer {
    StoredTorrent stored;
    /// Empty for a magnet link.
    Bytes metainfo;
    Bytes resume_data;
    /// The first survey reads the files that are not among these.
    Holdings holdings;

    std::string name;
    std::int64_t size = 0;
    bool is_private = false;
    /// A file or the folder is missing, so it will wait.
    bool lacks_data = false;
    /// For the user.
    std::string note;
};

/// From a folder as the other client knew it to the same one here.
using FolderMap = std::map<std::string, std::string>;

/// Throws FileFailure if the data's folder is there and cannot be read.
[[nodiscard]] Result<Newcomer> newcomer_of(FormerTorrent former, FolderMap const& folders);

} // namespace quid::node
