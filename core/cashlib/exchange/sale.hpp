#pragma once

#include "quid/cashlib/exchange/settlement.hpp"

namespace quid {

/// The seller's side of a contract. It reveals the key and takes the payment. Without one it makes a claim, and
/// collects the award when the complaint window has passed.
class Sale final : public Settlement {
public:
    Sale(Services const& services, SaleRecord record, std::shared_ptr<Counterpart> counterpart, Instant now);

    [[nodiscard]] SaleRecord const& record() const { return record_; }
    [[nodiscard]] Contract const& contract() const { return record_.agreement.value.contract; }
    [[nodiscard]] std::optional<ReceivedLot> const& incoming() const override { return record_.return_goods; }
    [[nodiscard]] bool is_paid() const { return banked_ || (record_.return_goods && record_.return_goods->key); }
    /// The wallet holds the buyer's coins, and the bank has the last word on them.
    [[nodiscard]] bool is_banked() const { return banked_; }
    [[nodiscard]] bool is_disputed() const { return claiming_ && !is_paid() && contract().price > Credits{}; }
    [[nodiscard]] bool claim_stands() const { return draw_ && draw_->empty(); }
    [[nodiscard]] Instant award_due() const { return contract().deadline + record_.setup.facts.windows.complaint; }

    /// The key is of use only to the buyer, so it can be shown on any connection that might be the buyer's.
    void reveal_to(Counterpart const& peer) const;
    void payment_arrived(Instant now, Payment const& payment, std::shared_ptr<Counterpart> sender);

private:
    struct Offer {
        std::variant<Endorsements, Releases, StreamKey> value;
        /// Null for the arbiter.
        std::shared_ptr<Counterpart> sender;
    };

    void step(Instant now) override;
    void bank_coins(Instant now);
    void inspect_return_goods();
    void keep_key(Instant now);
    /// Takes the offer off the table. True if it was good.
    bool conclude_offer(Instant now, Result<> const& verdict);
    void watch_buyer(Instant now);
    void open_claim();
    void show_piece();
    void claim_answered(Result<DisputeAnswer> const& answer);
    void collect_award();

    SaleRecord record_;
    std::optional<Offer> offer_;
    /// Checked, but not stored yet.
    std::optional<StreamKey> right_key_;
    /// Who is owed a receipt once the payment is stored.
    std::shared_ptr<Counterpart> payer_;
    /// The drawn positions that the arbiter still wants to see.
    std::optional<std::vector<std::uint32_t>> draw_;
    std::shared_ptr<PieceEvidence const> wrong_piece_;
    Instant payment_due_;
    bool claiming_ = false;
    bool banked_ = false;
    bool lost_ = false;
};

} // namespace quid
