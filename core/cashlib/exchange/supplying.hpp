#pragma once

#include "quid/cashlib/exchange/exchange.hpp"

namespace quid {

/// The check of a setup that a buyer sent: the coins of one lot, or a session's collateral.
class SetupCheck final : public Exchange {
public:
    SetupCheck(Services const& services, TorrentId const& torrent, std::shared_ptr<Counterpart> counterpart,
               EncodedSetup setup, TicketBookId const& book_id, TicketBook book);

    /// Null until the check has passed. A check that is over without it has failed.
    [[nodiscard]] CheckedSetup const* passed() const { return passed_ ? &setup_ : nullptr; }

private:
    void step(Instant now) override;

    CheckedSetup setup_;
    TicketBook book_;
    bool passed_ = false;
};

/// The seller's side of one lot, up to the stored contract. Its session decides when the caps have room for it.
class Supplying final : public Exchange {
public:
    enum class Stage : std::uint8_t { queued, preparing, travelling, storing, contracted, failed };

    /// `goods` are the pieces that the order names. In a barter, `check` is that of the session's collateral.
    /// `signed_total` is the session's, over its stored contracts. Only jobs of the store lane touch it.
    Supplying(Services const& services, std::shared_ptr<Counterpart> counterpart, Order const& order, Memo memo,
              LotContents goods, std::shared_ptr<SetupCheck> check, std::shared_ptr<Surplus> signed_total, Instant now);

    [[nodiscard]] Stage stage() const { return stage_; }
    [[nodiscard]] bool is_barter() const { return memo_.kind == TradeKind::barter; }
    [[nodiscard]] LotContents const& goods() const { return goods_; }
    [[nodiscard]] LotContents const& return_goods() const { return return_goods_; }
    [[nodiscard]] Credits price() const { return price_; }
    [[nodiscard]] bool is_accepted() const { return stage_ > Stage::queued && stage_ < Stage::contracted; }
    /// Its contract has come, and may yet fail its checks.
    [[nodiscard]] bool is_signed() const { return agreement_.has_value(); }
    /// The buyer may already have signed.
    [[nodiscard]] bool is_sent() const { return sent_.has_value(); }
    /// In a barter: the buyer's lot has come, and it signs as soon as ours has reached it.
    [[nodiscard]] bool owes_a_lot() const { return stage_ == Stage::travelling && received_; }
    [[nodiscard]] bool is_named_in(Commitment const& commitment) const {
        return stage_ == Stage::travelling && keys_.verifying == commitment.agreement.value.contract.seller_key;
    }
    [[nodiscard]] Price rate() const { return rate_; }
    [[nodiscard]] Surplus surplus() const { return {price_, goods_.bytes(), rate_}; }
    [[nodiscard]] SetupCheck const& check() const { return *check_; }

    /// Sends the lot. For a barter, `in_return` is what we want back, and as many pieces are sent.
    void accept(Instant now, LotContents in_return);
    /// `sender` may be a later connection than the one that the lot went over.
    void committed(Instant now, Commitment const& commitment, std::shared_ptr<Counterpart> sender);
    /// The connection is gone. A bought lot that was all sent waits a little longer, and true is returned: its contract
    /// may be signed, and the buyer could not buy those pieces again until the deadline.
    bool outlast_connection(Instant now);
    /// Tells the buyer, and ends the order unless its contract is being stored.
    void refuse(Instant now, RefusalReason reason);
    /// The same without a word, because the buyer cancelled or left.
    void abandon(Instant now);

private:
    void step(Instant now) override;
    void reserve_spool();
    void move_lots(Instant now);
    void store_contract(Instant now);

    OrderId id_;
    Memo memo_;
    LotContents goods_;
    LotContents return_goods_;
    Price rate_;
    Credits price_;
    std::shared_ptr<SetupCheck> check_;
    std::shared_ptr<Surplus> signed_total_;
    Stage stage_ = Stage::queued;
    /// When the order has queued too long, and later when the contract is overdue.
    Instant due_;
    LotKeys keys_;
    std::optional<SpoolId> spool_;
    std::optional<Manifest> sent_;
    std::optional<Manifest> received_;
    std::optional<Signed<Agreement>> agreement_;
};

} // namespace quid
