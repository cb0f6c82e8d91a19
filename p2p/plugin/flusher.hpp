#pragma once

#include "quid/p2p/plugin/trading_thread.hpp"

#include <libtorrent/torrent_handle.hpp>

namespace quid::p2p {

/// Forces paid pieces to the disk soon after they are written. Left to the system, half a minute of them would wait in
/// memory, and a power cut would have them bought again.
class Flusher : public std::enable_shared_from_this<Flusher> {
public:
    Flusher(TradingThread& thread, lt::torrent_handle handle);

    void piece_written(lt::piece_index_t piece);
    [[nodiscard]] std::int64_t unflushed_bytes() const { return waiting_bytes_ + flushing_bytes_; }

private:
    void flush_soon();
    void flush();

    TradingThread& thread_;
    lt::torrent_handle handle_;
    std::shared_ptr<lt::torrent_info const> torrent_;
    std::set<lt::file_index_t> waiting_files_;
    std::int64_t waiting_bytes_ = 0;
    std::int64_t flushing_bytes_ = 0;
};

} // namespace quid::p2p
