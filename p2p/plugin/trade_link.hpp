#pragma once

#include "quid/p2p/plugin/piece_reader.hpp"
#include "quid/p2p/plugin/rate_meter.hpp"
#include "quid/p2p/plugin/wire.hpp"
#include "quid/p2p/policy/progress_watch.hpp"
#include "quid/p2p/trader/channel.hpp"

namespace quid::p2p {

/// A session's sealed messages and encrypted lots, on one connection.
class TradeLink final : public PeerLink, public std::enable_shared_from_this<TradeLink> {
public:
    /// `on_drop` must disconnect the peer. `wire` and `reader` must outlive the link.
    TradeLink(TradingThread& thread, Wire& wire, PieceReader& reader, Channel channel,
              std::function<void(std::string const&)> on_drop)
        : thread_(thread), wire_(wire), reader_(reader), channel_(std::move(channel)), on_drop_(std::move(on_drop)) {}

    void send(Message const& message) override;
    void send_lot(LotId id, LotContents const& contents, StreamKey const& key, Then<Manifest> then) override;
    void receive_lot(LotId id, LotContents const& contents, SpoolId spool, Then<Manifest> then) override;
    void stop_sending(LotId id) override;
    void stop_receiving(LotId id) override { incoming_.erase(id); }
    [[nodiscard]] LotTraffic traffic() const override { return traffic_; }
    void drop(std::string const& reason) override;

    [[nodiscard]] Result<Message> open(SealedMessage const& message) { return channel_.open(message); }
    [[nodiscard]] Result<> take(Instant now, Chunk const& chunk);
    /// Drops a peer whose lots have stopped moving, or only trickle. Chunks of lots that nobody wants do not count.
    void tick(Instant now);

    [[nodiscard]] bool is_dropped() const { return is_dropped_; }
    [[nodiscard]] bool is_sending() const { return !outgoing_.empty(); }
    [[nodiscard]] bool is_receiving() const { return !incoming_.empty(); }
    [[nodiscard]] RateMeter const& upload() const { return upload_; }
    [[nodiscard]] RateMeter const& download() const { return download_; }

private:
    struct Transfer {
        Manifest manifest;
        Then<Manifest> then;
    };
    struct Outgoing : Transfer {
        LotId id;
        StreamKey key;
        /// The pieces before `next_to_read` that are not sent yet. One that is still being read has no buffer.
        std::deque<EncryptedPiece> pieces;
        std::size_t next_to_read = 0;
    };
    struct Incoming : Transfer {
        std::shared_ptr<SpoolFile> spool;
        std::size_t total_bytes = 0;
        std::size_t received_bytes = 0;
        std::size_t hashed = 0;
        std::size_t next_to_hash = 0;
        std::size_t next_to_hash_offset = 0;
    };

    void pump(Instant now);
    void read_ahead(Instant now);
    void piece_encrypted(Instant now, Outgoing& lot, std::size_t position, Result<EncryptedPiece> piece);
    void write_chunks(Instant now);
    /// Owns a chunk's piece for libtorrent, and tells when the chunk has left.
    [[nodiscard]] std::shared_ptr<void const> lend(Instant now, EncryptedPiece const& piece, std::size_t bytes);
    void chunk_left(Instant now, Instant queued, std::size_t bytes);
    void hash_received(LotId id, std::shared_ptr<Incoming> const& lot);
    void complete(Instant now, Transfer& lot, Result<Manifest> result) const;

    TradingThread& thread_;
    Wire& wire_;
    PieceReader& reader_;
    Channel channel_;
    std::function<void(std::string const&)> on_drop_;
    std::deque<std::shared_ptr<Outgoing>> outgoing_;
    std::map<LotId, std::shared_ptr<Incoming>> incoming_;
    /// How much ciphertext may wait in libtorrent's buffer, ahead of the next control message. It follows the speed.
    std::size_t send_window_ = 64 << 10;
    std::size_t queued_bytes_ = 0;
    ProgressWatch sending_;
    ProgressWatch receiving_;
    LotTraffic traffic_;
    RateMeter upload_;
    RateMeter download_;
    bool is_dropped_ = false;
};

} // namespace quid::p2p
