#include "quid/daemon/node/playing/outlook.hpp"

#include "quid/cashlib/exchange/price.hpp"

namespace quid::node {
namespace {

/// A player is taken to wait for the missing pieces that are this near.
constexpr std::int64_t due_within_bytes = mebibyte / 2;
/// More than is ever on order, so that nothing else is fetched meanwhile.
constexpr std::int64_t look_ahead_bytes = 128 * mebibyte;
constexpr std::int64_t most_pieces_ahead = 1024;
/// MP4, Matroska and AVI files often end with an index, which a player reads first. It is about this part of a film.
constexpr std::int64_t file_bytes_per_index_byte = 1000;

/// Up to `most` of those that reach into the bytes from `begin` to `end`.
PieceList missing_within(p2p::PieceSet const& missing, std::int64_t piece_bytes, std::int64_t begin, std::int64_t end,
                         std::int64_t most = most_pieces_ahead) {
    PieceList pieces;
    if (begin >= end) {
        return pieces;
    }
    auto const first = static_cast<std::size_t>(begin / piece_bytes);
    auto const last = static_cast<std::size_t>((end - 1) / piece_bytes);
    for (auto piece = missing[first] ? first : missing.find_next(first); piece <= last && std::ssize(pieces) < most;
         piece = missing.find_next(piece)) {
        pieces.push_back(static_cast<PieceIndex>(piece));
    }
    return pieces;
}

} // namespace

p2p::Urgency urgency_of(std::span<ReadingPlace const> places, p2p::PieceSet const& missing, std::int64_t piece_bytes) {
    auto const most_ahead = std::clamp<std::int64_t>(look_ahead_bytes / piece_bytes, 4, most_pieces_ahead);
    std::vector<PieceList> due;
    std::vector<PieceList> indices;
    std::vector<PieceList> ahead;
    std::optional<std::int64_t> least_lead;
    for (auto const& place : places) {
        auto const end = place.file_end;
        auto const index_bytes = std::max<std::int64_t>((end - place.file_begin) / file_bytes_per_index_byte, 1);
        due.push_back(
            missing_within(missing, piece_bytes, place.position, std::min(place.position + due_within_bytes, end)));
        indices.push_back(missing_within(missing, piece_bytes, std::max(end - index_bytes, place.file_begin), end));
        ahead.push_back(missing_within(missing, piece_bytes, place.position, end, most_ahead));
        if (!ahead.back().empty()) {
            auto const gap = static_cast<std::int64_t>(position(ahead.back().front())) * piece_bytes;
            least_lead = std::min(std::max<std::int64_t>(gap - place.begin, 0), least_lead.value_or(gap));
        }
    }

    p2p::Urgency urgency{.lead_bytes = least_lead.value_or(0)};
    auto unlisted = missing;
    auto const add_in_turn = [&](std::vector<PieceList> const& lists) {
        for (std::size_t turn = 0; std::ranges::any_of(lists, [&](auto const& list) { return turn < list.size(); });
             ++turn) {
            for (auto const& list : lists) {
                if (turn < list.size() && unlisted.test_set(position(list[turn]), false)) {
                    urgency.pieces.push_back(list[turn]);
                }
            }
        }
    };
    add_in_turn(due);
    urgency.due = urgency.pieces.size();
    add_in_turn(indices);
    add_in_turn(ahead);
    return urgency;
}

} // namespace quid::node
