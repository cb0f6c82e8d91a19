#include "quid/p2p/plugin/piece_reader.hpp"

namespace quid::p2p {

void PieceReader::read(Instant now, PieceFacts const& piece, StreamKey const& key, Then<EncryptedPiece> then) {
    reads_.push_back({piece, key, std::move(then), now});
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
    // Each read has a buffer of its own, so it is encrypted in place.
    auto encrypt = [buffer, facts = read.piece, key = read.key] {
        MutableByteView const bytes(reinterpret_cast<std::uint8_t*>(buffer.get()), facts.length);
        transform_piece(key, facts, bytes, bytes);
        return Result<EncryptedPiece>({buffer, bytes, sha256(bytes)});
    };
    thread_.workers.run(Lane::bulk, std::move(encrypt), std::move(read.then));
}

void PieceReader::give_up(Instant now, Instant cutoff) {
    while (!reads_.empty() && reads_.front().asked < cutoff) {
        piece_read(now, reads_.front().piece.index, {});
    }
}

} // namespace quid::p2p
