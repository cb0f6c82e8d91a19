// The machines of an account: their visits, and how they are linked and removed.
#include "quid/cashlib/bank/teller.hpp"

namespace quid::bank {
namespace {

/// Far more than a bank can forget, and too few for a thief with the phrase to use all numbers up.
constexpr std::uint64_t most_unseen_restores = 1024;

} // namespace

std::optional<Roster> Teller::roster(Instant now, AccountNumber account) {
    auto const machines = store_.machines().all(account);
    if (machines.size() == 1) {
        return std::nullopt;
    }
    Roster roster{.highest = machines.back().id.number};
    for (auto const& machine : machines) {
        if (machine.state != MachineState::former) {
            bool const has_expired = machine.state == MachineState::awaited && !machine.is_in_use(now);
            roster.machines.push_back({machine.id.number, machine.request_key,
                                       has_expired ? MachineState::expired : machine.state, machine.next_withdrawal,
                                       machine.withdrawn, machine.last_seen, machine.last_visit.value_or(Visit{}).note,
                                       machine.removal});
        }
    }
    return roster;
}

Refusal Teller::refuse_removed(Instant now, MachineId machine, MemberRequest::Order const& order) {
    if (auto const* const deposit = std::get_if<Deposit>(&order)) {
        std::ignore = serve(now, Caller{store_.account(machine.account).value(), machine}, *deposit);
    }
    return Refusal::removed;
}

Reply Teller::serve(Instant now, Caller const& caller, Visit const& visit) {
    return store_.transact_for(caller.number, {}, [&]() -> Reply {
        auto machine = store_.machines().find(caller.machine).value();
        if (machine.state != MachineState::linked) {
            return Refusal::removed;
        }
        if (auto const last = machine.last_visit.value_or(Visit{});
            visit.generation != last.generation || visit.token != last.token) {
            if (visit.generation <= last.generation) {
                return Refusal::superseded;
            }
            if (visit.generation.restores - last.generation.restores > most_unseen_restores) {
                return Refusal::invalid;
            }
            machine.last_visit = visit;
            machine.last_seen = now;
            machine.parcel.reset();
            store_.machines().save(machine);
            store_.machines().note_seen(caller.number, now);
        }
        Bookkeeper(store_, scheme_, now).pay_debts(caller.number);
        return slip(now, caller.machine, visit, {.roster = roster(now, caller.number)});
    });
}

Reply Teller::serve(Instant now, Caller const& caller, LinkMachine const& order) {
    if (caller.machine.number != MachineNumber::first || order.number <= MachineNumber::first) {
        return Refusal::invalid;
    }
    if (caller.closed) {
        return Refusal::closed;
    }
    return store_.transact([&]() -> Reply {
        if (store_.account(caller.number).value().key != caller.key) {
            return Refusal::replaced;
        }
        auto machines = store_.machines();
        MachineId const id{caller.number, order.number};
        if (auto const known = machines.find(id)) {
            if (known->ticket != order.ticket) {
                return Refusal::out_of_turn;
            }
        } else if (std::cmp_greater_equal(
                       std::ranges::count_if(machines.all(caller.number),
                                             [&](Machine const& machine) { return machine.is_in_use(now); }),
                       max_machines)) {
            return Refusal::too_many_machines;
        } else if (machines.with_ticket(order.ticket)) {
            return Refusal::invalid;
        } else {
            machines.add({.id = id,
                          .state = MachineState::awaited,
                          .request_key = order.request_key,
                          .ticket = order.ticket,
                          .parcel = order.parcel,
                          .link_expires = now + machine_link_lifetime});
        }
        return slip(now, caller.machine, order, {.roster = roster(now, caller.number)});
    });
}

Reply Teller::serve(Instant now, ParcelRequest const& request) {
    auto const ticket = hash_of_ticket(request.ticket);
    if (!store_.machines().with_ticket(ticket)) {
        return Refusal::unknown_link;
    }
    return store_.transact([&]() -> Reply {
        auto machine = store_.machines().with_ticket(ticket).value();
        if (machine.claimed_by && (machine.claimed_by != request.token || !machine.parcel)) {
            return Refusal::used_link;
        }
        if (!machine.is_in_use(now) || !machine.parcel) {
            return Refusal::unknown_link;
        }
        machine.state = MachineState::linked;
        machine.claimed_by = request.token;
        store_.machines().save(machine);
        return ParcelReply{*machine.parcel};
    });
}

Reply Teller::serve(Instant now, Caller const& caller, UnlinkMachine const& order) {
    bool const may_remove = caller.machine.number == MachineNumber::first || caller.machine.number == order.number;
    if (!may_remove || order.number <= MachineNumber::first ||
        !primitives().verify_digest(order.request_key, UnlinkMachine::context(charter()->id()), order.removal)) {
        return Refusal::invalid;
    }
    return store_.transact([&]() -> Reply {
        auto machines = store_.machines();
        MachineId const id{caller.number, order.number};
        if (!machines.find(id)) {
            machines.add({.id = id, .request_key = order.request_key});
        }
        auto machine = machines.find(id).value();
        if (machine.request_key != order.request_key || machine.state == MachineState::former) {
            return Refusal::invalid;
        }
        machine.state = MachineState::removed;
        machine.removal = order.removal;
        machine.parcel.reset();
        machine.last_visit.reset();
        machines.save(machine);
        return slip(now, caller.machine, order, {.roster = roster(now, caller.number)});
    });
}

} // namespace quid::bank
