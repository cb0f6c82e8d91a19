// The invariants of machines and gifts.
#include "quid/tests/model_check/engine/referee.hpp"

namespace quid::test::model {

using wallet::GiftState;
using wallet::LineKind;

namespace {

Credits sum_of_lines(Trader const& member, LineKind kind) {
    Credits sum{};
    for (auto const& line : member.wallet->history()) {
        sum += line.kind == kind ? line.change : Credits{};
    }
    return sum;
}

} // namespace

Credits Referee::gift_pool() const {
    auto& bank = *world_.bazaar.economy.bank;
    auto pool = bank.audit().balances;
    for (auto const& account : bank.accounts()) {
        pool -= account.balance;
    }
    return pool;
}

void Referee::saw_open_gift() const {
    demand(gift_pool() == gift_amount && world_.buyer.total() == world_.credit - count(gift_amount),
           Invariant::conservation, "with a gift of {} open, the pool holds {} and the giver {}", gift_amount,
           gift_pool(), world_.buyer.total());
}

void Referee::saw_gift_taken(Trader const& member, Credits amount) {
    demand(!taking_, Invariant::gift_once, "the {} is the second to be told that it has the gift", member.name);
    taking_ = {&member, amount};
}

bool Referee::is_subplot_open() const {
    if (world_.story.subplot == Subplot::removal) {
        return world_.removed == nullptr || world_.buyer.wallet->machines().size() > 1;
    }
    if (!world_.story.has_gift()) {
        return false;
    }
    auto const gifts = world_.buyer.wallet->gifts();
    bool const is_taken = (!gifts.empty() && gifts.front().state == GiftState::taken_back) ||
                          std::ranges::any_of(world_.honest, [](Trader const* member) {
                              return sum_of_lines(*member, LineKind::gift_received) > Credits{};
                          });
    return !is_taken || !world_.claimants.empty();
}

Credits Referee::gifts_of(Trader const& owner) const {
    Credits sum{};
    for (auto const* const machine : world_.machines_of(owner)) {
        sum += sum_of_lines(*machine, LineKind::gift_sent) + sum_of_lines(*machine, LineKind::gift_received);
    }
    return sum;
}

void Referee::check_gift() const {
    auto const& giver = world_.buyer;
    auto const sent = -sum_of_lines(giver, LineKind::gift_sent);
    Trader const* taker = nullptr;
    for (auto const* const member : world_.honest) {
        if (auto const got = sum_of_lines(*member, LineKind::gift_received); got != Credits{}) {
            demand(taker == nullptr && got == sent, Invariant::gift_once,
                   "of a gift of {}, the {} counts {} as its own{}", sent, member->name, got,
                   taker != nullptr ? ", and so does another" : "");
            taker = member;
        }
    }
    // A gift that is taken back before it has any coins leaves no lines.
    taker = sent == Credits{} ? &giver : taker;
    demand(taker != nullptr && gift_pool() == Credits{}, Invariant::gift_once, "the pool still holds {} of the gift",
           gift_pool());
    demand(taker == &giver || sent == gift_amount, Invariant::gift_once, "the {} got only a part of the gift",
           taker->name);
    demand(!taking_ || *taking_ == std::pair(taker, sent), Invariant::gift_once,
           "a user was told of a gift that the wallet does not have");
    for (auto const* const owner : world_.owners()) {
        demand(world_.worth_of(*owner) == world_.credit + count(gifts_of(*owner)), Invariant::gift_once,
               "gifts brought the {} {} credits, and it went from {} to {}", owner->name, gifts_of(*owner),
               world_.credit, world_.worth_of(*owner));
    }
    or_throw(giver.wallet->look_up_gifts());
    demand(giver.wallet->gifts().at(0).state == (taker == &giver ? GiftState::taken_back : GiftState::received),
           Invariant::gift_once, "the giver's list does not say who has the gift");
}

void Referee::check_trust(Trader& member) const {
    if (&member != world_.removed) {
        member.wallet->audit(world_.now(), wallet::AuditEffort::if_news);
    }
    auto const fault = member.wallet->ledger_report(world_.now()).fault;
    demand(!fault, Invariant::no_blame, "the {} finds fault with the bank: {}", member.name, fault ? fault->what : "");
    auto const status = member.wallet->status();
    demand(!status.superseded && status.removed == (&member == world_.removed), Invariant::no_blame,
           "the {} is wrong about whether it still has its account", member.name);
    demand(status.removed || status.bank_problem.empty(), Invariant::no_error, "the {} is left with a problem: {}",
           member.name, status.bank_problem);
}

} // namespace quid::test::model
