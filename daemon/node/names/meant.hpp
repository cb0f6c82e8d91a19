// The names that a torrent's author meant, where libtorrent gives others.
#pragma once

#include "quid/daemon/node/torrents/record.hpp"

#include <libtorrent/fwd.hpp>

namespace quid::node {

/// The info dictionary with its names in UTF-8, if the torrent declares another encoding and its names need it.
[[nodiscard]] std::optional<std::string> info_in_utf8(lt::bdecode_node const& metainfo);

/// The name and the paths by which `given` must differ to be as `meant`. Both list the same files. libtorrent numbers
/// those whose names differ only in case; here only those of exactly one name are numbered.
[[nodiscard]] Placement placement_as_meant(lt::file_storage const& given, lt::file_storage const& meant);

/// "a/film.2.avi" for "a/film.avi" and 2, as libtorrent numbers.
[[nodiscard]] std::string numbered(std::string_view path, std::int64_t number);

} // namespace quid::node
