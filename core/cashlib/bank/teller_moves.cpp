// An account's move to new keys, after its phrase has leaked.
#include "quid/cashlib/bank/teller.hpp"
#include "quid/cashlib/community/timing.hpp"

namespace quid::bank {

Refusal Teller::refuse_stranger(Instant now, Signed<MemberRequest> const& request) {
    auto const former = store_.former_key(request.value.account);
    if (!former || request.value.community != charter()->id()) {
        return Refusal::unknown_account;
    }
    if (request.value.machine == MachineNumber::first) {
        return primitives().verify(former->request_key, request) ? Refusal::replaced : Refusal::unknown_account;
    }
    auto const machine = store_.machines().find({former->account, request.value.machine});
    return machine && primitives().verify(machine->request_key, request)
               ? refuse_removed(now, machine->id, request.value.order)
               : Refusal::unknown_account;
}

bool Teller::is_ticket_of(Account const& account, ecash::Ticket const& ticket, ecash::TicketNonce const& nonce) {
    // A sale that began before a move is paid after it.
    return ticket == ecash::ticket_for(account.key, nonce) ||
           std::ranges::any_of(store_.moves(account.number),
                               [&](PastMove const& move) { return ticket == ecash::ticket_for(move.former, nonce); });
}

std::optional<Refusal> Teller::objection_to(Instant now, Account const& asker, Move const& move) {
    auto const account = store_.account(asker.number).value();
    if (account.key != asker.key) {
        return Refusal::replaced;
    }
    if (account.frozen || account.revoked) {
        return Refusal::frozen;
    }
    if (store_.debt_of(account.number) > Credits{}) {
        return Refusal::in_debt;
    }
    if (auto const moves = store_.moves(account.number);
        !moves.empty() && now < moves.front().time + time_between_moves) {
        return Refusal::too_soon;
    }
    // The coins of another machine would be lost with the former key.
    auto const machines = store_.machines().all(account.number);
    if (move.next_withdrawal != machines.front().next_withdrawal || move.withdrawn != account.withdrawn ||
        std::any_of(machines.begin() + 1, machines.end(), [&](Machine const& other) { return other.is_in_use(now); })) {
        return Refusal::out_of_turn;
    }
    if (store_.account(move.account) || store_.former_key(move.account)) {
        return Refusal::invalid;
    }
    return std::nullopt;
}

Reply Teller::serve(Instant now, Caller const& caller, Move const& move) {
    if (caller.machine.number != MachineNumber::first) {
        return Refusal::invalid;
    }
    if (auto const refusal = objection_to(now, caller, move)) {
        return *refusal;
    }
    auto const known = charter();
    // Without a retirement that wallets believe, the old key's returned coins could still be offered to sellers.
    if (!scheme_.check_account(move.account, move.succession, move.context(known->id(), caller.key)) ||
        !scheme_.check_account(caller.key, move.retirement, community::retirement_context(known->id()))) {
        return Refusal::invalid;
    }
    return store_.transact([&]() -> Reply {
        if (auto const refusal = objection_to(now, caller, move)) {
            return *refusal;
        }
        // Sellers take the old key's coins until they have read the list, and those payments must find the credit.
        auto const settled = now + community::lease(known->current().windows) + community::time_to_settle(*known);
        store_.add_move({caller.key, move, now}, {caller.number, caller.request_key, settled});
        store_.feed(community::FeedName::revocations)
            .append(encode(community::RevocationEntry{.account = caller.key, .retirement = move.retirement}));
        return store_.moves(caller.number);
    });
}

Reply Teller::serve(Instant /*now*/, Caller const& caller, MovesRequest const& /*request*/) {
    return store_.moves(caller.number);
}

} // namespace quid::bank
