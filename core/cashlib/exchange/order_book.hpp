#pragma once

#include "quid/cashlib/exchange/supplying.hpp"
#include "quid/cashlib/exchange/ticket_office.hpp"

namespace quid {

/// What a seller has for sale, as far as its checks need to know.
class Offering {
public:
    virtual ~Offering() = default;

    /// Nothing unless the pieces are distinct, ours, and few enough for one lot.
    [[nodiscard]] virtual std::optional<LotContents> lot_of(PieceList const& pieces) const = 0;
    /// Nothing if we do not sell.
    [[nodiscard]] virtual std::optional<Price> asking_price() const = 0;
    [[nodiscard]] virtual Memo memo(TradeKind kind) const = 0;
    /// How much of a collateral the open barter contracts take up.
    [[nodiscard]] virtual Credits staked_on(SetupId const& collateral) const = 0;
};

/// One buyer's orders in one session, with every check that keeps the seller from sending what is not paid for. Which
/// order to serve, and when, is its owner's choice.
class OrderBook {
public:
    OrderBook(Services const& services, TorrentId const& torrent, Offering const& offering,
              std::shared_ptr<Counterpart> buyer, SessionId const& session);

    /// See TicketOffice::supply.
    void supply_tickets(Instant now, TicketOffice::Edition const& edition, std::uint64_t buyer_revocation_version);
    /// `revocation_version` is that of our own list.
    void take(Instant now, Pledge pledge, std::uint64_t revocation_version);
    void take(Instant now, Order order);
    void take(Instant now, Cancellation const& cancellation);
    /// False if it is for no order of this session.
    bool take(Instant now, Commitment const& commitment);
    /// Steps the orders, and drops those that have ended.
    void advance(Instant now, std::uint64_t revocation_version);
    void close() { tickets_->close(); }

    /// Whether it is safe to accept a queued order now. One that never will be is ended.
    [[nodiscard]] bool clears(Instant now, Supplying& order);
    [[nodiscard]] std::map<OrderId, std::shared_ptr<Supplying>> const& orders() const { return orders_; }

private:
    /// Null if the book was withdrawn, or if the buyer is cheating.
    [[nodiscard]] std::shared_ptr<SetupCheck> check(Instant now, Funding funding);
    [[nodiscard]] bool is_covered(Order const& order, std::int64_t bytes) const;
    [[nodiscard]] bool collateral_covers(Instant now, Supplying& barter, SetupFacts const& collateral) const;
    void count_wasted_work(Instant now);
    void caught(Instant now, std::string what) const;

    Services const& services_;
    TorrentId torrent_;
    Offering const& offering_;
    std::shared_ptr<Counterpart> buyer_;
    SessionId session_;
    std::shared_ptr<TicketOffice> tickets_;
    std::shared_ptr<SetupCheck> collateral_;
    std::uint64_t collateral_revocation_version_ = 0;
    std::map<OrderId, std::shared_ptr<Supplying>> orders_;
    /// Over the contracts that have come, which screens orders, and over those that passed, which guards the keys.
    Surplus surplus_;
    std::shared_ptr<Surplus> stored_surplus_ = std::make_shared<Surplus>();
    int wasted_work_ = 0;
};

} // namespace quid
