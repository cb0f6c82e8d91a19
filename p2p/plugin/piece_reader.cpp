#include "quid/p2p/plugin/piece_reader.hpp"

namespace quid::p2p {

void PieceReader::read(Instant now, HashKind kind, PieceFacts const& piece, Hashing hashing, StreamKey const& key,
                       Then<EncryptedPiece> then) {
    reads_.push_back({kind, piece, hashing, key, std::move(then), now});
    if (handle_.is_valid()) {
        handle_.read_piece(lt::piece_index_t(static_cast<int>(piece.index)));
    }
}

void PieceReader::piece_read(Instant now, PieceIndex piece, boost::shared_array<char> const& buffer) {
    auto const found = std::ranges::find(reads_, piece, [](Read const& read) { return read.piece.index; });
    if (found == reads_.end()) {
        return;
    }
    auto read = std::move(*found);
    reads_.erase(found);
    if (!buffer) {
        return read.then(now, fail_for_now("a piece could not be read"));
    }
    auto const number = static_cast<int>(piece);
    // Asked after the read, which would have shown a change to the file.
    bool const must_hash = read.hashing == Hashing::always || !fresh_ || !fresh_->vouches_for(now, number);
    // Each read has a buffer of its own, so it is encrypted in place.
    auto encrypt = [buffer, must_hash, kind = read.kind, facts = read.piece,
                    key = read.key]() -> Result<EncryptedPiece> {
        MutableByteView const bytes(reinterpret_cast<std::uint8_t*>(buffer.get()), facts.length);
        if (must_hash && hash_piece(kind, facts.tree_height, bytes) != facts.hash) {
            return fail("a piece is damaged on this machine's disk");
        }
        transform_piece(key, facts, bytes, bytes);
        return EncryptedPiece{buffer, bytes, sha256(bytes)};
    };
    auto report = [read = std::move(read), fresh = must_hash ? fresh_ : nullptr, number,
                   weak = std::weak_ptr(on_damage_)](Instant then, Result<EncryptedPiece> encrypted) {
        if (fresh) {
            encrypted ? fresh->note(read.asked, number) : fresh->forget(number);
        }
        if (auto const on_damage = weak.lock();
            on_damage && !encrypted && encrypted.error().kind == ErrorKind::refused) {
            (*on_damage)(read.piece);
        }
        read.then(then, std::move(encrypted));
    };
    thread_.workers.run(Lane::bulk, std::move(encrypt), std::move(report));
}

void PieceReader::give_up(Instant now, Instant cutoff) {
    while (!reads_.empty() && reads_.front().asked < cutoff) {
        piece_read(now, reads_.front().piece.index, {});
    }
}

} // namespace quid::p2p
