#pragma once

#include "quid/p2p/policy/urgency.hpp"

#include <boost/dynamic_bitset.hpp>

namespace quid::p2p {

/// One bit for each piece of a torrent.
using PieceSet = boost::dynamic_bitset<std::uint64_t>;

struct LotLimits {
    /// A lot stops growing here, but may be one larger piece.
    std::int64_t target_bytes = max_lot_bytes;
    /// Never exceeded, because it is what money or a cap allows.
    std::int64_t ceiling_bytes = max_piece_bytes;
    std::size_t pieces = max_lot_pieces;
};

/// Which pieces of a torrent we have and need, and in what order to fetch them.
class Picker {
public:
    /// Of equally rare pieces, those from `start` on come first. Members with different starts fetch different pieces,
    /// which they can then barter, and each still writes its files in runs.
    Picker(std::vector<std::uint32_t> lengths, std::uint64_t start);

    [[nodiscard]] std::size_t piece_count() const { return lengths_.size(); }
    [[nodiscard]] std::int64_t length(PieceIndex piece) const { return lengths_[position(piece)]; }
    [[nodiscard]] std::int64_t longest_piece() const { return longest_piece_; }
    [[nodiscard]] PieceSet const& have() const { return have_; }
    /// Wanted and missing.
    [[nodiscard]] PieceSet const& needed() const { return needed_; }
    [[nodiscard]] bool is_wanted(PieceIndex piece) const { return priorities_[position(piece)] > 0; }
    [[nodiscard]] std::int64_t wanted_bytes() const { return wanted_bytes_; }
    [[nodiscard]] std::size_t wanted_pieces() const { return wanted_pieces_; }

    /// One for each piece: 0 for unwanted, higher for sooner.
    void set_priorities(std::vector<std::uint8_t> priorities);
    void set_sequential(bool sequential) { sequential_ = sequential; }
    /// Its pieces must be the torrent's. They come first if they are wanted, and no other becomes wanted.
    void set_urgency(Urgency urgency);
    [[nodiscard]] Urgency const& urgency() const { return urgency_; }
    /// The needed pieces for which a player waits.
    [[nodiscard]] PieceSet due() const;
    /// The first urgent pieces, as many as may be under way with one seller.
    [[nodiscard]] PieceSet soonest() const;
    /// How often a player has waited for a piece that was not among the soonest.
    [[nodiscard]] std::uint64_t jumps() const { return jumps_; }
    /// A lot is of no use until all of it has come, so a player with little in hand needs small ones.
    [[nodiscard]] std::int64_t longest_lot_for_players() const;
    void mark_had(PieceIndex piece);
    /// A peer gained or lost a piece.
    void count_copies(PieceIndex piece, int change);
    void count_copies(PieceSet const& pieces, int change);
    [[nodiscard]] std::size_t copies(PieceIndex piece) const { return copies_[position(piece)]; }

    /// The best of `candidates` that fit: the urgent ones, then by priority, then rarest first or in sequence.
    [[nodiscard]] PieceList pick(PieceSet const& candidates, LotLimits const& limits) const;

private:
    [[nodiscard]] PieceList pick_unhurried(PieceSet const& candidates, LotLimits const& limits) const;

    std::vector<std::uint32_t> lengths_;
    std::vector<std::uint8_t> priorities_;
    std::vector<std::uint16_t> copies_;
    PieceSet have_;
    PieceSet needed_;
    std::size_t start_;
    std::int64_t longest_piece_;
    std::int64_t wanted_bytes_ = 0;
    std::size_t wanted_pieces_ = 0;
    bool sequential_ = false;
    Urgency urgency_;
    std::uint64_t jumps_ = 0;
};

template <class Visit>
void for_each_piece(PieceSet const& pieces, Visit visit) {
    for (auto index = pieces.find_first(); index != PieceSet::npos; index = pieces.find_next(index)) {
        visit(static_cast<PieceIndex>(index));
    }
}

} // namespace quid::p2p
