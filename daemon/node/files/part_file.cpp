#include "quid/daemon/node/files/part_file.hpp"

#include "quid/daemon/node/files/folder.hpp"

#include <boost/endian/conversion.hpp>
#include <libtorrent/torrent_info.hpp>

namespace quid::node {
namespace {

constexpr int number_bytes = 4;
constexpr int numbers_before_slots = 2;

std::int32_t number_in(std::string const& header, std::int64_t place) {
    return boost::endian::load_big_s32(as_bytes(header).data() + place * number_bytes);
}

void set_number(std::string& header, std::int64_t place, std::int32_t number) {
    boost::endian::store_big_s32(reinterpret_cast<unsigned char*>(header.data()) + place * number_bytes, number);
}

} // namespace

PartIndex::PartIndex(lt::torrent_info const& info) : pieces_(info.num_pieces()), piece_size_(info.piece_length()) {}

std::optional<PartIndex> PartIndex::read(lt::torrent_info const& info, Descriptor const& file,
                                         std::string const& name) {
    PartIndex index(info);
    std::string header(index.header_size(), '\0');
    auto const size = read_at(file, 0, header, name);
    // libtorrent writes the header last, and we write it first. A crash in between leaves none.
    if (header.find_first_not_of('\0') == std::string::npos) {
        return index;
    }
    if (number_in(header, 0) != index.pieces_ || number_in(header, 1) != index.piece_size_) {
        return std::nullopt;
    }
    for (int piece = 0; piece < index.pieces_ && size == header.size(); ++piece) {
        if (auto const slot = number_in(header, numbers_before_slots + piece); slot >= 0 && slot < index.pieces_) {
            index.slots_[piece] = slot;
            index.next_slot_ = std::max(index.next_slot_, slot + 1);
        }
    }
    return index;
}

std::int64_t PartIndex::header_size() const {
    return (std::int64_t{numbers_before_slots + pieces_} * number_bytes + 1023) / 1024 * 1024;
}

std::optional<std::int64_t> PartIndex::offset_of(int piece) const {
    auto const found = slots_.find(piece);
    if (found == slots_.end()) {
        return std::nullopt;
    }
    return header_size() + std::int64_t{found->second} * piece_size_;
}

std::vector<int> PartIndex::pieces_within(int first, int last) const {
    std::vector<int> pieces;
    for (auto slot = slots_.lower_bound(first); slot != slots_.end() && slot->first <= last; ++slot) {
        pieces.push_back(slot->first);
    }
    return pieces;
}

PartIndex::Entry PartIndex::entry_for(int piece) const {
    if (!slots_.empty()) {
        Entry entry{std::int64_t{numbers_before_slots + piece} * number_bytes, std::string(number_bytes, '\0')};
        set_number(entry.bytes, 0, next_slot_);
        return entry;
    }
    Entry header{0, std::string(header_size(), '\xff')};
    set_number(header.bytes, 0, pieces_);
    set_number(header.bytes, 1, piece_size_);
    set_number(header.bytes, numbers_before_slots + piece, next_slot_);
    return header;
}

} // namespace quid::node
