// What the sessions of one torrent share.
#pragma once

#include "quid/cashlib/exchange/services.hpp"
#include "quid/p2p/policy/doorway.hpp"
#include "quid/p2p/policy/exposure.hpp"
#include "quid/p2p/policy/picker.hpp"
#include "quid/p2p/policy/reputation.hpp"
#include "quid/p2p/policy/rounding_margin.hpp"
#include "quid/p2p/policy/wage_guard.hpp"
#include "quid/p2p/trader/status.hpp"
#include "quid/p2p/trader/transit.hpp"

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

struct OpenClaim {
    /// By the arbiter's clock.
    Instant until;
    Exposure::Hold quota;
};

/// What is at stake with other members, over all torrents.
struct Treasury {
    /// In bytes: what our promised coins are to buy, and what we have sold without the bank's confirmation.
    Exposure tied_up;
    Exposure sold;
    Transit transit;
    /// In contracts: those for which we may have to open a claim, which the arbiter's quota must cover.
    Exposure claims_as_buyer;
    Exposure claims_as_seller;
    /// Those that we have opened as a seller. They can outlast their sales.
    std::map<ContractId, OpenClaim> open_claims;
    /// In pieces: what we have offered in swaps without collateral.
    Exposure unsecured{{1, claim_quota}};
    /// Those of them whose signature is overdue.
    Exposure lapsed_swaps{{1, claim_quota}};
    Reputation reputation;
    Doorway doorway;
    /// A recent copy. The wallet has the last word.
    Standing standing;
};

/// A contract of the first release names no member, and all such count as one.
[[nodiscard]] inline Pseudonym member_of(Counterpart const& peer) {
    return peer.member.value_or(Pseudonym());
}

class Contracts;

struct SwarmView {
    Services const& services;
    Treasury& treasury;
    Contracts& contracts;
    EngineTorrent const& engine;
    Picker const& picker;
    TorrentTerms const& terms;
    Stance const& stance;
    TorrentId torrent;
    std::string const& torrent_name;
    WageGuard& wage_guard;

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
    RoundingMargin rounding;
    std::size_t sellers = 0;
    /// The sessions that hold a place on our uplink.
    std::size_t receivers = 0;
    /// A peer lacks pieces that we need, and may get them from us.
    bool has_takers = false;
    /// One of our orders is under way, so a session can wait for a lot that suits the coins better.
    bool has_orders = false;
    /// Change is made only after every seller has been tried with the coins at hand.
    bool lacks_coins = false;
    bool may_make_change = false;
    WaitReason waiting = WaitReason::none;
    /// By the calendar.
    std::optional<Instant> wait_ends;

    void note(WaitReason reason, std::optional<Instant> ends = std::nullopt) {
        if (reason > waiting || (reason == waiting && ends && (!wait_ends || ends < wait_ends))) {
            waiting = reason;
            wait_ends = ends;
        }
    }
    void take(LotContents const& lot) {
        for (auto const& piece : lot.pieces) {
            open.reset(position(piece.index));
        }
    }
    /// Takes out up to `most` of the pieces.
    void set_aside(PieceSet const& pieces, std::size_t most);
};

/// A peer's fault unless the pieces are distinct and few enough for one lot. Refused if we lack one of them, as we may
/// if it has rotted since we announced it.
[[nodiscard]] Result<> check_lot(PieceList const& pieces, Picker const& picker);

[[nodiscard]] bool has_any_of(LotContents const& lot, PieceSet const& pieces);

} // namespace quid::p2p
