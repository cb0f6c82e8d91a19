#pragma once

#include "quid/p2p/plugin/floor.hpp"

namespace quid::p2p {

class TorrentExtension;

/// The exchanges' warehouse: spool files, and the torrents' own storage.
class Depot final : public Warehouse {
public:
    /// Null if the torrent is not in the session.
    using FindTorrent = std::function<TorrentExtension*(TorrentId const&)>;

    Depot(Floor& floor, FindTorrent find) : floor_(floor), find_(std::move(find)) {}

    void reserve(std::int64_t bytes, Then<SpoolId> then) override { floor_.spools.reserve(bytes, std::move(then)); }
    void release(SpoolId spool) override { floor_.spools.release(wall_clock(), spool); }
    void inspect(ReceivedLot const& lot, StreamKey const& key, Then<std::optional<PieceEvidence>> then) override;
    void deliver(TorrentId const& torrent, ReceivedLot const& lot, Then<> then) override;
    void testify(TorrentId const& torrent, Manifest const& lot, StreamKey const& key, std::size_t position,
                 Then<PieceEvidence> then) override;

private:
    template <class T>
    void fail_later(Then<T> then, tl::unexpected<Error> error) {
        floor_.post([then = std::move(then), error = std::move(error)](Instant now) { then(now, error); });
    }

    Floor& floor_;
    FindTorrent find_;
};

} // namespace quid::p2p
