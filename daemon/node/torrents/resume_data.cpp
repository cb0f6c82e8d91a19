#include "quid/daemon/node/torrents/resume_data.hpp"

#include "quid/p2p/plugin/piece_layers.hpp"

#include <libtorrent/read_resume_data.hpp>
#include <libtorrent/torrent_info.hpp>
#include <libtorrent/write_resume_data.hpp>

namespace quid::node {
namespace {

lt::add_torrent_params progress_only(lt::add_torrent_params all) {
    lt::add_torrent_params progress;
    progress.info_hashes = all.info_hashes;
    progress.have_pieces = std::move(all.have_pieces);
    progress.unfinished_pieces = std::move(all.unfinished_pieces);
    progress.merkle_trees = std::move(all.merkle_trees);
    progress.merkle_tree_mask = std::move(all.merkle_tree_mask);
    progress.verified_leaf_hashes = std::move(all.verified_leaf_hashes);
    progress.peers = std::move(all.peers);
    progress.banned_peers = std::move(all.banned_peers);
    return progress;
}

} // namespace

std::vector<char> write_progress(lt::add_torrent_params all, lt::torrent_handle const& handle) {
    auto progress = progress_only(std::move(all));
    if (!progress.merkle_trees.empty()) {
        p2p::prune_to_piece_layers(handle.torrent_file()->orig_files(), progress);
    }
    return lt::write_resume_data_buf(progress);
}

lt::add_torrent_params read_progress(Bytes const& resume_data) {
    lt::error_code absent_or_damaged;
    auto params = lt::read_resume_data(as_text(resume_data), absent_or_damaged, {.max_decode_tokens = 50'000'000});
    return absent_or_damaged ? lt::add_torrent_params() : progress_only(std::move(params));
}

} // namespace quid::node
