#include "quid/daemon/node/metadata/held_metadata.hpp"

#include "quid/daemon/node/source.hpp"
#include "quid/p2p/plugin/doorkeeper.hpp"

#include <libtorrent/extensions/ut_metadata.hpp>
#include <libtorrent/hasher.hpp>
#include <libtorrent/torrent_info.hpp>

namespace quid::node {
namespace {

/// In the place of a v1 hash, a link may have the start of the v2 hash.
bool has_hashes(lt::info_hash_t const& hashes, std::string_view metadata) {
    auto const v2 = lt::hasher256(metadata).final();
    return (!hashes.has_v2() || hashes.v2 == v2) &&
           (!hashes.has_v1() || hashes.v1 == lt::sha1_hash(v2.data()) || hashes.v1 == lt::hasher(metadata).final());
}

} // namespace

HeldMetadata::HeldMetadata(lt::torrent_handle const& handle, std::shared_ptr<p2p::Doorkeeper const> doorkeeper,
                           OnMetadata on_metadata)
    : handle_(handle), doorkeeper_(std::move(doorkeeper)), on_metadata_(std::move(on_metadata)) {
    if (!handle.torrent_file()) {
        fetch_ = std::make_unique<MetadataFetch>(max_metainfo_size, std::bind_front(has_hashes, handle.info_hashes()));
    }
}

void HeldMetadata::tick() {
    if (fetch_) {
        fetch_->tick(MetadataFetch::Clock::now());
    }
}

void HeldMetadata::take_part(MetadataFetch::Peer peer, std::int64_t part, std::int64_t size, std::string_view bytes) {
    if (auto whole = fetch_ ? fetch_->take_part(MetadataFetch::Clock::now(), peer, part, size, bytes) : std::nullopt) {
        fetch_.reset();
        on_metadata_(handle_, std::move(*whole));
    }
}

lt::span<char const> HeldMetadata::bytes() {
    if (!info_ && !fetch_ && handle_.is_valid()) {
        info_ = handle_.torrent_file();
        server_ = info_ ? lt::create_ut_metadata_plugin(handle_, {}) : nullptr;
    }
    return info_ ? info_->info_section() : lt::span<char const>();
}

lt::torrent_plugin* HeldMetadata::public_server() {
    return bytes().empty() || doorkeeper_->keeps_outsiders_out() ? nullptr : server_.get();
}

} // namespace quid::node
