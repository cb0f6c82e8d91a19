#pragma once

#include "quid/tests/model_check/engine/invariant.hpp"
#include "quid/tests/model_check/engine/world.hpp"

namespace quid::test::model {

/// Watches a run, and throws a Violation. It goes by the keys, pieces and coins that moved, and not by what the
/// members' own totals say.
class Referee {
public:
    explicit Referee(World& world);

    void saw_record(Trader& member, ExchangeRecord const& record);
    void saw_message(Message const& message);
    void saw_delivery(Trader const& member, ReceivedLot const& lot);
    void saw_job(Trader const& member, Lane lane);

    /// Whenever time is about to pass.
    void check();
    /// An honest member lacks a piece that it could get from the other.
    [[nodiscard]] bool is_progress_owed() const;
    /// Nothing more will happen.
    [[nodiscard]] bool is_over();
    void check_at_rest();

private:
    struct Work {
        int stores = 0;
        int proofs = 0;
        int requests = 0;
    };

    /// What it still holds, or nothing.
    [[nodiscard]] static std::string_view hold_of(Trader& member);
    /// It was away when that window ended.
    [[nodiscard]] bool missed(Trader const* member, Instant end) const;
    [[nodiscard]] bool is_seller_excused(Deal const& deal) const;
    void check_blame(Trader const& member) const;
    void check_work(Trader const& member);
    void check_money();
    void check_fairness(Trader& member) const;
    void check_paid_once(Trader const& member) const;

    World& world_;
    Pseudonym const attacker_;
    std::map<Trader const*, Work> work_;
};

} // namespace quid::test::model
