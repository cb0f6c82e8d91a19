#pragma once

#include "quid/cashlib/exchange/introductions.hpp"
#include "quid/p2p/policy/barter_outlook.hpp"
#include "quid/p2p/policy/giving_pace.hpp"
#include "quid/p2p/trader/buying.hpp"
#include "quid/p2p/trader/contracts.hpp"
#include "quid/p2p/trader/dialect.hpp"
#include "quid/p2p/trader/selling.hpp"

namespace quid::p2p {

struct SessionStart {
    SessionId id;
    /// True on exactly one side. If both can pledge, that side does, so a session needs one collateral.
    bool is_first = false;
    /// Connections that share it share a limit until they have shown a pass.
    std::string address;
    PeerLink& link;
    /// Those that both sides have.
    Features features = Dialect::ours().features;
};

/// Trading with one member on one connection.
class Session {
public:
    /// `on_offer` is what the peer has, kept up to date by the caller.
    Session(SwarmView const& view, PieceSet const& on_offer, SessionStart const& start);

    void take(Instant now, Message message);
    /// `may_buy`: the torrent lacks pieces that it may pay or barter for.
    void advance(Instant now, bool may_buy, bool pays_wages);
    /// Starts nothing new, so that the session soon stops being busy.
    void wind_down(Instant now);
    void close(Instant now);

    // The steps of a round, in order.
    void reserve_pieces(Round& round) const;
    /// Accepts the peer's orders of one kind, and returns the pieces that it is now sent.
    PieceList admit(Instant now, Round& round, TradeKind kind);
    [[nodiscard]] bool may_order_barters(Round const& round) const;
    void order_barters(Instant now, Round& round);
    /// Takes as many of the peer's pieces out of the round as we expect to get by barter soon.
    void set_aside_for_barter(Instant now, Round& round) const;
    /// The same for what it should give us within minutes.
    void set_aside_for_giving(Round& round) const;
    bool order_purchase(Instant now, Round& round);

    [[nodiscard]] std::optional<Price> price() const { return theirs_.price; }
    [[nodiscard]] bool asks_nothing() const { return theirs_.price == Price::free; }
    /// It asks nothing and is likely to deliver, so its pieces are not paid for elsewhere. Anybody can name that price,
    /// so a peer that has shown no pass counts only while `awaits_passes`.
    [[nodiscard]] bool is_giving(Instant now, bool awaits_passes) const;
    [[nodiscard]] bool is_selling() const { return is_trading_ && theirs_.price; }
    [[nodiscard]] bool is_affordable() const { return is_selling() && *theirs_.price <= view_.terms.max_price; }
    [[nodiscard]] bool is_with_a_patron() const { return theirs_.pays_wages; }
    /// See Reputation.
    [[nodiscard]] std::uint64_t turn() const { return view_.treasury.reputation.turn(member_of(*peer_)); }
    [[nodiscard]] bool is_doubtful() const { return view_.treasury.reputation.is_doubtful(member_of(*peer_)); }
    [[nodiscard]] PieceSet const& on_offer() const { return on_offer_; }
    [[nodiscard]] Selling& selling() { return selling_; }
    [[nodiscard]] Buying& buying() { return buying_; }
    [[nodiscard]] Buying const& buying() const { return buying_; }
    [[nodiscard]] Counterpart const& peer() const { return *peer_; }
    /// How many of the peer's pieces we could get for ours, if barter is going well.
    [[nodiscard]] std::size_t pieces_to_swap(Instant now) const;
    /// We are sending to it, or are about to in a barter, and it has not yet had a turn's worth.
    [[nodiscard]] bool holds_a_place() const;
    /// Since the last call.
    [[nodiscard]] std::int64_t take_bytes_sent();
    /// A lot that we want is on its way.
    [[nodiscard]] bool is_receiving() const;
    /// Closing the connection now would cut an exchange short.
    [[nodiscard]] bool is_busy() const;
    /// A lot has been delivered, and its key or payment is due.
    [[nodiscard]] bool is_settling() const { return view_.contracts.is_settling_with(*peer_); }
    [[nodiscard]] PeerTradeStatus status(Instant now) const;

private:
    void introduce(Instant now, bool may_buy);
    void take_trade(Instant now, Message message);
    /// Says why a seller with pieces that we lack cannot be traded with.
    void note_obstacle(Instant now, Round& round) const;
    void announce_terms(bool may_buy, bool pays_wages);
    void compare_ledgers(Instant now);
    void watch_barter(Instant now);
    void extend_turn(bool had_a_place, std::int64_t bytes);
    [[nodiscard]] bool is_bartering() const;

    SwarmView const& view_;
    PieceSet const& on_offer_;
    std::shared_ptr<Counterpart> peer_;
    bool is_first_;
    Features features_;
    std::shared_ptr<Introductions> introductions_;
    /// Since when passes are being exchanged.
    std::optional<Instant> introducing_since_;
    /// Of the last pass that we have taken note of.
    std::optional<Day> met_on_;
    /// It has shown its pass, and is not banned.
    bool is_trading_ = false;
    std::optional<Terms> ours_;
    Terms theirs_;
    Buying buying_;
    Selling selling_;
    std::optional<Signed<ledger::Head>> compared_head_;
    Instant next_comparison_;
    /// What the link had sent when it was last asked, and what it will have sent when the peer's turn ends.
    std::int64_t sent_ = 0;
    std::int64_t turn_ends_ = 0;
    BarterOutlook barter_;
    GivingPace giving_;
    Instant last_bought_;
    Instant last_sold_;
    Instant last_bartered_;
};

} // namespace quid::p2p
