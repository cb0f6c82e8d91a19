#include "quid/p2p/plugin/trade_link.hpp"

#include <cstring>

namespace quid::p2p {
namespace {

constexpr std::size_t smallest_send_window = 16 << 10;
constexpr std::size_t largest_send_window = 1 << 20;
constexpr std::size_t largest_chunk = 256 << 10;
/// Small pieces are hashed in batches of this size, so that a job is worth its hand-over.
constexpr std::size_t hash_batch_bytes = 1 << 20;
constexpr Duration stall_limit = std::chrono::minutes(2);

} // namespace

void TradeLink::send(Message const& message) {
    if (is_dropped_) {
        return;
    }
    auto const frame = channel_.frame(message);
    if (frame.size() > Wire::max_frame_bytes) {
        return drop("a message of ours is too long for BitTorrent");
    }
    if (wire_.is_clogged()) {
        return drop("it does not read what we send");
    }
    wire_.send_frame(frame);
}

void TradeLink::drop(std::string const& reason) {
    if (!std::exchange(is_dropped_, true)) {
        outgoing_.clear();
        incoming_.clear();
        on_drop_(reason);
    }
}

void TradeLink::complete(Instant now, Transfer& lot, Result<Manifest> result) const {
    if (auto const then = std::exchange(lot.then, nullptr); then && !is_dropped_) {
        then(now, std::move(result));
    }
}

void TradeLink::tick(Instant now) {
    sending_.observe(now, is_sending(), traffic_.sent);
    receiving_.observe(now, is_receiving(), traffic_.received);
    if (std::max(sending_.silence(now), receiving_.silence(now)) > stall_limit) {
        drop("a lot stopped moving");
    }
}

void TradeLink::send_lot(LotId id, LotContents const& contents, StreamKey const& key, Then<Manifest> then) {
    auto const now = running_clock();
    Manifest manifest{contents, std::vector<Digest>(contents.pieces.size())};
    outgoing_.push_back(std::make_shared<Outgoing>(Outgoing{{std::move(manifest), std::move(then)}, id, key}));
    read_ahead(now);
}

void TradeLink::stop_sending(LotId id) {
    if (std::erase_if(outgoing_, [&](auto const& lot) { return lot->id == id; }) > 0) {
        thread_.post(TradingThread::while_alive(this, [this](Instant now) { pump(now); }));
    }
}

void TradeLink::read_ahead(Instant now) {
    std::size_t held_bytes = 0;
    for (auto const& lot : outgoing_) {
        auto const& pieces = lot->manifest.pieces;
        for (auto position = lot->next_to_read - lot->pieces.size(); position < pieces.size(); ++position) {
            if (position == lot->next_to_read) {
                // Enough to keep the socket busy while the next piece is read, and little with many slow buyers.
                if (held_bytes > 4 * send_window_) {
                    return;
                }
                ++lot->next_to_read;
                lot->pieces.emplace_back();
                auto keep = [this, weak = std::weak_ptr(lot), position](Instant then, Result<EncryptedPiece> piece) {
                    if (auto const alive = weak.lock()) {
                        piece_encrypted(then, *alive, position, std::move(piece));
                    }
                };
                // A wrong piece in a return lot forfeits the collateral.
                reader_.read(now, lot->manifest.hash_kind, pieces[position],
                             lot->id.is_return ? Hashing::always : Hashing::unless_fresh, lot->key,
                             TradingThread::while_alive(this, std::move(keep)));
            }
            // A piece counts for less as it leaves, so that the next is read before the socket runs dry.
            auto const& held = lot->pieces[position + lot->pieces.size() - lot->next_to_read];
            held_bytes += held.buffer ? held.ciphertext.size() : pieces[position].length;
        }
    }
}

void TradeLink::piece_encrypted(Instant now, Outgoing& lot, std::size_t position, Result<EncryptedPiece> piece) {
    if (!piece) {
        return complete(now, lot, tl::unexpected(piece.error()));
    }
    lot.manifest.ciphertext_hashes[position] = piece->hash;
    lot.pieces[position + lot.pieces.size() - lot.next_to_read] = std::move(*piece);
    pump(now);
}

void TradeLink::pump(Instant now) {
    write_chunks(now);
    read_ahead(now);
}

std::shared_ptr<void const> TradeLink::lend(Instant now, EncryptedPiece const& piece, std::size_t bytes) {
    queued_bytes_ += bytes;
    return {
        piece.buffer.get(), [weak = weak_from_this(), buffer = piece.buffer, now, bytes](void const*) {
            if (auto const link = weak.lock()) {
                link->thread_.post(TradingThread::while_alive(
                    link.get(), [self = link.get(), now, bytes](Instant then) { self->chunk_left(then, now, bytes); }));
            }
        }};
}

void TradeLink::chunk_left(Instant now, Instant queued, std::size_t bytes) {
    bool const was_full = queued_bytes_ >= send_window_;
    queued_bytes_ -= bytes;
    if (now - queued > Duration(250)) {
        send_window_ = std::max(send_window_ / 2, smallest_send_window);
    } else if (was_full && now - queued < Duration(50)) {
        send_window_ = std::min(send_window_ * 2, largest_send_window);
    }
    pump(now);
}

void TradeLink::write_chunks(Instant now) {
    while (queued_bytes_ < send_window_ && is_sending() && !outgoing_.front()->pieces.empty() &&
           outgoing_.front()->pieces.front().buffer) {
        auto& lot = *outgoing_.front();
        auto& rest = lot.pieces.front().ciphertext;
        auto const size = std::min({rest.size(), send_window_, largest_chunk});
        wire_.send_frame(chunk_header(lot.id), rest.first(size), lend(now, lot.pieces.front(), size));
        rest = rest.subspan(size);
        traffic_.sent += static_cast<std::int64_t>(size);
        upload_.add(now, size);
        if (rest.empty()) {
            lot.pieces.pop_front();
        }
        if (lot.pieces.empty() && lot.next_to_read == lot.manifest.pieces.size()) {
            // Only now, so that a barter's contract cannot overtake the lot that it pays with.
            auto const sent = outgoing_.front();
            outgoing_.pop_front();
            complete(now, *sent, std::move(sent->manifest));
        }
    }
}

void TradeLink::receive_lot(LotId id, LotContents const& contents, SpoolId spool, Then<Manifest> then) {
    Manifest manifest{contents, std::vector<Digest>(contents.pieces.size())};
    auto const bytes = contents.bytes();
    incoming_[id] = std::make_shared<Incoming>(Incoming{
        {std::move(manifest), std::move(then)}, thread_.spools.find(spool, bytes), static_cast<std::size_t>(bytes)});
}

Result<> TradeLink::take(Instant now, Chunk const& chunk) {
    auto const found = incoming_.find(chunk.lot);
    if (found == incoming_.end()) {
        // It was on its way when the lot was withdrawn.
        return {};
    }
    auto& lot = *found->second;
    if (chunk.ciphertext.size() > lot.total_bytes - lot.received_bytes) {
        return fail("it sent more than was ordered");
    }
    std::memcpy(&lot.spool->bytes()[lot.received_bytes], chunk.ciphertext.data(), chunk.ciphertext.size());
    lot.received_bytes += chunk.ciphertext.size();
    traffic_.received += std::ssize(chunk.ciphertext);
    download_.add(now, chunk.ciphertext.size());
    if (lot.received_bytes == lot.total_bytes || lot.received_bytes >= lot.next_to_hash_offset + hash_batch_bytes) {
        hash_received(chunk.lot, found->second);
    }
    return {};
}

void TradeLink::hash_received(LotId id, std::shared_ptr<Incoming> const& lot) {
    auto const& pieces = lot->manifest.pieces;
    auto const first = lot->next_to_hash;
    std::vector<ByteView> batch;
    while (lot->next_to_hash < pieces.size() &&
           lot->next_to_hash_offset + pieces[lot->next_to_hash].length <= lot->received_bytes) {
        batch.emplace_back(lot->spool->bytes().subspan(lot->next_to_hash_offset, pieces[lot->next_to_hash++].length));
        lot->next_to_hash_offset += batch.back().size();
    }
    if (batch.empty()) {
        return;
    }
    auto hash = [spool = lot->spool, kind = lot->manifest.hash_kind, is_whole = lot->next_to_hash == pieces.size(),
                 batch = std::move(batch)]() -> Result<std::vector<Digest>> {
        std::vector<Digest> hashes;
        for (auto const piece : batch) {
            hashes.push_back(hash_ciphertext(kind, piece));
            spool->set_aside(piece);
        }
        if (is_whole) {
            QUID_CHECK(spool->keep());
        }
        return hashes;
    };
    auto keep = [this, id, weak = std::weak_ptr(lot), first](Instant now, Result<std::vector<Digest>> const& hashes) {
        auto const alive = weak.lock();
        if (!alive) {
            return;
        }
        if (!hashes) {
            return complete(now, *alive, tl::unexpected(hashes.error()));
        }
        std::ranges::copy(*hashes, &alive->manifest.ciphertext_hashes[first]);
        alive->hashed += hashes->size();
        if (alive->hashed == alive->manifest.pieces.size()) {
            incoming_.erase(id);
            complete(now, *alive, std::move(alive->manifest));
        }
    };
    thread_.workers.run(Lane::bulk, std::move(hash), TradingThread::while_alive(this, std::move(keep)));
}

} // namespace quid::p2p
