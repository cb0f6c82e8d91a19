#include "quid/p2p/plugin/flusher.hpp"

#include "quid/base/files.hpp"

#include <libtorrent/torrent_info.hpp>
#include <libtorrent/torrent_status.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace quid::p2p {
namespace {

/// Lets pieces gather, since each flush costs a hard disk a few seeks.
constexpr Duration flush_delay{250};

Descriptor open_to_flush(std::string const& path) {
    return Descriptor(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

/// A file that cannot be opened is unwanted, or was moved or removed meanwhile.
Result<> flush_files(std::vector<std::string> const& paths) {
    // With all writes under way first, many small files share one commit of the file system's journal.
    for (auto const& path : paths) {
        if (auto const file = open_to_flush(path)) {
            ::sync_file_range(file.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
        }
    }
    Result<> outcome;
    for (auto const& path : paths) {
        if (auto const file = open_to_flush(path); file && ::fdatasync(file.get()) != 0) {
            outcome = file_error("write", path);
        }
    }
    return outcome;
}

} // namespace

Flusher::Flusher(TradingThread& thread, lt::torrent_handle handle)
    : thread_(thread), handle_(std::move(handle)), torrent_(handle_.torrent_file()) {}

void Flusher::piece_written(lt::piece_index_t piece) {
    if (unflushed_bytes() == 0) {
        flush_soon();
    }
    waiting_bytes_ += torrent_->piece_size(piece);
    for (auto const& slice : torrent_->map_block(piece, 0, torrent_->piece_size(piece))) {
        if (!torrent_->files().pad_file_at(slice.file_index)) {
            waiting_files_.insert(slice.file_index);
        }
    }
}

void Flusher::flush_soon() {
    thread_.post_after(flush_delay, TradingThread::while_alive(this, [this](Instant) { flush(); }));
}

void Flusher::flush() {
    if (!handle_.is_valid()) {
        return;
    }
    auto const folder = handle_.status(lt::torrent_handle::query_save_path).save_path;
    std::vector<std::string> paths;
    for (auto const file : std::exchange(waiting_files_, {})) {
        paths.push_back(torrent_->files().file_path(file, folder));
    }
    flushing_bytes_ = std::exchange(waiting_bytes_, 0);
    auto go_on = [this](Instant, Result<> const& flushed) {
        if (!flushed) {
            thread_.chronicle.tell(
                wall_clock(), Gravity::warning,
                fmt::format("Quid could not force paid pieces to the disk: {}.", flushed.error().message));
        }
        flushing_bytes_ = 0;
        if (waiting_bytes_ > 0) {
            flush_soon();
        }
    };
    thread_.flushing.run(
        Lane::store, [paths = std::move(paths)] { return flush_files(paths); },
        TradingThread::while_alive(this, go_on));
}

} // namespace quid::p2p
