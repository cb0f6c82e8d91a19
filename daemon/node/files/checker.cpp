#include "quid/daemon/node/files/checker.hpp"

#include <libtorrent/disk_interface.hpp>
#include <libtorrent/torrent_info.hpp>

#include <cstring>

namespace quid::node {
namespace {

/// A file that starts with this many wrong pieces is something else, and reading the rest of it would only take time.
constexpr int most_wrong_pieces = 64;

bool is_zeros(std::string_view bytes) {
    return bytes.empty() || (bytes.front() == 0 && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

/// What was never written reads as zeros. Such a run is a block long, or goes on past an end of these bytes. Shorter
/// runs within them are common in whole files, as in the padding of their tags.
bool has_gap(std::string_view bytes, std::size_t offset_in_piece) {
    constexpr std::size_t sector = 512;
    static constexpr std::array<char, lt::default_block_size> block{};
    auto const in_first_block = block.size() - offset_in_piece % block.size();
    auto const in_last_block = (offset_in_piece + bytes.size() - 1) % block.size() + 1;
    return is_zeros(bytes.substr(0, std::min(sector, in_first_block))) ||
           is_zeros(bytes.substr(bytes.size() - std::min({sector, in_last_block, bytes.size()}))) ||
           memmem(bytes.data(), bytes.size(), block.data(), block.size()) != nullptr;
}

} // namespace

std::size_t Checker::read(std::string const& path, std::int64_t offset, std::span<char> buffer) {
    if (path != open_path_) {
        open_file_ = folder_.open_to_read(path);
        open_path_ = path;
    }
    return read_at(open_file_, offset, buffer, folder_.path() / path);
}

bool Checker::is_hopeless(int file) const {
    auto const wrong = wrong_pieces_.find(file);
    auto const* const evidence = sources_(file).evidence;
    return wrong != wrong_pieces_.end() && wrong->second >= most_wrong_pieces && !evidence->has_right_data &&
           !evidence->had_data;
}

bool Checker::check(int piece, bool was_had) {
    lt::piece_index_t const index(piece);
    auto const slices = layout_.info->files().map_block(index, 0, layout_.info->piece_size(index));
    if (slices.size() == 1 && is_hopeless(static_cast<int>(slices.front().file_index))) {
        return false;
    }
    buffer_.resize(layout_.info->piece_size(index));
    std::vector<Part> parts;
    int last_file = 0;
    std::int64_t offset = 0;
    for (auto const& slice : slices) {
        auto const file = static_cast<int>(slice.file_index);
        auto const room = std::span(buffer_).subspan(offset, slice.size);
        if (layout_.is_padding(file)) {
            std::ranges::fill(room, 0);
        } else {
            auto const [path, evidence] = sources_(file);
            auto const slot = parts_.offset_of(piece);
            auto const size = path != nullptr ? read(*path, slice.offset, room)
                              : slot          ? read(layout_.path_of(layout_.part_file()), *slot + offset, room)
                                              : 0;
            parts.push_back({evidence, offset, {room.data(), size}, size < room.size()});
            last_file = file;
        }
        offset += slice.size;
    }

    auto const is_right =
        std::ranges::any_of(parts, &Part::is_cut_short) ? std::nullopt : hashes_.is_right(piece, buffer_);
    for (auto const& [evidence, offset_in_piece, bytes, is_cut_short] : parts) {
        if (evidence == nullptr) {
            continue;
        }
        bool const is_blank = is_zeros(bytes);
        evidence->is_all_zeros &= is_blank;
        if (is_right == true) {
            evidence->has_right_data |= !is_blank;
            continue;
        }
        evidence->has_unproven_data |= !is_blank;
        evidence->has_spoiled_data |= !is_blank && was_had && is_right == false;
        if (is_cut_short || has_gap(bytes, offset_in_piece)) {
            (is_cut_short || is_right == false ? evidence->has_gaps : evidence->may_have_gaps) = true;
        } else if (is_right == false && parts.size() == 1) {
            evidence->has_wrong_data = true;
            ++wrong_pieces_[last_file];
        }
    }
    return is_right == true;
}

} // namespace quid::node
