// Which files of a folder go into a torrent that is made of it.
#pragma once

#include "quid/base/result.hpp"

#include <filesystem>
#include <vector>

namespace quid::node {

/// Paths are from the folder that holds what is shared.
struct SharedFile {
    std::string path;
    std::uintmax_t size = 0;
    std::filesystem::file_time_type modified;

    auto operator<=>(SharedFile const&) const = default;
};

struct LeftOut {
    std::string path;
    /// As in "it is an empty folder".
    std::string reason;

    auto operator<=>(LeftOut const&) const = default;
};

/// Both are sorted.
struct SharedFiles {
    std::vector<SharedFile> files;
    std::vector<LeftOut> left_out;
};

/// Follows links. `own_folder` holds the wallet, which must never be published by accident.
[[nodiscard]] Result<SharedFiles> list_shared_files(std::filesystem::path const& top,
                                                    std::filesystem::path const& own_folder);

} // namespace quid::node
