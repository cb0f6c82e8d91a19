#include "quid/daemon/node/files/checker.hpp"

#include <libtorrent/torrent_info.hpp>

#include <cstring>

namespace quid::node {
namespace {

/// A file that starts with this many wrong pieces is something else, and reading the rest of it would only take time.
constexpr int most_wrong_pieces = 64;

bool is_zeros(std::string_view bytes) {
    return bytes.empty() || (bytes.front() == 0 && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

/// What was never written reads as zeros, for at least a sector.
bool has_gap(std::string_view bytes) {
    static constexpr std::array<char, 512> sector{};
    return is_zeros(bytes) || memmem(bytes.data(), bytes.size(), sector.data(), sector.size()) != nullptr;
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

bool Checker::check(int piece) {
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
            parts.push_back({evidence, {room.data(), size}, size < room.size()});
            last_file = file;
        }
        offset += slice.size;
    }

    auto const is_right =
        std::ranges::any_of(parts, &Part::is_cut_short) ? std::nullopt : hashes_.is_right(piece, buffer_);
    for (auto const& [evidence, bytes, is_cut_short] : parts) {
        if (evidence == nullptr) {
            continue;
        }
        bool const is_blank = is_zeros(bytes);
        evidence->is_all_zeros &= is_blank;
        if (is_right == true) {
            evidence->has_right_data |= !is_blank;
        } else if (is_cut_short || has_gap(bytes)) {
            evidence->has_gaps = true;
        } else if (is_right == false && parts.size() == 1) {
            evidence->has_wrong_data = true;
            ++wrong_pieces_[last_file];
        }
    }
    return is_right == true;
}

} // namespace quid::node
