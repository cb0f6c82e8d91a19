#pragma once

#include "quid/p2p/plugin/flusher.hpp"

namespace quid::p2p {

/// Decrypts checked lots and hands their pieces to libtorrent, a few at a time, since `add_piece` has no back-pressure.
class PieceWriter : public std::enable_shared_from_this<PieceWriter> {
public:
    PieceWriter(TradingThread& thread, lt::torrent_handle handle);

    void deliver(ReceivedLot lot, std::shared_ptr<SpoolFile> spool, Then<> then);
    void piece_passed();
    void disk_failed() { write_may_have_failed_ |= !in_flight_.empty(); }
    /// Adds pieces again that libtorrent threw away, as it does when a free peer had sent a bad block of one.
    void tick(Instant now, bool can_store);
    [[nodiscard]] bool is_idle() const { return waiting_.empty() && in_flight_.empty(); }
    [[nodiscard]] bool is_behind() const;
    /// Fails every delivery for now.
    void abort();

private:
    struct Delivery {
        ReceivedLot lot;
        std::shared_ptr<SpoolFile> spool;
        Then<> then;
        std::size_t unwritten = 0;
        bool is_intact = true;
    };
    struct Piece {
        std::shared_ptr<Delivery> delivery;
        PieceFacts facts;
        ByteView ciphertext;
        int attempts = 0;
        /// Nothing while it is being decrypted.
        std::optional<Instant> added;
    };

    void pump();
    void pump_soon(Duration delay);
    void decrypt_and_add(std::list<Piece>::iterator piece);
    std::list<Piece>::iterator finish(std::list<Piece>::iterator piece);
    [[nodiscard]] bool is_written(Piece const& piece) const;

    TradingThread& thread_;
    lt::torrent_handle handle_;
    std::shared_ptr<lt::torrent_info const> torrent_;
    std::shared_ptr<Flusher> flusher_;
    std::list<Piece> waiting_;
    std::list<Piece> in_flight_;
    bool pump_is_due_ = false;
    bool can_store_ = true;
    bool write_may_have_failed_ = false;
};

} // namespace quid::p2p
