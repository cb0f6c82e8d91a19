// What the sessions of one torrent share.
#pragma once

#include "quid/cashlib/exchange/services.hpp"
#include "quid/p2p/policy/exposure.hpp"
#include "quid/p2p/policy/picker.hpp"
#include "quid/p2p/trader/status.hpp"

namespace quid::p2p {

/// A torrent as its BitTorrent engine knows it.
class EngineTorrent {
public:
    virtual ~EngineTorrent() = default;

    /// The indices are valid. Asked only while a member is connected.
    [[nodiscard]] virtual LotContents describe(PieceList const& pieces) const = 0;
    /// Removes the pieces that are arriving for free, or being checked, at this moment.
    virtual void remove_under_way(PieceSet& pieces) const = 0;
    /// False while the torrent is paused, or its disk is full or missing.
    [[nodiscard]] virtual bool can_store() const = 0;
    /// So much waits to be written that further lots would only pile up in the spool.
    [[nodiscard]] virtual bool is_behind() const { return false; }
};

/// What is at stake with the member's money, over all torrents.
struct Treasury {
    /// A recent copy. The wallet has the last word.
    Standing standing;
    Exposure tied_up;
    Exposure sold;
};

class Contracts;

struct SwarmView {
    Services const& services;
    Treasury& treasury;
    Contracts const& contracts;
    EngineTorrent const& engine;
    Picker const& picker;
    TorrentTerms const& terms;
    Stance const& stance;
    TorrentId torrent;
    std::string const& torrent_name;

    [[nodiscard]] Memo memo(TradeKind kind) const { return {kind, torrent, torrent_name}; }
};

/// What a torrent may still spend, and what to tell the user when that is too little.
struct Allowance {
    Credits left{};
    WaitReason limit = WaitReason::budget_used;
};

/// One pass of handing out a torrent's missing pieces to its sessions.
struct Round {
    /// Needed, not to be had for free, and in no exchange.
    PieceSet open;
    Allowance allowance;
    /// What was paid beyond the price limit, by rounding, is half of what the budget has to spare.
    bool rounding_is_used_up = false;
    std::size_t sellers = 0;
    WaitReason waiting = WaitReason::none;

    void note(WaitReason reason) { waiting = std::max(waiting, reason); }
    void take(LotContents const& lot) {
        for (auto const& piece : lot.pieces) {
            open.reset(position(piece.index));
        }
    }
};

/// True if the pieces are distinct, held in `held`, and few enough for one lot.
[[nodiscard]] bool is_lot_from(PieceList const& pieces, PieceSet const& held, Picker const& picker);

} // namespace quid::p2p
