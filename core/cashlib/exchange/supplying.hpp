#pragma once

#include "quid/cashlib/exchange/exchange.hpp"

namespace quid {

/// How long an offer waits in its session for a signature. In a barter it keeps the return pieces for as long.
constexpr Duration signature_patience = std::chrono::seconds(20);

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

/// The seller's side of one lot, up to its stored offer, which a Sale takes over. Its session decides when the caps
/// have room for it, and when the rounding remainder covers it.
class Supplying final : public Exchange {
public:
    /// It stays `offered` while the buyer is expected to sign.
    enum class Stage : std::uint8_t { queued, preparing, travelling, storing, offered, taken, failed };

    /// `goods` are the pieces that the order names. In a barter, `check` is that of the session's collateral.
    Supplying(Services const& services, std::shared_ptr<Counterpart> counterpart, Order const& order, Memo memo,
              LotContents goods, std::shared_ptr<SetupCheck> check, Instant now);

    [[nodiscard]] Stage stage() const { return stage_; }
    [[nodiscard]] bool is_barter() const { return memo_.kind == TradeKind::barter; }
    [[nodiscard]] LotContents const& goods() const { return goods_; }
    [[nodiscard]] LotContents const& return_goods() const { return return_goods_; }
    [[nodiscard]] Credits price() const { return price_; }
    /// Its lot is on its way, and no Sale stands for it yet.
    [[nodiscard]] bool is_in_transit() const { return stage_ > Stage::queued && stage_ < Stage::offered; }
    /// In a barter: the buyer's lot has come, and ours is still leaving.
    [[nodiscard]] bool owes_a_lot() const { return stage_ == Stage::travelling && received_ && !sent_; }
    [[nodiscard]] bool awaits_a_lot() const { return stage_ == Stage::travelling && is_barter() && !received_; }
    [[nodiscard]] bool was_offered() const { return offered_.has_value(); }
    [[nodiscard]] Price rate() const { return rate_; }
    [[nodiscard]] bool is_free() const { return !is_barter() && rate_ == Price::free; }
    [[nodiscard]] Surplus surplus() const { return is_barter() ? Surplus() : Surplus(price_, goods_.bytes(), rate_); }
    [[nodiscard]] SetupCheck const& check() const { return *check_; }

    /// Sends the lot. For a barter, `in_return` is what we want back, and as many pieces are sent.
    void accept(Instant now, LotContents in_return);
    [[nodiscard]] bool can_offer() const { return stage_ == Stage::travelling && sent_ && (!is_barter() || received_); }
    /// Takes what the lot needs from the session's remainder, which must cover that.
    void offer(Instant now);
    /// Tells the buyer, and ends the order unless its offer is made.
    void refuse(Instant now, RefusalReason reason);
    /// Ends it without a word, because the buyer cancelled or left. An offer that has left stands all the same.
    void abandon(Instant now);

private:
    void step(Instant now) override;
    void reserve_spool();
    void move_lots(Instant now);
    void offer_stored(Instant now, Result<SaleRecord> stored);
    void erase_unsent_offer();

    OrderId id_;
    Memo memo_;
    LotContents goods_;
    LotContents return_goods_;
    Price rate_;
    Credits price_;
    std::shared_ptr<SetupCheck> check_;
    Stage stage_ = Stage::queued;
    /// When the order has queued too long, and later when the signature is overdue.
    Instant due_;
    LotKeys keys_;
    std::optional<SpoolId> spool_;
    std::optional<Manifest> sent_;
    std::optional<Manifest> received_;
    /// A record that must go again, because its offer never left.
    std::optional<ContractId> unsent_offer_;
    std::optional<ContractId> offered_;
};

} // namespace quid
