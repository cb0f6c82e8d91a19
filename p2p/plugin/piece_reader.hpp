#pragma once

#include "quid/p2p/plugin/fresh_hashes.hpp"
#include "quid/p2p/plugin/trading_thread.hpp"

#include <boost/smart_ptr/shared_array.hpp>
#include <libtorrent/torrent_handle.hpp>

namespace quid::p2p {

struct EncryptedPiece {
    boost::shared_array<char> buffer;
    ByteView ciphertext;
    Digest hash;
};

enum class Hashing : std::uint8_t { unless_fresh, always };

/// Reads pieces through libtorrent, which knows of renamed, moved and part files, and checks and encrypts them on a
/// worker.
class PieceReader {
public:
    /// Hears of each piece that does not match its hash, before the read fails with a verdict.
    using OnDamage = std::function<void(PieceFacts const&)>;

    PieceReader(TradingThread& thread, lt::torrent_handle handle, OnDamage on_damage)
        : thread_(thread), handle_(std::move(handle)), on_damage_(std::make_shared<OnDamage>(std::move(on_damage))) {}

    /// Until it has them, every piece is hashed.
    void rely_on(std::shared_ptr<FreshHashes> hashes) { fresh_ = std::move(hashes); }

    /// The torrent must have the piece: reading any other puts it in an error state.
    void read(Instant now, HashKind kind, PieceFacts const& piece, Hashing hashing, StreamKey const& key,
              Then<EncryptedPiece> then);
    /// `buffer` is null if the read failed.
    void piece_read(Instant now, PieceIndex piece, boost::shared_array<char> const& buffer);
    /// Fails the reads from before `cutoff`. A full alert queue loses their answers.
    void give_up(Instant now, Instant cutoff);

private:
    struct Read {
        HashKind kind;
        PieceFacts piece;
        Hashing hashing;
        StreamKey key;
        Then<EncryptedPiece> then;
        Instant asked;
    };

    TradingThread& thread_;
    lt::torrent_handle handle_;
    /// Shared, so that a job which outlives the reader can tell.
    std::shared_ptr<OnDamage> on_damage_;
    std::shared_ptr<FreshHashes> fresh_;
    std::list<Read> reads_;
};

} // namespace quid::p2p
