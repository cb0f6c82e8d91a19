// What of libtorrent's resume data is stored: a torrent's progress and its peers. The record has all the rest.
#pragma once

#include "quid/base/bytes.hpp"

#include <libtorrent/add_torrent_params.hpp>
#include <libtorrent/torrent_handle.hpp>

namespace quid::node {

[[nodiscard]] std::vector<char> write_progress(lt::add_torrent_params all, lt::torrent_handle const& handle);
/// Empty if the data is absent or damaged. libtorrent then checks the files.
[[nodiscard]] lt::add_torrent_params read_progress(Bytes const& resume_data);

} // namespace quid::node
