#pragma once

#include "quid/p2p/plugin/trading_thread.hpp"

#include <boost/smart_ptr/shared_array.hpp>
#include <libtorrent/torrent_handle.hpp>

namespace quid::p2p {

struct EncryptedPiece {
    boost::shared_array<char> buffer;
    ByteView ciphertext;
    Digest hash;
};

/// Reads pieces through libtorrent, which knows of renamed, moved and part files, and encrypts them on a worker.
class PieceReader {
public:
    PieceReader(TradingThread& thread, lt::torrent_handle handle) : thread_(thread), handle_(std::move(handle)) {}

    /// The torrent must have the piece: reading any other puts it in an error state.
    void read(Instant now, PieceFacts const& piece, StreamKey const& key, Then<EncryptedPiece> then);
    /// `buffer` is null if the read failed.
    void piece_read(Instant now, PieceIndex piece, boost::shared_array<char> const& buffer);
    /// Fails the reads from before `cutoff`. A full alert queue loses their answers.
    void give_up(Instant now, Instant cutoff);

private:
    struct Read {
        PieceFacts piece;
        StreamKey key;
        Then<EncryptedPiece> then;
        Instant asked;
    };

    TradingThread& thread_;
    lt::torrent_handle handle_;
    std::list<Read> reads_;
};

} // namespace quid::p2p
