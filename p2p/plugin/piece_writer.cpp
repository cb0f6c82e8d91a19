#include "quid/p2p/plugin/piece_writer.hpp"

#include "quid/p2p/plugin/written.hpp"

#include <libtorrent/torrent_info.hpp>

namespace quid::p2p {
namespace {

/// What may wait at the drive for one torrent, unless that is less than two pieces.
constexpr std::int64_t write_window_bytes = 8 * mebibyte;
/// Keeps a disk busy until the next lot has come.
constexpr std::int64_t longest_backlog_bytes = 16 * mebibyte;
/// As much as may be in flight with one seller.
constexpr std::int64_t most_unflushed_bytes = 256 * mebibyte;
/// A piece that libtorrent refuses this often was damaged in the spool after we checked it.
constexpr int most_write_attempts = 8;
constexpr Duration write_patience = std::chrono::seconds(1);
/// Later than this after its check, ciphertext may have been to the disk and back, so the piece is hashed again.
constexpr Duration inspection_lifetime = std::chrono::seconds(10);

lt::piece_index_t engine_index(PieceFacts const& piece) {
    return lt::piece_index_t(static_cast<int>(piece.index));
}

} // namespace

PieceWriter::PieceWriter(TradingThread& thread, lt::torrent_handle handle, std::shared_ptr<PieceFiles> files)
    : thread_(thread), handle_(std::move(handle)), torrent_(handle_.torrent_file()), files_(std::move(files)),
      flusher_(std::make_shared<Flusher>(thread, handle_)) {}

void PieceWriter::deliver(ReceivedLot lot, std::shared_ptr<SpoolFile> spool, Inspection inspection, Then<> then) {
    auto const count = lot.manifest.pieces.size();
    auto const delivery = std::make_shared<Delivery>(
        Delivery{std::move(lot), std::move(spool), std::move(inspection), std::move(then), count});
    ByteView rest = delivery->spool->bytes();
    for (std::size_t position = 0; auto const& facts : delivery->lot.manifest.pieces) {
        waiting_.push_back({delivery, position++, facts, rest.first(facts.length)});
        rest = rest.subspan(facts.length);
    }
    pump_soon();
}

void PieceWriter::piece_passed() {
    if (!in_flight_.empty()) {
        pump_soon();
    }
}

void PieceWriter::pump_soon() {
    if (!std::exchange(pump_is_due_, true)) {
        thread_.post(TradingThread::while_alive(this, [this](Instant) {
            pump_is_due_ = false;
            pump();
        }));
    }
}

bool PieceWriter::is_behind() const {
    return std::ssize(waiting_) * torrent_->piece_length() > longest_backlog_bytes ||
           flusher_->unflushed_bytes() > most_unflushed_bytes || (!is_idle() && thread_.spools.is_full());
}

bool PieceWriter::is_written(Piece const& piece) const {
    return is_in_files(handle_, engine_index(piece.facts));
}

void PieceWriter::pump() {
    if (!handle_.is_valid()) {
        return;
    }
    for (auto piece = in_flight_.begin(); piece != in_flight_.end();) {
        piece = is_written(*piece) ? finish(piece) : std::next(piece);
    }
    auto const window = std::clamp<std::size_t>(write_window_bytes / torrent_->piece_length(), 2, 64);
    while (can_store_ && !waiting_.empty() && in_flight_.size() < window) {
        auto const piece = waiting_.begin();
        in_flight_.splice(in_flight_.end(), waiting_, piece);
        if (is_written(*piece)) {
            finish(piece);
        } else {
            add(*piece);
        }
    }
}

void PieceWriter::add(Piece& piece) {
    auto& [lot, spool, inspection, then, unwritten, is_intact] = *piece.delivery;
    piece.added = running_clock();
    PieceFiles::Checked checked{piece.facts, *lot.key, piece.ciphertext, spool};
    if (piece.attempts == 0 && !inspection.hashes.empty() && piece.added < inspection.time + inspection_lifetime) {
        checked.hashes = std::move(inspection.hashes.at(piece.position));
    }
    if (files_) {
        files_->add(handle_, std::move(checked));
    }
}

std::list<PieceWriter::Piece>::iterator PieceWriter::finish(std::list<Piece>::iterator piece) {
    flusher_->piece_written(engine_index(piece->facts));
    auto& delivery = *piece->delivery;
    delivery.spool->set_aside(piece->ciphertext);
    if (--delivery.unwritten == 0) {
        thread_.post([then = std::move(delivery.then), is_intact = delivery.is_intact](Instant now) {
            then(now, is_intact ? Result<>() : fail("a paid piece was damaged on our own disk"));
        });
    }
    return in_flight_.erase(piece);
}

void PieceWriter::tick(Instant now, bool can_store) {
    can_store_ = can_store;
    if (!can_store || is_idle()) {
        write_may_have_failed_ &= !is_idle();
        return;
    }
    if (std::exchange(write_may_have_failed_, false)) {
        // libtorrent waits for ever for blocks whose write failed, and takes no others in their place.
        return handle_.force_recheck();
    }
    pump();
    auto const queue = handle_.get_download_queue();
    for (auto piece = in_flight_.begin(); piece != in_flight_.end();) {
        auto const current = piece++;
        if (now < current->added + write_patience * (1 << current->attempts) / 2) {
            continue;
        }
        auto const queued =
            std::ranges::find(queue, engine_index(current->facts), &lt::partial_piece_info::piece_index);
        if (queued != queue.end() && queued->writing + queued->finished == queued->blocks_in_piece) {
            continue;
        }
        if (++current->attempts < most_write_attempts) {
            add(*current);
        } else {
            current->delivery->is_intact = false;
            finish(current);
        }
    }
}

void PieceWriter::abort() {
    waiting_.splice(waiting_.end(), in_flight_);
    for (auto const& piece : std::exchange(waiting_, {})) {
        if (auto then = std::exchange(piece.delivery->then, nullptr)) {
            thread_.post(
                [then = std::move(then)](Instant now) { then(now, fail_for_now("the torrent is not ready")); });
        }
    }
}

} // namespace quid::p2p
