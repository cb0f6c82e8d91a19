#include "quid/p2p/plugin/piece_reader.hpp"

namespace quid::p2p {

void PieceReader::read(Instant now, HashKind kind, PieceFacts const& piece, Hashing hashing, StreamKey const& key,
                       Then<EncryptedPiece> then) {
    std::weak_ptr const read = reads_.emplace_back(std::make_shared<Read>(Read{piece, std::move(then), now}));
    auto const outcome = std::make_shared<std::optional<Result<EncryptedPiece>>>();
    auto report = [this, read, outcome](Instant ended) {
        if (auto const wanted = read.lock()) {
            finish(ended, wanted, std::move(*outcome));
        }
    };
    if (!files_) {
        return thread_.post(report);
    }
    std::shared_ptr<std::uint8_t[]> const buffer(new std::uint8_t[piece.length]);
    MutableByteView const bytes(buffer.get(), piece.length);
    auto encrypt = [=, files = files_]() -> Result<EncryptedPiece> {
        auto& fresh = files->fresh_hashes();
        auto const number = static_cast<int>(piece.index);
        // Asked after the read, which would have shown a change to the file.
        if (hashing == Hashing::always || !fresh.vouches_for(running_clock(), number)) {
            if (hash_piece(kind, piece.tree_height, bytes) != piece.hash) {
                fresh.forget(number);
                return fail("a piece is damaged on this machine's disk");
            }
            fresh.note(now, number);
        }
        transform_piece(key, piece, bytes, bytes);
        return EncryptedPiece{buffer, bytes, hash_ciphertext(kind, bytes)};
    };
    files_->read(
        piece.index, bytes, [outcome, encrypt] { *outcome = attempt(encrypt); },
        [thread = thread_.shared_from_this(), report] { thread->run(report); });
}

void PieceReader::finish(Instant now, std::shared_ptr<Read> const& read,
                         std::optional<Result<EncryptedPiece>> outcome) {
    reads_.erase(std::ranges::find(reads_, read));
    if (!outcome) {
        if (files_ && handle_.is_valid()) {
            // libtorrent then meets the same error, and the user hears of it as of any other.
            handle_.read_piece(lt::piece_index_t(static_cast<int>(read->piece.index)));
        }
        return read->then(now, fail_for_now("a piece could not be read"));
    }
    if (!*outcome && outcome->error().kind == ErrorKind::refused) {
        on_damage_(read->piece);
    }
    read->then(now, std::move(*outcome));
}

void PieceReader::give_up(Instant now, Instant cutoff) {
    while (!reads_.empty() && reads_.front()->asked < cutoff) {
        auto const read = reads_.front();
        finish(now, read, fail_for_now("a piece could not be read"));
    }
}

} // namespace quid::p2p
