#pragma once

#include "quid/cashlib/exchange/lot.hpp"
#include "quid/p2p/plugin/fresh_hashes.hpp"

#include <libtorrent/fwd.hpp>

#include <functional>

namespace quid::p2p {

/// Trading's own way to a torrent's files. libtorrent's would copy each piece twice, in blocks, and hash it again. The
/// disk back end provides it, and it is called on libtorrent's network thread.
class PieceFiles {
public:
    /// A piece that has been checked.
    struct Checked {
        PieceFacts facts;
        StreamKey key;
        /// `owner` keeps it alive.
        ByteView ciphertext;
        std::shared_ptr<void const> owner;
        /// Without them, the piece is read back and hashed.
        std::optional<PlainHashes> hashes;
    };

    virtual ~PieceFiles() = default;

    [[nodiscard]] virtual FreshHashes& fresh_hashes() = 0;
    /// Fills `buffer` on another thread, and if that has worked calls `use` there, which must not throw. Then it calls
    /// `done` here.
    virtual void read(PieceIndex piece, MutableByteView buffer, std::function<void()> use,
                      std::function<void()> done) = 0;
    /// As libtorrent's `add_piece`, and like that it may do nothing. It writes the whole piece.
    virtual void add(lt::torrent_handle const& torrent, Checked piece) = 0;
};

} // namespace quid::p2p
