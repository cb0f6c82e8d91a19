#pragma once

#include "quid/cashlib/exchange/settlement.hpp"

namespace quid {

/// The seller's side of a contract, from its offer. It reveals the key for a signature, and takes the payment. The
/// buyer may go to the arbiter instead, so it also watches the arbiter's feed. If a signed contract stays unpaid, it
/// claims.
///
///     Offered -> CheckingCommitment -> AwaitingPayment -> CheckingPayment -> Banked,
///        |                                   |               ^               or in a barter KeepingKey -> Delivering
///        v                                   v               |
///     Collecting <---------------------- Claiming            |
///       ^  |  '----------------------------------------------'
///       |  v
///     AwaitingAward                                          each of these can lead to GivingUp
class Sale final : public Settlement {
public:
    Sale(Services const& services, SaleRecord record, std::shared_ptr<Counterpart> counterpart, Instant now);

    [[nodiscard]] SaleRecord const& record() const { return record_; }
    [[nodiscard]] std::optional<ReceivedLot> const& incoming() const override { return record_.return_goods; }
    /// The incoming pieces are expected, and must not be fetched elsewhere.
    [[nodiscard]] bool holds_pieces(Instant now) const;
    [[nodiscard]] bool is_paid() const { return is_banked() || is_in<Delivering>(); }
    /// The wallet holds the buyer's coins, and the bank has the last word on them.
    [[nodiscard]] bool is_banked() const { return is_in<Banked>(); }
    /// We may have to open a claim for it.
    [[nodiscard]] bool may_claim() const { return (record_.is_signed() || commitment_) && !is_paid(); }
    [[nodiscard]] bool is_disputed() const { return is_or_was_in<Claiming>() || claim_stands(); }
    [[nodiscard]] bool claim_stands() const { return is_or_was_in<Collecting>() || is_or_was_in<AwaitingAward>(); }
    /// The buyer has signed, and its payment is due or being stored.
    [[nodiscard]] bool awaits_buyer() const;
    /// The buyer has its key, and we have neither its payment nor a claim that needs nothing more from us.
    [[nodiscard]] bool is_unsettled() const {
        return is_in<AwaitingPayment>() || is_in<Claiming>() || is_in<Collecting>();
    }
    /// By the arbiter's clock.
    [[nodiscard]] Instant award_due() const { return terms().deadline + windows_.complaint; }

    void commitment_arrived(Instant now, Commitment commitment);
    void payment_arrived(Instant now, Payment const& payment);
    /// Waits no longer for the payment.
    void hurry() { is_hurried_ = true; }

private:
    struct Tender {
        std::variant<Endorsements, Award, StreamKey> value;
        bool is_from_buyer = false;
    };

    struct Offered {
        static constexpr std::string_view name = "offered";
    };
    struct CheckingCommitment {
        static constexpr std::string_view name = "checking the buyer's signature";
    };
    /// A crash may have come between storing the payment and closing the contract.
    struct AskingWallet {
        static constexpr std::string_view name = "looking for the payment";
    };
    struct AwaitingPayment {
        static constexpr std::string_view name = "awaiting the payment";
    };
    struct Claiming {
        static constexpr std::string_view name = "making a claim";
        /// The drawn position that the arbiter wants next. Without one, opening the claim says what it wants.
        std::optional<std::uint32_t> wanted;
    };
    /// The claim exists, and may have won, or win once we have shown every piece.
    struct Collecting {
        static constexpr std::string_view name = "collecting the award";
        std::optional<std::uint32_t> wanted;
        /// In a barter, a piece that the awarded key gets wrong.
        std::shared_ptr<PieceEvidence const> wrong_piece;
    };
    struct AwaitingAward {
        static constexpr std::string_view name = "awaiting the award";
    };
    struct GivingUp {
        static constexpr std::string_view name = "closing unpaid";
    };
    /// The states in which a payment is welcome.
    using Unpaid = std::variant<AwaitingPayment, Claiming, Collecting, AwaitingAward, GivingUp>;

    struct CheckingPayment {
        static constexpr std::string_view name = "checking a payment";
        Tender tender;
        /// A bad payment must not set a claim back.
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
    using State = std::variant<Offered, CheckingCommitment, AskingWallet, AwaitingPayment, Claiming, Collecting,
                               AwaitingAward, GivingUp, CheckingPayment, Banked, KeepingKey, Delivering>;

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
    void act(Instant now, Offered& state);
    void act(Instant now, CheckingCommitment& state);
    void act(Instant now, AskingWallet& state);
    void act(Instant now, AwaitingPayment& state);
    void act(Instant now, GivingUp& state);
    void act(Instant now, CheckingPayment& state);
    void act(Instant now, Banked& state);
    void act(Instant now, KeepingKey& state);
    void act(Instant now, Delivering& state);
    void commitment_checked(Instant now, Result<> const& stored);
    void bank_coins(Instant now, Tender const& tender);
    void inspect_return_goods(Tender const& tender);
    void reject_payment(Instant now, Error const& error);
    void acknowledge(Instant now, Tender const& tender);
    void give_up(Instant now, std::string_view why);
    [[nodiscard]] std::string buyer() const { return counterpart_->described_as("buyer"); }

    // In sale_claims.cpp.
    void act(Instant now, Claiming& state);
    void act(Instant now, Collecting& state);
    void act(Instant now, AwaitingAward& state);
    [[nodiscard]] bool is_time_to_claim(Instant now) const;
    void begin_claim(Instant now);
    void lose_claim(Instant now, std::string_view why);
    /// False if none is due.
    bool inquire_after_barter(Instant now);
    /// False if the feed lists no claim.
    bool follow_feed(Instant now, ClaimNews const& news);
    void show_piece(std::uint32_t position);
    /// Takes the answer to opening a claim, or to showing a piece.
    void progress_reported(Instant now, Result<DisputeAnswer> const& answer);
    void award_answered(Instant now, Collecting const& asked, Result<DisputeAnswer> const& answer);

    SaleRecord record_;
    State state_;
    /// When we last did something that the buyer has to answer.
    Instant waiting_since_;
    /// What the buyer has sent, until a state takes it. Only its first of each counts.
    std::optional<Commitment> commitment_;
    std::optional<Tender> tendered_;
    bool has_buyer_committed_ = false;
    bool has_buyer_paid_ = false;
    bool is_buyer_late_ = false;
    bool is_hurried_ = false;
    int inquiries_ = 0;
};

} // namespace quid
