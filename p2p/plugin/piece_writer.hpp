#pragma once

#include "quid/p2p/plugin/flusher.hpp"
#include "quid/p2p/plugin/piece_files.hpp"

namespace quid::p2p {

/// What the check of a lot has found of its pieces.
struct Inspection {
    Instant time;
    std::vector<PlainHashes> hashes;
};

/// Has checked lots written, a few pieces at a time, since the torrent's reads wait behind them.
class PieceWriter : public std::enable_shared_from_this<PieceWriter> {
public:
    PieceWriter(TradingThread& thread, lt::torrent_handle handle, std::shared_ptr<PieceFiles> files);

    /// libtorrent 2.0.11 can call a torrent checked before it has been given its files. Pieces wait for them.
    void use(std::shared_ptr<PieceFiles> files) { files_ = std::move(files); }
    void deliver(ReceivedLot lot, std::shared_ptr<SpoolFile> spool, Inspection inspection, Then<> then);
    void piece_passed();
    void disk_failed() { write_may_have_failed_ |= !in_flight_.empty(); }
    /// Adds pieces again that libtorrent did not take, as when it was checking a free peer's bad copy of one.
    void tick(Instant now, bool can_store);
    [[nodiscard]] bool is_idle() const { return waiting_.empty() && in_flight_.empty(); }
    [[nodiscard]] bool is_behind() const;
    /// Fails every delivery for now.
    void abort();

private:
    struct Delivery {
        ReceivedLot lot;
        std::shared_ptr<SpoolFile> spool;
        Inspection inspection;
        Then<> then;
        std::size_t unwritten = 0;
        bool is_intact = true;
    };
    struct Piece {
        std::shared_ptr<Delivery> delivery;
        std::size_t position = 0;
        PieceFacts facts;
        ByteView ciphertext;
        int attempts = 0;
        Instant added;
    };

    void pump();
    void pump_soon();
    void add(Piece& piece);
    std::list<Piece>::iterator finish(std::list<Piece>::iterator piece);
    [[nodiscard]] bool is_written(Piece const& piece) const;

    TradingThread& thread_;
    lt::torrent_handle handle_;
    std::shared_ptr<lt::torrent_info const> torrent_;
    std::shared_ptr<PieceFiles> files_;
    std::shared_ptr<Flusher> flusher_;
    std::list<Piece> waiting_;
    std::list<Piece> in_flight_;
    bool pump_is_due_ = false;
    bool can_store_ = true;
    bool write_may_have_failed_ = false;
};

} // namespace quid::p2p
