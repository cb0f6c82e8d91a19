#pragma once

#include "quid/p2p/plugin/piece_files.hpp"
#include "quid/p2p/plugin/trading_thread.hpp"

#include <boost/smart_ptr/shared_array.hpp>
#include <libtorrent/torrent_handle.hpp>

namespace quid::p2p {

struct EncryptedPiece {
    std::shared_ptr<std::uint8_t[]> buffer;
    MutableByteView ciphertext;
    Digest hash;
};

enum class Hashing : std::uint8_t { unless_fresh, always };

/// Reads, checks and encrypts pieces, all on the thread of their drive.
class PieceReader {
public:
    /// Hears of each piece that does not match its hash, before the read fails with a verdict.
    using OnDamage = std::function<void(PieceFacts const&)>;

    PieceReader(TradingThread& thread, lt::torrent_handle handle, OnDamage on_damage)
        : thread_(thread), handle_(std::move(handle)), on_damage_(std::move(on_damage)) {}

    /// Until it has them, every read fails.
    void use(std::shared_ptr<PieceFiles> files) { files_ = std::move(files); }
    [[nodiscard]] std::shared_ptr<PieceFiles> const& files() const { return files_; }

    /// The torrent must have the piece: reading any other puts it in an error state.
    void read(Instant now, HashKind kind, PieceFacts const& piece, Hashing hashing, StreamKey const& key,
              Then<EncryptedPiece> then);
    /// Fails the reads from before `cutoff`, as on a drive that hangs.
    void give_up(Instant now, Instant cutoff);

private:
    struct Read {
        PieceFacts piece;
        Then<EncryptedPiece> then;
        Instant asked;
    };

    void finish(Instant now, std::shared_ptr<Read> const& read, std::optional<Result<EncryptedPiece>> outcome);

    TradingThread& thread_;
    lt::torrent_handle handle_;
    OnDamage on_damage_;
    std::shared_ptr<PieceFiles> files_;
    /// Only this list owns them, so that a job which outlives its read or the reader can tell.
    std::list<std::shared_ptr<Read>> reads_;
};

} // namespace quid::p2p
