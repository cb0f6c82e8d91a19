// A piece may reach into a file that is not wanted. Those bytes are kept in the torrent's part file.
//
// The format is libtorrent's. All numbers are big-endian and of 32 bits: the count of pieces, their size, and then each
// piece's slot or -1. From the next multiple of 1,024 bytes follow the slots, each the size of a piece.
#pragma once

#include "quid/base/files.hpp"

#include <libtorrent/fwd.hpp>

#include <map>
#include <optional>

namespace quid::node {

class PartIndex {
public:
    /// With no piece.
    explicit PartIndex(lt::torrent_info const& info);
    /// Nothing if the file is not a part file of this torrent.
    [[nodiscard]] static std::optional<PartIndex> read(lt::torrent_info const& info, Descriptor const& file,
                                                       std::string const& name);

    /// Where the piece starts in the part file, if it is there.
    [[nodiscard]] std::optional<std::int64_t> offset_of(int piece) const;
    /// Those from `first` to `last` that are there.
    [[nodiscard]] std::vector<int> pieces_within(int first, int last) const;

    /// These bytes must be written to the part file before the piece is added.
    struct Entry {
        std::int64_t offset = 0;
        std::string bytes;
    };
    [[nodiscard]] Entry entry_for(int piece) const;
    void add(int piece) { slots_[piece] = next_slot_++; }

private:
    [[nodiscard]] std::int64_t header_size() const;

    int pieces_;
    int piece_size_;
    std::map<int, int> slots_;
    int next_slot_ = 0;
};

} // namespace quid::node
