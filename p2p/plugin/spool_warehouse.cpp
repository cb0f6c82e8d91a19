#include "quid/p2p/plugin/spool_warehouse.hpp"

#include "quid/p2p/plugin/torrent_extension.hpp"

namespace quid::p2p {

void SpoolWarehouse::release(SpoolId spool) {
    inspections_.erase(spool);
    thread_.spools.release(running_clock(), spool);
}

void SpoolWarehouse::verify(ReceivedLot const& lot, Then<> then) {
    auto spool = thread_.spools.find(lot.spool, lot.manifest.bytes());
    if (!spool) {
        return fail_later(std::move(then), fail("the lot's spool file is gone"));
    }
    thread_.workers.run(
        Lane::bulk,
        [spool = std::move(spool), manifest = lot.manifest] { return check_ciphertext(manifest, spool->bytes()); },
        std::move(then));
}

void SpoolWarehouse::inspect(ReceivedLot const& lot, StreamKey const& key, Then<std::optional<PieceEvidence>> then) {
    auto spool = thread_.spools.find(lot.spool, lot.manifest.bytes());
    if (!spool) {
        return fail_later(std::move(then), fail("the lot's spool file is gone"));
    }
    auto const inspection = std::make_shared<Inspection>(Inspection{running_clock()});
    auto check = [spool = std::move(spool), manifest = lot.manifest, key, inspection] {
        auto wrong_piece = find_wrong_piece(manifest, spool->bytes(), key, &inspection->hashes);
        spool->set_aside(spool->bytes());
        return wrong_piece;
    };
    auto report = [this, id = lot.spool, inspection,
                   then = std::move(then)](Instant now, Result<std::optional<PieceEvidence>> wrong_piece) {
        if (wrong_piece && !*wrong_piece && thread_.spools.is_reserved(id)) {
            inspections_[id] = std::move(*inspection);
        }
        then(now, std::move(wrong_piece));
    };
    thread_.workers.run(Lane::bulk, std::move(check), std::move(report));
}

void SpoolWarehouse::deliver(TorrentId const& torrent, ReceivedLot const& lot, Then<> then) {
    auto spool = thread_.spools.find(lot.spool, lot.manifest.bytes());
    auto* const extension = find_(torrent);
    if (!spool) {
        fail_later(std::move(then), fail("the lot's spool file is gone"));
    } else if (extension == nullptr || !extension->is_checked() || extension->is_visitor()) {
        fail_later(std::move(then), fail_for_now("the torrent is not ready"));
    } else {
        extension->writer().deliver(lot, std::move(spool), std::exchange(inspections_[lot.spool], {}), std::move(then));
    }
}

void SpoolWarehouse::testify(TorrentId const& torrent, Manifest const& lot, StreamKey const& key, std::size_t position,
                             Then<PieceEvidence> then) {
    auto const& piece = lot.pieces.at(position);
    auto* const extension = find_(torrent);
    if (extension == nullptr || !extension->is_checked() || !extension->handle().is_valid() ||
        !extension->handle().have_piece(lt::piece_index_t(static_cast<int>(piece.index)))) {
        return fail_later(std::move(then), fail_for_now("the torrent is not ready"));
    }
    auto prove = [this, lot, position, then = std::move(then)](Instant now, Result<EncryptedPiece> read) {
        if (!read) {
            return then(now, tl::unexpected(read.error()));
        }
        thread_.workers.run(
            Lane::bulk,
            [lot, position, encrypted = std::move(*read)] {
                return Result<PieceEvidence>(lot.evidence(position, to_bytes(encrypted.ciphertext)));
            },
            then);
    };
    extension->reader().read(running_clock(), lot.hash_kind, piece, Hashing::always, key, std::move(prove));
}

} // namespace quid::p2p
