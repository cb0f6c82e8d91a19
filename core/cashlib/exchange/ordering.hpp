#pragma once

#include "quid/cashlib/exchange/promise.hpp"

namespace quid {

struct OrderPlan {
    OrderId id{};
    Memo memo;
    LotContents goods;
    Price rate{};
    Credits price{};
    bool is_wage = false;
};

/// The buyer's side of one lot, up to its signed contract. Its session decides when it is placed and when it is
/// signed, because a lot may be paid for by the remainder of the one before.
class Ordering final : public Exchange {
public:
    enum class Stage : std::uint8_t { preparing, placed, travelling, signing, contracted, failed };

    /// In a barter, `promise` is the session's collateral.
    Ordering(Services const& services, std::shared_ptr<Counterpart> counterpart, OrderPlan plan,
             std::shared_ptr<Promise> promise, Instant now);

    [[nodiscard]] Stage stage() const { return stage_; }
    [[nodiscard]] OrderPlan const& plan() const { return plan_; }
    [[nodiscard]] bool is_barter() const { return plan_.memo.kind == TradeKind::barter; }
    /// Not signed and not given up.
    [[nodiscard]] bool is_live() const { return stage_ < Stage::signing; }
    /// It shares the session's running total. A wage pays for itself.
    [[nodiscard]] bool is_priced_in_turn() const { return is_live() && !is_barter() && !plan_.is_wage; }
    [[nodiscard]] Promise const& promise() const { return *promise_; }
    [[nodiscard]] Instant started() const { return started_; }
    [[nodiscard]] bool owes_a_lot() const { return stage_ == Stage::travelling && is_barter() && received_ && !sent_; }
    [[nodiscard]] bool was_placed() const { return was_placed_; }
    /// The offer was not for what we hold, or not for our date. A bad link can cause that, so nobody is blamed.
    [[nodiscard]] bool was_mismatched() const { return was_mismatched_; }
    [[nodiscard]] bool disk_failed() const { return disk_failed_; }
    [[nodiscard]] std::optional<RefusalReason> refusal() const { return refusal_; }

    [[nodiscard]] bool can_place() const;
    void place(Instant now);
    /// `return_goods` are the pieces that the acceptance names.
    void accepted(Instant now, Acceptance const& acceptance, LotContents const& return_goods);
    void offered(Instant now, Signed<Contract> const& offer);
    void refused(Instant now, RefusalReason reason);
    [[nodiscard]] bool can_sign() const;
    void sign(Instant now);
    /// Ends the order, unless it is signed.
    void withdraw(Instant now);

private:
    void step(Instant now) override;
    void reserve_spool();
    void move_lots(LotContents const& return_goods);
    void signed_and_stored(Instant now, Result<PurchaseRecord> stored);
    void cancel_mismatch(Instant now, std::string_view why);
    void fail_on_disk(Instant now, std::string_view task, Error const& error);

    OrderPlan plan_;
    std::shared_ptr<Promise> promise_;
    Stage stage_ = Stage::preparing;
    Instant started_;
    Instant answer_due_;
    std::optional<SpoolId> spool_;
    std::optional<Signed<Contract>> offer_;
    std::optional<Manifest> received_;
    std::optional<StreamKey> return_key_;
    std::optional<Manifest> sent_;
    std::optional<RefusalReason> refusal_;
    bool was_placed_ = false;
    bool was_mismatched_ = false;
    bool disk_failed_ = false;
};

} // namespace quid
