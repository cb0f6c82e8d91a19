// Limits on a torrent's list of files. Past them libtorrent, which has none, takes minutes to read the list.
#pragma once

#include "quid/base/result.hpp"

#include <libtorrent/fwd.hpp>

namespace quid::node {

/// libtorrent searches all folders for each file. This allows 100,000 files in 10,000 folders.
constexpr std::int64_t max_files_times_folders = 1'000'000'000;
/// What Linux allows.
constexpr std::size_t max_path_bytes = 4096;
/// A v2 torrent names a folder once, however many paths lead through it.
constexpr std::size_t max_bytes_of_all_paths = 128 << 20;
/// libtorrent follows each link through all the others.
constexpr int max_links = 1000;
/// libtorrent numbers files of one name, and counts from 1 for each.
constexpr std::int64_t max_files_of_one_name = 2000;

[[nodiscard]] Result<> check_file_count(std::int64_t files, std::int64_t folders);
/// For an info dictionary that libtorrent has not read yet. What is malformed is left for it to refuse.
[[nodiscard]] Result<> check_file_list(lt::bdecode_node const& info);
/// For files that libtorrent has read and not yet numbered.
[[nodiscard]] Result<> check_repeated_names(lt::file_storage const& files);

} // namespace quid::node
