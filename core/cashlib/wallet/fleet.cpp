#include "quid/cashlib/wallet/fleet.hpp"

#include "quid/cashlib/community/timing.hpp"

namespace quid::wallet {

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
        QUID_CHECK(bank_.slip_for(member, bank::UnlinkMachine{number}));
        context_.stop_spending(bank::Refusal::removed);
        return {};
    }
    if (!member.is_first_machine()) {
        return fail("this machine can remove only itself: remove others on the account's first machine");
    }
    if (!is_in_use(number)) {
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
    QUID_TRY(slip, bank_.slip_for(member, bank::UnlinkMachine{number}));
    take_roster(member, slip);
    if (is_in_use(number)) {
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
                         coins, entry.last_seen});
    }
    {
        auto const live = context_.live();
        live->other_machines = std::move(shown);
        live->is_shared = roster_.machines.size() > 1;
    }
    context_.changed();
}

void Fleet::take_roster(Credentials const& member, Signed<bank::Slip> const& slip) {
    auto const& roster = slip.value.outcome.roster;
    if (!roster && roster_.machines.empty()) {
        return;
    }
    show_roster(member, roster.value_or(bank::Roster{}));
    check_roster(member, slip);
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
                machine.is_removed |= !entry.is_in_use();
                machine.end_purse = entry.next_withdrawal;
                fleet.save(machine);
            }
        }
    });
}

bool Fleet::is_in_use(bank::MachineNumber number) const {
    return std::ranges::any_of(others_, [&](HeardMachine const& other) { return other.entry.number == number; });
}

// A bank could otherwise take credit from the account, and tell each machine that another has withdrawn it.
void Fleet::check_roster(Credentials const& member, Signed<bank::Slip> const& slip) {
    auto const complain = [&](std::string const& fault) { audit_.record(fault, {}, {exhibit_of(slip)}); };
    auto const& listed = roster_.machines;
    auto const is_ours = [&](bank::MachineEntry const& entry) {
        return !member.is_first_machine() || entry.number == member.machine ||
               entry.request_key ==
                   member.primitives.verifying_key(member.of_machine(entry.number, context_.scheme).request_key);
    };
    if (std::ranges::adjacent_find(listed, std::greater_equal(), &bank::MachineEntry::number) != listed.end() ||
        !std::ranges::all_of(listed, is_ours)) {
        complain("the bank lists a machine that this account has not linked");
    }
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
            complain(fmt::format("the bank says that machine {} has withdrawn {} credits, which itself counts {}",
                                 entry.number, charge->second.withdrawn, note->withdrawn));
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
    // A bank that was restored knows some withdrawals only as a sum, until their machine is back.
    bool const may_be_unlisted = store_.recovery().gap() && !store_.fleet().others().empty();
    return listed + (may_be_unlisted ? slip.provenance.recovered - ledger::Flow{} : Credits{});
}

bool Fleet::awaits_coins(Instant now) {
    auto const absence = 2 * community::lease(context_.member()->charter.current().windows);
    auto const live = context_.live();
    return live->lacking_now(now) > Credits{} &&
           std::ranges::any_of(live->other_machines, [&](MachineStatus const& other) {
               return other.coins > Credits{} && other.last_seen && live->visited_at < *other.last_seen + absence;
           });
}

Result<bool> Fleet::go_on(Instant now, Credentials const& member) {
    bool const has_visited = context_.live()->has_visited;
    if (!member.is_first_machine() || !has_visited || roster_.machines.empty()) {
        return false;
    }
    bool const is_moving = context_.live()->is_moving;
    for (auto const& machine : store_.fleet().others()) {
        if (is_in_use(machine.number) && (machine.is_removed || is_moving)) {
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
