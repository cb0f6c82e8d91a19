// The exchange of metadata with peers (BEP 9). libtorrent's own extension would read a list of files as soon as it has
// come, however long that takes. So Quid fetches the metadata, and leaves only the public serving to libtorrent.
#pragma once

#include <libtorrent/fwd.hpp>

#include <functional>
#include <memory>
#include <string>

namespace quid::p2p {
class Doorkeeper;
}

namespace quid::node {

/// Called once, on libtorrent's network thread, with an info dictionary that has the link's hash and has not been read.
using OnMetadata = std::function<void(lt::torrent_handle const&, std::string)>;

/// For a session without libtorrent's ut_metadata. Serving begins when the torrent has been given its metadata. Members
/// get that of any paid torrent for a pass, and anybody gets that of a torrent which is neither private nor a
/// community's.
void add_metadata_extensions(lt::add_torrent_params& params, std::shared_ptr<p2p::Doorkeeper const> doorkeeper,
                             OnMetadata on_metadata);

} // namespace quid::node
