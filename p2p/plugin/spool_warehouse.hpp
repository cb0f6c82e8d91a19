#pragma once

#include "quid/p2p/plugin/piece_writer.hpp"
#include "quid/p2p/plugin/trading_thread.hpp"

namespace quid::p2p {

class TorrentExtension;

/// The exchanges' warehouse: spool files, and the torrents' own storage.
class SpoolWarehouse final : public Warehouse {
public:
    /// Null if the torrent is not in the session.
    using FindTorrent = std::function<TorrentExtension*(TorrentId const&)>;

    SpoolWarehouse(TradingThread& thread, FindTorrent find) : thread_(thread), find_(std::move(find)) {}

    void reserve(std::int64_t bytes, Then<SpoolId> then) override { thread_.spools.reserve(bytes, std::move(then)); }
    void release(SpoolId spool) override;
    void verify(ReceivedLot const& lot, Then<> then) override;
    void inspect(ReceivedLot const& lot, StreamKey const& key, Then<std::optional<PieceEvidence>> then) override;
    void deliver(TorrentId const& torrent, ReceivedLot const& lot, Then<> then) override;
    void testify(TorrentId const& torrent, Manifest const& lot, StreamKey const& key, std::size_t position,
                 Then<PieceEvidence> then) override;

private:
    template <class T>
    void fail_later(Then<T> then, tl::unexpected<Error> error) {
        thread_.post([then = std::move(then), error = std::move(error)](Instant now) { then(now, error); });
    }

    TradingThread& thread_;
    FindTorrent find_;
    /// Of the lots that were found right, until they are delivered.
    std::map<SpoolId, Inspection> inspections_;
};

} // namespace quid::p2p
