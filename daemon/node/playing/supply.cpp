#include "quid/daemon/node/playing/supply.hpp"

#include "quid/daemon/node/files/access.hpp"

#include <libtorrent/torrent_info.hpp>
#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

constexpr std::int64_t stream_chunk_bytes = 512 << 10;
/// Between looks for a piece that a player waits for.
constexpr Duration look_for_pieces{20};
/// How long the last places stay urgent once no stream is open.
constexpr Duration afterglow = std::chrono::seconds(2);

p2p::PieceSet missing_pieces(Torrent const& torrent) {
    auto const held = torrent.handle->status(lt::torrent_handle::query_pieces).pieces;
    p2p::PieceSet missing(torrent.info->num_pieces());
    missing.set();
    for (auto const piece : held.range()) {
        missing[static_cast<int>(piece)] = !held[piece];
    }
    return missing;
}

ReadingPlace place_of(Torrent const& torrent, Stream const& stream) {
    lt::file_index_t const file(stream.file());
    auto const start = torrent.info->files().file_offset(file);
    return {start, start + torrent.info->files().file_size(file), start + stream.range().begin,
            start + stream.position()};
}

// The drive runs a read after all earlier writes, and a piece is held only once its writes have been given.
void read_chunk(std::shared_ptr<FileAccess> const& access, std::shared_ptr<Stream> const& stream, int piece, int offset,
                std::int64_t bytes) {
    stream->begin_reading();
    access->queue().run(JobKind::read, [access, weak = std::weak_ptr(stream), piece, offset, bytes] {
        std::string chunk(bytes, 0);
        auto const error = access->read(piece, offset, chunk);
        if (auto const reader = weak.lock(); reader && error && error->number != ECANCELED) {
            reader->fail();
        } else if (reader) {
            reader->end_reading(error ? std::string() : std::move(chunk));
        }
    });
}

} // namespace

StreamSupply::StreamSupply(Library& library) : library_(library), thread_(std::bind_front(&StreamSupply::run, this)) {}

std::shared_ptr<Stream> StreamSupply::open(std::int64_t torrent, int file, http::ByteRange const& range) {
    auto const ring = [doorbell = doorbell_] {
        std::scoped_lock const lock(doorbell->mutex);
        doorbell->has_news = true;
        doorbell->rung.notify_one();
    };
    auto stream = std::make_shared<Stream>(torrent, file, range, ring);
    {
        std::scoped_lock const lock(doorbell_->mutex);
        doorbell_->streams.push_back(stream);
    }
    ring();
    return stream;
}

void StreamSupply::run(std::stop_token const& stop) {
    for (bool is_waiting = false; !stop.stop_requested();) {
        Streams streams;
        {
            std::unique_lock lock(doorbell_->mutex);
            auto const has_news = [&] { return std::exchange(doorbell_->has_news, false); };
            if (played_.empty()) {
                doorbell_->rung.wait(lock, stop, has_news);
            } else {
                doorbell_->rung.wait_for(lock, stop, is_waiting ? look_for_pieces : 10 * look_for_pieces, has_news);
            }
            std::erase_if(doorbell_->streams, [&](auto const& weak) { return !streams.emplace_back(weak.lock()); });
        }
        std::erase(streams, nullptr);
        is_waiting = serve(streams);
    }
}

bool StreamSupply::serve(Streams const& streams) {
    std::map<std::int64_t, Streams> by_torrent;
    for (auto const& stream : streams) {
        by_torrent[stream->torrent()].push_back(stream);
        played_[stream->torrent()].last_read = std::chrono::steady_clock::now();
    }
    auto const lock = library_.enter_quietly();
    bool is_waiting = false;
    for (auto entry = played_.begin(); entry != played_.end();) {
        auto& [id, played] = *entry;
        auto* const torrent = library_.torrents().find(id);
        bool const is_over = by_torrent[id].empty() && std::chrono::steady_clock::now() > played.last_read + afterglow;
        if (is_over) {
            played.places.clear();
        }
        try {
            if (torrent == nullptr) {
                std::ranges::for_each(by_torrent[id], &Stream::fail);
            } else {
                is_waiting |= serve(*torrent, played, by_torrent[id]);
            }
        } catch (std::exception const& error) {
            spdlog::error("A file cannot be played: {}", error.what());
            std::ranges::for_each(by_torrent[id], &Stream::fail);
        }
        entry = is_over ? played_.erase(entry) : std::next(entry);
    }
    return is_waiting;
}

bool StreamSupply::serve(Torrent& torrent, Played& played, Streams const& streams) {
    torrent.files.is_played = !torrent.is_complete() && (!streams.empty() || !played.places.empty());
    if (torrent.files.trouble) {
        std::ranges::for_each(streams, &Stream::fail);
    }
    if (!torrent.handle) {
        return false; // while it is surveyed or moved
    }
    if (!streams.empty()) {
        played.places.clear();
    }
    auto const missing = missing_pieces(torrent);
    auto const wanted = missing.any() ? torrent.wanted_files() : std::vector<bool>();
    auto const& access = torrent.files.access;
    bool const can_read = access && !access->has_ended() && !torrent.is_checking();
    std::int64_t const piece_bytes = torrent.info->piece_length();
    bool is_waiting = false;
    for (auto const& stream : streams) {
        // Its position stays as it is while it wants a chunk.
        bool const wants_a_chunk = stream->wants_a_chunk();
        auto const place = place_of(torrent, *stream);
        played.places.emplace_back(stream->file(), place);
        if (!wants_a_chunk || !can_read) {
            continue;
        }
        auto const piece = place.position / piece_bytes;
        auto const offset = place.position % piece_bytes;
        auto const left = place.file_begin + stream->range().end - place.position;
        if (!missing[piece]) {
            read_chunk(access, stream, static_cast<int>(piece), static_cast<int>(offset),
                       std::min({stream_chunk_bytes, piece_bytes - offset, left}));
        } else if (!wanted[stream->file()]) {
            stream->fail();
        } else {
            is_waiting = true;
        }
    }
    // A deadline would make libtorrent fetch a piece that is not wanted.
    std::vector<ReadingPlace> places;
    for (auto const& [file, place] : played.places) {
        if (missing.any() && wanted[file] && !torrent.is_checking()) {
            places.push_back(place);
        }
    }
    played.haste.apply(torrent, library_.trading(), urgency_of(places, missing, piece_bytes));
    return is_waiting;
}

} // namespace quid::node
