#pragma once

#include "quid/cashlib/exchange/settlement.hpp"

namespace quid {

/// The buyer's side of a contract. It pays only for a key under which every piece is right. Without one it watches the
/// arbiter's feed, fetches the key of a claim, and voids the claim if a piece is wrong.
class Purchase final : public Settlement {
public:
    Purchase(Services const& services, PurchaseRecord record, std::shared_ptr<Counterpart> counterpart, Instant now);

    [[nodiscard]] PurchaseRecord const& record() const { return record_; }
    [[nodiscard]] Contract const& contract() const { return record_.agreement.value.contract; }
    [[nodiscard]] std::optional<ReceivedLot> const& incoming() const override { return record_.goods; }
    /// From then on the price is in the totals.
    [[nodiscard]] bool has_right_key() const { return !record_.goods || record_.goods->key; }
    [[nodiscard]] bool is_disputed() const { return disputed_ && !has_right_key(); }
    [[nodiscard]] bool is_complaining() const { return claim_is_wrong_; }

    /// Repeats a contract that may have been lost with its connection. It is of use only to the seller.
    void recommit_to(Instant now, Counterpart const& peer) const;
    /// `sender` may be a later connection than the one on which the contract was made.
    void key_revealed(Instant now, StreamKey const& key, std::shared_ptr<Counterpart> sender);
    void receipt_arrived(Instant now);

private:
    struct OfferedKey {
        StreamKey key;
        /// Null for the arbiter.
        std::shared_ptr<Counterpart> sender;
    };

    void step(Instant now) override;
    void inspect_goods();
    void keep_key(Instant now);
    void pay(Instant now);
    void wrap_up(Instant now);
    void watch_seller(Instant now);
    void act_on(Instant now, ClaimNews const& news);
    void fetch_key();
    void complain();

    PurchaseRecord record_;
    std::optional<OfferedKey> offered_;
    /// Checked, but not stored yet.
    std::optional<StreamKey> right_key_;
    std::shared_ptr<Counterpart> payee_;
    std::shared_ptr<PieceEvidence const> wrong_piece_;
    Instant key_due_;
    Instant next_look_at_feed_;
    bool disputed_ = false;
    bool claim_is_wrong_ = false;
    bool claim_is_void_ = false;
    bool receipt_ = false;
};

} // namespace quid
