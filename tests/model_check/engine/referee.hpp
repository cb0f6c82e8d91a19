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
    /// The giver has the link, and nobody has used it.
    void saw_open_gift() const;
    /// A user is told that the account has got the gift.
    void saw_gift_taken(Trader const& member, Credits amount);

    /// Whenever time is about to pass.
    void check();
    /// An honest member lacks a piece that it could get from another, or a subplot has not ended.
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
    [[nodiscard]] std::string_view hold_of(Trader& member) const;
    [[nodiscard]] bool is_subplot_open() const;
    [[nodiscard]] Credits gift_pool() const;
    /// What its account has received less what it has given, by its machines' histories.
    [[nodiscard]] Credits gifts_of(Trader const& owner) const;
    [[nodiscard]] bank::AccountSummary account_of(Trader const& member) const;
    /// It was away when that window ended.
    [[nodiscard]] bool missed(Trader const* member, Instant end) const;
    [[nodiscard]] bool is_seller_excused(Deal const& deal) const;
    void check_blame(Trader const& member) const;
    void check_work(Trader const& member);
    void check_trust(Trader& member) const;
    void check_gift() const;
    void check_money();
    void check_fairness(Trader const& member) const;
    void check_paid_once(Trader const& member) const;

    World& world_;
    Pseudonym const attacker_;
    std::map<Trader const*, Work> work_;
    int pauses_ = 0;
    std::optional<std::pair<Trader const*, Credits>> taking_;
};

} // namespace quid::test::model
