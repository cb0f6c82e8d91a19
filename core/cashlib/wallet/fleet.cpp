#include "quid/cashlib/wallet/fleet.hpp"

#include "quid/cashlib/community/timing.hpp"

namespace quid::wallet {
namespace {

bank::UnlinkMachine removal_of(Credentials const& machine) {
    auto const& primitives = machine.primitives;
    return {machine.machine, primitives.verifying_key(machine.request_key),
            primitives.sign_digest(machine.request_key, bank::UnlinkMachine::context(machine.charter.id()))};
}

} // namespace

Fleet::Fleet(Context& context, BankClient& bank, Errands& errands, Audit& audit, Sharing& sharing)
    : context_(context), store_(context.store), bank_(bank), errands_(errands), audit_(audit), sharing_(sharing) {
    auto const member = context_.member();
    if (auto const slip = member ? store_.last_slip() : std::nullopt; slip && slip->value.outcome.roster) {
        show_roster(*member, *slip->value.outcome.roster);
    }
}

Result<community::Invite> Fleet::link(Instant now, Credentials const& member) {
    if (!member.is_first_machine()) {
        return fail("only the account's first machine can link another: run `quid link` there");
    }
    if (auto const live = context_.live(); live->is_superseded || live->is_moving) {
        return fail("{}", live->is_moving ? "the account is moving to a new phrase: link the machine once that is done"
                                          : "another folder has the account now: run `quid take-over` first");
    }
    auto const known = store_.fleet().others();
    auto const highest = std::max(roster_.highest, known.empty() ? bank::MachineNumber::first : known.back().number);
    if (highest == bank::MachineNumber::last) {
        return fail("the account has linked as many machines as it ever can");
    }
    auto const number = static_cast<bank::MachineNumber>(format_as(highest) + 1);
    auto const other = member.of_machine(number, context_.scheme);
    community::Invite link{member.charter.current().bank.url, member.charter.id(),
                           context_.scheme.random<community::InviteCode>(), community::LinkKind::machine};
    bank::LinkMachine const order{number, member.primitives.verifying_key(other.request_key),
                                  bank::hash_of_ticket(ticket_of(member.primitives, link)),
                                  seal_parcel(member.primitives, link, {other.seed, {number, member.secret}})};
    auto reply = bank_.exchange(member, BankClient::signed_by(member, order));
    // After a lost reply, or a restore, the next visit tells which numbers are taken.
    context_.live()->wants_visit = true;
    context_.has_work();
    if (auto const* const refusal = reply ? std::get_if<bank::Refusal>(&*reply) : nullptr;
        refusal && *refusal == bank::Refusal::out_of_turn) {
        return fail_for_now("the wallet's list of machines was out of date: try again");
    }
    QUID_TRY(slip, bank_.accept_slip(member, order, std::move(reply)));
    store_.fleet().save(store_.fleet().other(number));
    take_roster(member, slip);
    share_out(now, store_.books().account);
    return link;
}

Result<> Fleet::unlink(Instant now, Credentials const& member, bank::MachineNumber number) {
    if (number == bank::MachineNumber::first) {
        return fail(
            "machine 1 has the recovery phrase, and cannot be removed: `quid restore` puts it on another computer");
    }
    if (number == member.machine) {
        // The first machine would get these coins back only after a hold.
        if (bool const may_pay = context_.live()->is_caught_up(); may_pay) {
            sharing_.give_up_coins(store_.value_in(CoinState::free));
            for (bool more = true; more;) {
                QUID_TRY(has_returned, errands_.return_coins(now, member));
                more = has_returned;
            }
        }
        QUID_CHECK(bank_.slip_for(member, removal_of(member)));
        context_.stop_spending(bank::Refusal::removed);
        return {};
    }
    if (!member.is_first_machine()) {
        return fail("this machine can remove only itself: remove others on the account's first machine");
    }
    // After a restore from a backup, the bank may not list one that this wallet has linked.
    if (auto const known = store_.fleet().others();
        !is_in_use(number) && (state_of(number) || std::ranges::count(known, number, &OtherMachine::number) == 0)) {
        return fail("the account has no machine {}: `quid machines` lists them", number);
    }
    return remove(member, number);
}

Result<> Fleet::remove(Credentials const& member, bank::MachineNumber number) {
    // Stored first, so that it is done again if the reply is lost, or the bank forgets it.
    auto machine = store_.fleet().other(number);
    machine.is_removed = true;
    store_.fleet().save(machine);
    context_.has_work();
    QUID_TRY(slip, bank_.slip_for(member, removal_of(member.of_machine(number, context_.scheme))));
    take_roster(member, slip);
    if (state_of(number) != bank::MachineState::removed) {
        return fail("the bank does not remove machine {}", number);
    }
    context_.live()->wants_visit = true;
    return {};
}

bank::SealedNote Fleet::note(Instant now, Credentials const& member, bank::Generation const& generation) {
    if (member.is_first_machine() && others_.empty()) {
        return {};
    }
    return seal_note(member, sharing_.note(now, generation), context_.scheme);
}

void Fleet::show_roster(Credentials const& member, bank::Roster roster) {
    roster_ = std::move(roster);
    others_.clear();
    std::vector<MachineStatus> shown;
    for (auto const& entry : roster_.machines) {
        if (entry.number == member.machine || !entry.is_in_use() || others_.size() >= bank::max_machines) {
            continue;
        }
        auto const& note = others_.emplace_back(HeardMachine{entry, open_note(member, entry)}).note;
        // What it has withdrawn since its note has left the account.
        auto const coins =
            note ? note->coins + std::clamp(entry.withdrawn - note->withdrawn, Credits{}, Credits::last) : Credits{};
        shown.push_back({entry.number, note ? text_of(note->name) : "", entry.state == bank::MachineState::awaited,
                         coins, note ? note->written : entry.last_seen});
    }
    {
        auto const live = context_.live();
        live->other_machines = std::move(shown);
        live->is_shared = std::ranges::any_of(roster_.machines, [&](bank::MachineEntry const& entry) {
            return entry.number != member.machine && (entry.is_in_use() || entry.withdrawn != ledger::Flow{});
        });
    }
    context_.changed();
}

void Fleet::take_roster(Credentials const& member, Signed<bank::Slip> const& slip) {
    auto const& roster = slip.value.outcome.roster;
    if (!roster && roster_.machines.empty()) {
        return;
    }
    show_roster(member, roster.value_or(bank::Roster{}));
    store_.transact([&] {
        auto fleet = store_.fleet();
        // A bank that was restored from a backup may have lost one.
        for (auto& machine : fleet.others()) {
            if (std::ranges::count(roster_.machines, machine.number, &bank::MachineEntry::number) == 0) {
                machine.end_purse = machine.next_purse;
                fleet.save(machine);
            }
        }
        for (auto const& entry : roster_.machines) {
            if (entry.number != member.machine) {
                auto machine = fleet.other(entry.number);
                machine.is_removed = machine.is_removed || is_proved_removed(member, entry);
                machine.end_purse = entry.next_withdrawal;
                fleet.save(machine);
            }
        }
    });
    if (member.is_first_machine()) {
        check_listing(member, slip);
    }
    check_against_notes(slip);
}

bool Fleet::is_proved_removed(Credentials const& member, bank::MachineEntry const& entry) {
    return entry.removal && member.is_first_machine() && has_derived_key(member, entry) &&
           member.primitives.verify_digest(entry.request_key, bank::UnlinkMachine::context(member.charter.id()),
                                           *entry.removal);
}

bool Fleet::has_derived_key(Credentials const& member, bank::MachineEntry const& entry) {
    auto const [known, is_new] = request_keys_.try_emplace(entry.number);
    if (is_new) {
        known->second = member.primitives.verifying_key(member.of_machine(entry.number, context_.scheme).request_key);
    }
    return known->second == entry.request_key;
}

std::optional<bank::MachineState> Fleet::state_of(bank::MachineNumber number) const {
    auto const found = std::ranges::find(roster_.machines, number, &bank::MachineEntry::number);
    return found != roster_.machines.end() ? std::optional(found->state) : std::nullopt;
}

bool Fleet::is_in_use(bank::MachineNumber number) const {
    return state_of(number) == bank::MachineState::awaited || state_of(number) == bank::MachineState::linked;
}

// A bank could otherwise take credit from the account, and tell each machine that another has withdrawn it.
void Fleet::check_listing(Credentials const& member, Signed<bank::Slip> const& slip) {
    auto const complain = [&](std::string const& fault) { audit_.record(fault, {}, {exhibit_of(slip)}); };
    auto const& listed = roster_.machines;
    if (std::ranges::adjacent_find(listed, std::greater_equal(), &bank::MachineEntry::number) != listed.end()) {
        complain("the bank lists a machine twice");
    }
    for (auto const& entry : listed) {
        if (entry.number == member.machine) {
            continue;
        }
        auto const machine = store_.fleet().other(entry.number);
        // One that is in use has told what it withdrew, or else has not withdrawn.
        bool const is_known = machine.is_removed ? !machine.may_have_coins() : !open_note(member, entry);
        if (!has_derived_key(member, entry)) {
            complain("the bank lists a machine that this account has not linked");
        } else if (!machine.is_removed && !entry.is_in_use() && entry.state != bank::MachineState::expired) {
            complain(fmt::format("the bank has removed machine {} without an order", entry.number));
        } else if (is_known && entry.withdrawn - machine.fetched > unlisted_in(slip.value)) {
            complain(fmt::format("the bank says that machine {} has withdrawn {} credits, and shows only {}",
                                 entry.number, entry.withdrawn, machine.fetched));
        }
    }
}

void Fleet::check_against_notes(Signed<bank::Slip> const& slip) {
    if (std::exchange(last_gap_, slip.value.provenance.last_gap) != slip.value.provenance.last_gap) {
        charges_.clear();
    }
    for (auto const& [entry, note] : others_) {
        auto const charge = charges_.find(entry.number);
        if (!note ||
            (charge != charges_.end() && (note->generation <= charge->second.since || !note->has_all_purses))) {
            continue;
        }
        if (charge != charges_.end() && note->withdrawn < charge->second.withdrawn) {
            audit_.record(fmt::format("the bank says that machine {} has withdrawn {} credits, which itself counts {}",
                                      entry.number, charge->second.withdrawn, note->withdrawn),
                          {}, {exhibit_of(slip)});
        }
        charges_[entry.number] = {entry.withdrawn, note->generation};
    }
}

void Fleet::share_out(Instant now, bank::Statement const& statement) {
    sharing_.take(now, statement, others_);
}

Credits Fleet::withdrawn_elsewhere(bank::Slip const& slip) {
    auto const listed =
        slip.outcome.roster ? slip.outcome.roster->withdrawn_beside(slip.provenance.machine) : Credits{};
    return listed + unlisted_in(slip);
}

Credits Fleet::unlisted_in(bank::Slip const& slip) {
    // A bank that was restored knows some withdrawals only as a sum, until their machine is back.
    bool const may_be_unlisted = store_.recovery().gap() && store_.fleet().has_had_others();
    return may_be_unlisted ? slip.provenance.recovered - ledger::Flow{} : Credits{};
}

bool Fleet::awaits_coins(Instant now) {
    auto const absence = 2 * community::lease(context_.member()->charter.current().windows);
    auto const live = context_.live();
    return live->lacking_now(now) > Credits{} && live->coins_elsewhere() > Credits{} &&
           std::ranges::any_of(others_, [&](HeardMachine const& other) {
               return other.entry.last_seen && live->visited_at < *other.entry.last_seen + absence;
           });
}

Result<bool> Fleet::go_on(Instant now, Credentials const& member) {
    bool const has_visited = context_.live()->has_visited;
    if (!member.is_first_machine() || !has_visited) {
        return false;
    }
    bool const is_moving = context_.live()->is_moving;
    for (auto const& machine : store_.fleet().others()) {
        // Also one that a restored bank does not know, and that could otherwise bring it an old slip.
        if (machine.is_removed ? state_of(machine.number) != bank::MachineState::removed
                               : is_moving && is_in_use(machine.number)) {
            return remove(member, machine.number).map([] { return true; });
        }
        if (machine.is_removed && machine.may_have_coins()) {
            QUID_CHECK(errands_.fetch_purses_of(now, member, machine));
            context_.live()->wants_news = true;
            context_.changed();
            return true;
        }
    }
    return false;
}

} // namespace quid::wallet
