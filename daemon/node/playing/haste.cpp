#include "quid/daemon/node/playing/haste.hpp"

#include "quid/daemon/node/torrents/file_priorities.hpp"
#include "quid/p2p/plugin/trading.hpp"

#include <libtorrent/torrent_info.hpp>

namespace quid::node {
namespace {

/// libtorrent fetches pieces of one priority in any order, so only a few may have the highest.
constexpr std::int64_t bytes_with_deadlines = 2 * mebibyte;
constexpr std::int64_t bytes_raised = 16 * mebibyte;
constexpr lt::download_priority_t raised_priority{6};
constexpr int milliseconds_between_deadlines = 100;

lt::download_priority_t usual_priority(Torrent const& torrent, std::span<lt::download_priority_t const> of_files,
                                       lt::piece_index_t piece) {
    auto highest = lt::dont_download;
    for (auto const& slice : torrent.info->map_block(piece, 0, torrent.info->piece_size(piece))) {
        highest = slice.size > 0 ? std::max(highest, of_files[static_cast<int>(slice.file_index)]) : highest;
    }
    return highest;
}

} // namespace

void Haste::apply(Torrent const& torrent, p2p::Trading& trading, p2p::Urgency const& urgency) {
    auto const& handle = torrent.handle.value();
    if (handle != handle_) {
        *this = {};
        handle_ = handle;
    }
    if (urgency == applied_) {
        return;
    }
    applied_ = urgency;
    trading.urge(torrent.record.key, urgency);

    auto const piece_bytes = torrent.info->piece_length();
    auto const with_deadlines = std::max<std::int64_t>(bytes_with_deadlines / piece_bytes, 2);
    auto const count =
        std::min<std::int64_t>(std::max<std::int64_t>(bytes_raised / piece_bytes, 4), std::ssize(urgency.pieces));
    std::map<int, bool> raised;
    for (int rank = 0; rank < count; ++rank) {
        raised[static_cast<int>(urgency.pieces[rank])] = rank < with_deadlines;
    }
    auto const before = std::exchange(raised_, raised);
    auto const is_in = [](std::map<int, bool> const& pieces, std::pair<int const, bool> const& entry) {
        return pieces.contains(entry.first) && pieces.at(entry.first) == entry.second;
    };

    // First the old ones go, since libtorrent cancels its other requests only for a first deadline.
    auto const of_files = file_priorities(torrent);
    for (auto const& entry : before) {
        if (lt::piece_index_t const piece(entry.first); !is_in(raised, entry)) {
            handle.reset_piece_deadline(piece);
            handle.piece_priority(piece, usual_priority(torrent, of_files, piece));
        }
    }
    for (int rank = 0; rank < count; ++rank) {
        auto const& entry = *raised.find(static_cast<int>(urgency.pieces[rank]));
        if (lt::piece_index_t const piece(entry.first); entry.second) {
            handle.set_piece_deadline(piece, rank * milliseconds_between_deadlines);
        } else if (!is_in(before, entry)) {
            handle.piece_priority(piece, std::max(raised_priority, usual_priority(torrent, of_files, piece)));
        }
    }
}

} // namespace quid::node
