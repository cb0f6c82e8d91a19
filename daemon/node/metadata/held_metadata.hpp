#pragma once

#include "quid/daemon/node/metadata/extension.hpp"
#include "quid/daemon/node/metadata/fetch.hpp"

#include <libtorrent/extensions.hpp>
#include <libtorrent/torrent_handle.hpp>

namespace quid::node {

/// One torrent's metadata, as the connections on which it is fetched and served see it.
class HeldMetadata {
public:
    HeldMetadata(lt::torrent_handle const& handle, std::shared_ptr<p2p::Doorkeeper const> doorkeeper,
                 OnMetadata on_metadata);

    void tick();

    [[nodiscard]] p2p::Doorkeeper const& doorkeeper() const { return *doorkeeper_; }

    /// Null once the metadata has come.
    [[nodiscard]] MetadataFetch* fetch() { return fetch_.get(); }
    [[nodiscard]] MetadataFetch::Peer new_supplier() { return MetadataFetch::Peer{++suppliers_}; }
    /// Gives a part to the fetch, and hands the metadata on if it is then whole.
    void take_part(MetadataFetch::Peer peer, std::int64_t part, std::int64_t size, std::string_view bytes);

    /// The info dictionary. It is empty until libtorrent has it.
    [[nodiscard]] lt::span<char const> bytes();
    /// libtorrent's extension, which serves anybody. Null without metadata, and for a private or a community torrent.
    [[nodiscard]] lt::torrent_plugin* public_server();

private:
    lt::torrent_handle handle_;
    std::shared_ptr<p2p::Doorkeeper const> doorkeeper_;
    OnMetadata on_metadata_;
    std::unique_ptr<MetadataFetch> fetch_;
    std::shared_ptr<lt::torrent_info const> info_;
    std::shared_ptr<lt::torrent_plugin> server_;
    std::uint64_t suppliers_ = 0;
};

} // namespace quid::node
