#pragma once

#include "quid/cashlib/exchange/settlement.hpp"

namespace quid {

/// The seller's side of a contract. It reveals the key and takes the payment. Without one it makes a claim, and
/// collects the award when the complaint window has passed.
///
///     AwaitingPayment -> CheckingPayment -> Banked, or in a barter KeepingKey -> Delivering
///          |                   ^
///          v                   |
///     Claiming ---------> AwaitingAward          each of these can lead to GivingUp
class Sale final : public Settlement {
public:
    Sale(Services const& services, SaleRecord record, std::shared_ptr<Counterpart> counterpart, Instant now);

    [[nodiscard]] SaleRecord const& record() const { return record_; }
    [[nodiscard]] Contract const& contract() const { return record_.agreement.value.contract; }
    [[nodiscard]] std::optional<ReceivedLot> const& incoming() const override { return record_.return_goods; }
    [[nodiscard]] bool is_paid() const { return is_banked() || is_in<Delivering>(); }
    /// The wallet holds the buyer's coins, and the bank has the last word on them.
    [[nodiscard]] bool is_banked() const { return is_in<Banked>(); }
    [[nodiscard]] bool is_disputed() const { return is_or_was_in<Claiming>() || claim_stands(); }
    [[nodiscard]] bool claim_stands() const { return is_or_was_in<AwaitingAward>(); }
    [[nodiscard]] Instant award_due() const { return contract().deadline + record_.setup.facts.windows.complaint; }

    /// The key is of use only to the buyer, so it can be shown on any connection that might be the buyer's.
    void reveal_to(Counterpart const& peer) const;
    void payment_arrived(Instant now, Payment const& payment, std::shared_ptr<Counterpart> sender);

private:
    struct Tender {
        std::variant<Endorsements, Releases, StreamKey> value;
        /// Null for the arbiter.
        std::shared_ptr<Counterpart> sender;
    };

    struct AwaitingPayment {
        static constexpr std::string_view name = "awaiting the payment";
        Instant due;
    };
    /// There is no coin to claim. Until the deadline the buyer can still come back for its key.
    struct Lapsing {
        static constexpr std::string_view name = "keeping the key until the deadline";
    };
    struct Claiming {
        static constexpr std::string_view name = "making a claim";
        /// The drawn position that the arbiter wants next. Without one, opening the claim says what it wants.
        std::optional<std::uint32_t> wanted;
    };
    struct AwaitingAward {
        static constexpr std::string_view name = "awaiting the award";
        /// In a barter, a piece that the awarded key gets wrong.
        std::shared_ptr<PieceEvidence const> wrong_piece;
    };
    struct GivingUp {
        static constexpr std::string_view name = "closing unpaid";
    };
    /// The states in which a payment is welcome.
    using Unpaid = std::variant<AwaitingPayment, Lapsing, Claiming, AwaitingAward, GivingUp>;

    struct CheckingPayment {
        static constexpr std::string_view name = "checking a payment";
        Tender tender;
        /// Anyone can send a bad payment, and that must not set a claim back.
        Unpaid interrupted;
    };
    struct Banked {
        static constexpr std::string_view name = "paid";
    };
    struct KeepingKey {
        static constexpr std::string_view name = "storing the buyer's key";
        Tender right;
    };
    struct Delivering {
        static constexpr std::string_view name = "saving the buyer's pieces";
    };
    using State = std::variant<AwaitingPayment, Lapsing, Claiming, AwaitingAward, GivingUp, CheckingPayment, Banked,
                               KeepingKey, Delivering>;

    template <class Some>
    [[nodiscard]] bool is_in() const {
        return std::holds_alternative<Some>(state_);
    }
    template <class Some>
    [[nodiscard]] bool is_or_was_in() const {
        auto const* const checking = std::get_if<CheckingPayment>(&state_);
        return checking != nullptr ? std::holds_alternative<Some>(checking->interrupted) : is_in<Some>();
    }
    void enter(State next) { change(state_, std::move(next)); }

    void step(Instant now) override;
    void take_tender();
    void act(Instant now, AwaitingPayment& state);
    void act(Instant now, Lapsing& state);
    void act(Instant now, Claiming& state);
    void act(Instant now, AwaitingAward& state);
    void act(Instant now, GivingUp& state);
    void act(Instant now, CheckingPayment& state);
    void act(Instant now, Banked& state);
    void act(Instant now, KeepingKey& state);
    void act(Instant now, Delivering& state);

    void begin_claim(Instant now);
    void show_piece(std::uint32_t position);
    void claim_answered(Instant now, Result<DisputeAnswer> const& answer);
    void bank_coins(Instant now, Tender const& tender);
    void inspect_return_goods(Tender const& tender);
    void reject_payment(Instant now, Error const& error);
    void acknowledge(Instant now, Tender const& tender);
    void give_up(Instant now, std::string_view why);
    [[nodiscard]] std::string buyer() const { return counterpart_->described_as("buyer"); }

    SaleRecord record_;
    State state_;
    /// What a peer has sent, until a state takes it.
    std::optional<Tender> tendered_;
};

} // namespace quid
