#pragma once

#include "quid/cashlib/exchange/settlement.hpp"

namespace quid {

/// The buyer's side of a contract. It pays only for a key under which every piece is right. If the seller fails it, it
/// gets the key from the arbiter, and then confirms the claim or voids it. If that is too late, it watches the
/// arbiter's feed for a claim by the seller.
///
///     AwaitingKey -> CheckingKey -> KeepingKey -> Paying -> AwaitingReceipt -> Delivering
///          |          ^  |    ^          |                       |                ^
///          v          |  v    |          v                       v                |
///      Resolving -----' Complaining    Confirming <--------- Resolving            |
///          |                  |          '----------------------------------------'
///          v                  |
///     WatchingClaims -> FetchingKey
///
/// After a restart it begins at CheckingLot. Without a right key it ends in GivingUp, perhaps after AwaitingVerdict.
class Purchase final : public Settlement {
public:
    Purchase(Services const& services, PurchaseRecord record, std::shared_ptr<Counterpart> counterpart, Instant now);

    [[nodiscard]] PurchaseRecord const& record() const { return record_; }
    [[nodiscard]] std::optional<ReceivedLot> const& incoming() const override { return record_.goods; }
    /// The incoming pieces are expected, and must not be fetched elsewhere.
    [[nodiscard]] bool holds_pieces() const;
    /// From then on the price is in the totals.
    [[nodiscard]] bool has_right_key() const { return !record_.goods || record_.goods->key; }
    /// The seller has failed us, and we have no right key yet.
    [[nodiscard]] bool is_disputed() const { return failed_since_ && !has_right_key(); }
    [[nodiscard]] bool is_complaining() const { return is_in<Complaining>() || is_in<AwaitingVerdict>(); }
    /// Only the arbiter's deadlines, or a claim by the seller, can end it.
    [[nodiscard]] bool is_only_waiting() const { return is_in<WatchingClaims>() || is_in<AwaitingVerdict>(); }
    /// It has something left to say to the seller or the arbiter.
    [[nodiscard]] bool is_unsettled() const { return !is_only_waiting() && !is_in<Delivering>(); }
    /// A message from the seller is due.
    [[nodiscard]] bool awaits_seller() const;
    /// When the pieces will have waited too long for their key. Nothing while the arbiter may be about to give it.
    [[nodiscard]] std::optional<Instant> overdue_at() const;

    void key_revealed(Instant now, StreamKey const& key);
    void receipt_arrived(Instant now);
    /// Waits no longer for the seller.
    void hurry() { seller_due_ = {}; }
    /// The pieces are being fetched elsewhere. We still pay if the seller makes a sound claim, but make none for it.
    void replace(Instant now);

private:
    enum class KeySource : std::uint8_t { seller, arbiter };

    struct AwaitingKey {
        static constexpr std::string_view name = "awaiting the key";
    };
    /// Resolving for ciphertext that a power cut took would pay for nothing.
    struct CheckingLot {
        static constexpr std::string_view name = "checking the stored pieces";
    };
    struct CheckingKey {
        static constexpr std::string_view name = "checking a key";
        StreamKey key;
        KeySource source{};
    };
    struct KeepingKey {
        static constexpr std::string_view name = "storing the right key";
        CheckingKey right;
    };
    struct Paying {
        static constexpr std::string_view name = "paying";
    };
    struct AwaitingReceipt {
        static constexpr std::string_view name = "awaiting the receipt";
    };
    struct Resolving {
        static constexpr std::string_view name = "resolving at the arbiter";
    };
    struct Confirming {
        static constexpr std::string_view name = "confirming to the arbiter";
    };
    struct Delivering {
        static constexpr std::string_view name = "saving the pieces";
    };
    struct WatchingClaims {
        static constexpr std::string_view name = "watching for a claim";
    };
    struct FetchingKey {
        static constexpr std::string_view name = "fetching the claim's key";
    };
    struct Complaining {
        static constexpr std::string_view name = "complaining of a wrong piece";
        std::shared_ptr<PieceEvidence const> wrong_piece;
    };
    /// No key is of use to us, and there is nothing more that we can show.
    struct AwaitingVerdict {
        static constexpr std::string_view name = "awaiting the verdict";
    };
    struct GivingUp {
        static constexpr std::string_view name = "closing without the pieces";
        /// What it cost us all the same.
        std::optional<Credits> loss;
    };
    using State =
        std::variant<AwaitingKey, CheckingLot, CheckingKey, KeepingKey, Paying, AwaitingReceipt, Resolving, Confirming,
                     Delivering, WatchingClaims, FetchingKey, Complaining, AwaitingVerdict, GivingUp>;

    template <class Some>
    [[nodiscard]] bool is_in() const {
        return std::holds_alternative<Some>(state_);
    }
    void enter(State next) { change(state_, std::move(next)); }

    void step(Instant now) override;
    void act(Instant now, AwaitingKey& state);
    void act(Instant now, CheckingLot& state);
    void act(Instant now, CheckingKey& state);
    void act(Instant now, KeepingKey& state);
    void act(Instant now, Paying& state);
    void act(Instant now, AwaitingReceipt& state);
    void act(Instant now, Resolving& state);
    void act(Instant now, Confirming& state);
    void act(Instant now, Delivering& state);
    void act(Instant now, WatchingClaims& state);
    void act(Instant now, FetchingKey& state);
    void act(Instant now, Complaining& state);
    void act(Instant now, AwaitingVerdict& state);
    void act(Instant now, GivingUp& state);

    [[nodiscard]] bool has_waited_for_seller(Instant now) const;
    void key_checked(Instant now, CheckingKey const& checked, Result<std::optional<PieceEvidence>> wrong_piece);
    void lose_ciphertext(Instant now, Error const& error);
    void resolved(Instant now, Result<DisputeAnswer> const& answer);
    void act_on(Instant now, ClaimNews const& news);
    /// The same as `outcome`, unless it is a wage.
    [[nodiscard]] Outcome own_outcome(Instant now, Tally const& tally, PieceList acquired = {}) const;
    void give_up_unpaid(Instant now, std::string_view why);
    [[nodiscard]] std::string seller() const { return counterpart_->described_as("seller"); }

    PurchaseRecord record_;
    State state_;
    Instant seller_due_;
    std::optional<Instant> failed_since_;
    /// The seller's key, until a state takes it. Only its first one counts.
    std::optional<StreamKey> revealed_;
    bool has_seller_revealed_ = false;
    bool has_receipt_ = false;
    /// A request of ours may have opened the claim, even if no answer came.
    bool has_tried_to_resolve_ = false;
    bool is_record_stale_ = false;
};

} // namespace quid
