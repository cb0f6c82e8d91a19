#pragma once

#include "quid/cashlib/exchange/settlement.hpp"

namespace quid {

/// The buyer's side of a contract. It pays only for a key under which every piece is right. Without one it watches the
/// arbiter's feed, fetches the key of a claim, and voids the claim if a piece is wrong.
///
///     AwaitingKey -> CheckingKey -> KeepingKey -> Paying -> Delivering
///          |           ^      |
///          v           |      v
///     WatchingClaims -> FetchingKey    Complaining -> AwaitingVerdict        each of these can lead to GivingUp
class Purchase final : public Settlement {
public:
    Purchase(Services const& services, PurchaseRecord record, std::shared_ptr<Counterpart> counterpart, Instant now);

    [[nodiscard]] PurchaseRecord const& record() const { return record_; }
    [[nodiscard]] Contract const& contract() const { return record_.agreement.value.contract; }
    [[nodiscard]] std::optional<ReceivedLot> const& incoming() const override { return record_.goods; }
    /// From then on the price is in the totals.
    [[nodiscard]] bool has_right_key() const { return !record_.goods || record_.goods->key; }
    [[nodiscard]] bool is_disputed() const;
    [[nodiscard]] bool is_complaining() const { return is_in<Complaining>() || is_in<AwaitingVerdict>(); }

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

    struct AwaitingKey {
        static constexpr std::string_view name = "awaiting the key";
        Instant due;
    };
    struct CheckingKey {
        static constexpr std::string_view name = "checking a key";
        OfferedKey offered;
        bool is_late = false;
    };
    struct KeepingKey {
        static constexpr std::string_view name = "storing the right key";
        OfferedKey right;
    };
    struct Paying {
        static constexpr std::string_view name = "paying";
        std::shared_ptr<Counterpart> payee;
    };
    struct Delivering {
        static constexpr std::string_view name = "saving the pieces and awaiting the receipt";
    };
    struct WatchingClaims {
        static constexpr std::string_view name = "watching for a claim";
        Instant next_look;
    };
    struct FetchingKey {
        static constexpr std::string_view name = "fetching the claim's key";
    };
    struct Complaining {
        static constexpr std::string_view name = "complaining of a wrong piece";
        std::shared_ptr<PieceEvidence const> wrong_piece;
    };
    /// The claim's key is of no use to us, and there is nothing more that we can show.
    struct AwaitingVerdict {
        static constexpr std::string_view name = "awaiting the verdict";
        Instant next_look;
    };
    struct GivingUp {
        static constexpr std::string_view name = "closing without the pieces";
        /// What it cost us all the same.
        std::optional<Credits> loss;
    };
    using State = std::variant<AwaitingKey, CheckingKey, KeepingKey, Paying, Delivering, WatchingClaims, FetchingKey,
                               Complaining, AwaitingVerdict, GivingUp>;

    template <class Some>
    [[nodiscard]] bool is_in() const {
        return std::holds_alternative<Some>(state_);
    }
    void enter(State next) { change(state_, std::move(next)); }

    void step(Instant now) override;
    void take_offered_key();
    void act(Instant now, AwaitingKey& state);
    void act(Instant now, CheckingKey& state);
    void act(Instant now, KeepingKey& state);
    void act(Instant now, Paying& state);
    void act(Instant now, Delivering& state);
    void act(Instant now, WatchingClaims& state);
    void act(Instant now, FetchingKey& state);
    void act(Instant now, Complaining& state);
    void act(Instant now, AwaitingVerdict& state);
    void act(Instant now, GivingUp& state);

    void key_checked(Instant now, OfferedKey const& offered, Result<std::optional<PieceEvidence>> wrong_piece);
    void look_at_claims(Instant now, Instant& next_look);
    void act_on(Instant now, ClaimNews const& news);
    void give_up_unpaid(Instant now, std::string_view why);
    [[nodiscard]] std::string seller() const { return counterpart_->described_as("seller"); }

    PurchaseRecord record_;
    State state_;
    /// What peers have sent, until a state takes it.
    std::optional<OfferedKey> offered_;
    bool has_receipt_ = false;
};

} // namespace quid
