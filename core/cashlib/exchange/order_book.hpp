#pragma once

#include "quid/cashlib/exchange/supplying.hpp"
#include "quid/cashlib/exchange/ticket_office.hpp"

namespace quid {

/// What a seller has for sale, as far as its checks need to know.
class Offering {
public:
    virtual ~Offering() = default;

    /// A peer's fault unless the pieces are distinct and few enough for one lot. Refused if one of them is not ours.
    [[nodiscard]] virtual Result<LotContents> lot_of(PieceList const& pieces) const = 0;
    /// Nothing if we do not sell.
    [[nodiscard]] virtual std::optional<Price> asking_price() const = 0;
    [[nodiscard]] virtual Memo memo(TradeKind kind) const = 0;
    /// How much of a collateral the open barter contracts take up.
    [[nodiscard]] virtual Credits staked_on(SetupId const& collateral) const = 0;
    /// Each order or pledge costs us a proof's check, and perhaps a lot's upload. False if the buyer has lately caused
    /// too much of that without signing.
    [[nodiscard]] virtual bool allows_work(Instant now) = 0;
};

/// One buyer's orders in one session, with every check that keeps the seller from sending what is not paid for. Which
/// order to serve, and when, is its owner's choice.
class OrderBook {
public:
    OrderBook(Services const& services, TorrentId const& torrent, Offering& offering,
              std::shared_ptr<Counterpart> buyer, SessionId const& session);

    /// See TicketOffice::supply.
    void supply_tickets(Instant now, TicketOffice::Edition const& edition, std::uint64_t buyer_revocation_version);
    /// `revocation_version` is that of our own list.
    void take(Instant now, Pledge pledge, std::uint64_t revocation_version);
    void take(Instant now, Order order);
    void take(Instant now, Cancellation const& cancellation);
    /// Steps the orders, makes the offers that are due, and drops those that have ended.
    void advance(Instant now, std::uint64_t revocation_version);
    void close(Instant now);

    /// Whether it is safe to accept a queued order now. One that never will be is ended. How many single
    /// pieces to swap without collateral is the owner's choice.
    [[nodiscard]] bool clears(Instant now, Supplying& order);
    [[nodiscard]] std::map<OrderId, std::shared_ptr<Supplying>> const& orders() const { return orders_; }

private:
    /// Null if the book was withdrawn, or if the buyer is cheating.
    [[nodiscard]] std::shared_ptr<SetupCheck> check(Instant now, Funding funding);
    [[nodiscard]] std::optional<RefusalReason> objection_to(Instant now, Order const& order, LotContents const& goods,
                                                            bool has_setup);
    /// If all that came before it is signed.
    [[nodiscard]] bool may_be_covered(Surplus order) const;
    [[nodiscard]] bool collateral_covers(Instant now, Supplying& barter, SetupFacts const& collateral) const;
    void make_offers(Instant now);
    void caught(Instant now, std::string what) const;

    Services const& services_;
    TorrentId torrent_;
    Offering& offering_;
    std::shared_ptr<Counterpart> buyer_;
    SessionId session_;
    std::shared_ptr<TicketOffice> tickets_;
    std::shared_ptr<SetupCheck> collateral_;
    std::uint64_t collateral_revocation_version_ = 0;
    Instant pledged_;
    std::map<OrderId, std::shared_ptr<Supplying>> orders_;
};

} // namespace quid
