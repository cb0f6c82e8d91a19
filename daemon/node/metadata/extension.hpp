// The exchange of metadata with peers (BEP 9). libtorrent's own extension would read a list of files as soon as it has
// come, however long that takes. So Quid fetches the metadata, and leaves only the serving to libtorrent.
#pragma once

#include <libtorrent/fwd.hpp>

#include <functional>
#include <memory>
#include <string>

namespace quid::node {

/// Called once, on libtorrent's network thread, with an info dictionary that has the link's hash and has not been read.
using OnMetadata = std::function<void(lt::torrent_handle const&, std::string)>;

/// For add_torrent_params::extensions, in a session without libtorrent's ut_metadata. Serving begins when the torrent
/// has been given its metadata, unless it is private.
[[nodiscard]] std::shared_ptr<lt::torrent_plugin> metadata_extension(lt::torrent_handle const& torrent,
                                                                     OnMetadata on_metadata);

} // namespace quid::node
