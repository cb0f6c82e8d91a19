#include "quid/daemon/node/files/piece_jobs.hpp"

#include "quid/base/hash_lanes.hpp"

#include <libtorrent/disk_interface.hpp>
#include <libtorrent/hasher.hpp>
#include <libtorrent/torrent_info.hpp>

namespace quid::node {
namespace {

/// It fills the lanes, and stays in the processor's cache.
constexpr int piece_step = hash_lanes * lt::default_block_size;

std::span<char> step_buffer(int size) {
    thread_local std::vector<char> buffer(piece_step);
    return std::span(buffer).first(size);
}

void copy_hashes(std::vector<Digest> const& hashes, std::span<lt::sha256_hash> place) {
    for (std::size_t block = 0; block < hashes.size(); ++block) {
        std::ranges::copy(hashes[block].bytes, place[block].begin());
    }
}

} // namespace

std::optional<AccessError> hash_from_files(FileAccess& files, WantedHashes& wanted) {
    auto const& sizes = files.layout().info->orig_files();
    lt::piece_index_t const piece(wanted.piece);
    int const unpadded = wanted.blocks.empty() ? 0 : sizes.piece_size2(piece);
    int const size = wanted.whole ? sizes.piece_size(piece) : unpadded;
    lt::hasher hasher;
    for (int start = 0; start < size; start += piece_step) {
        auto const buffer = step_buffer(std::min(piece_step, size - start));
        if (auto const error = files.read(wanted.piece, start, buffer)) {
            return error;
        }
        if (wanted.whole) {
            hasher.update(buffer.data(), static_cast<int>(buffer.size()));
        }
        if (start < unpadded) {
            auto const data = as_bytes({buffer.data(), std::min<std::size_t>(buffer.size(), unpadded - start)});
            copy_hashes(sha256_of_blocks(data, lt::default_block_size),
                        wanted.blocks.subspan(start / lt::default_block_size));
        }
    }
    if (wanted.whole) {
        wanted.whole = hasher.final();
    }
    return std::nullopt;
}

bool take_known_hashes(Layout const& layout, p2p::PieceFiles::Checked const& piece, WantedHashes& wanted) {
    // A hybrid's v1 hash covers the padding, which is not traded.
    bool const is_padded =
        std::cmp_not_equal(layout.info->piece_size(lt::piece_index_t(wanted.piece)), piece.facts.length);
    if (!piece.hashes || piece.hashes->blocks.size() != wanted.blocks.size() || (wanted.whole && is_padded)) {
        return false;
    }
    if (wanted.whole) {
        std::ranges::copy(piece.hashes->sha1, wanted.whole->begin());
    }
    copy_hashes(piece.hashes->blocks, wanted.blocks);
    return true;
}

std::optional<AccessError> decrypt_into_files(FileAccess& files, p2p::PieceFiles::Checked const& piece) {
    StreamCipher cipher(piece.key, position(piece.facts.index));
    auto const size = static_cast<int>(piece.facts.length);
    for (int start = 0; start < size; start += piece_step) {
        auto const buffer = step_buffer(std::min(piece_step, size - start));
        cipher.apply(piece.ciphertext.subspan(start, buffer.size()),
                     {reinterpret_cast<std::uint8_t*>(buffer.data()), buffer.size()});
        if (auto const error = files.write(static_cast<int>(piece.facts.index), start, buffer)) {
            return error;
        }
    }
    return std::nullopt;
}

} // namespace quid::node
