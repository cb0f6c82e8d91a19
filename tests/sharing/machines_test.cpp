// One account on several machines, in ordinary life.
#include "household.hpp"

#include "quid/cashlib/community/pass.hpp"

namespace quid::test {
namespace {

struct TwoMachines : Household {
    explicit TwoMachines(Crypto crypto = Crypto::modelled, std::int64_t credit = 3072)
        : Household(crypto), desktop(add_member(credit)), other(add_member(3072)), seedbox(link_to(desktop)) {}

    Purser& desktop;
    Purser& other;
    Purser& seedbox;
    std::vector<Purser*> all{&desktop, &other, &seedbox};
};

struct TwoBrokeMachines : TwoMachines {
    TwoBrokeMachines() : TwoMachines(Crypto::modelled, 0) {}
};

} // namespace

TEST_CASE_METHOD(TwoMachines, "a second machine holds nothing up, and both list each other") {
    desktop->name_machine("desk");
    seedbox->name_machine("box\x1b[2J");
    let_pass(130, all);
    CHECK(desktop->status().held == Credits{});
    CHECK(in_coins(desktop) == 2720);
    CHECK(seedbox->status().elsewhere == Credits{2720});
    CHECK(number_of(seedbox) == number_of(desktop));
    CHECK(seedbox->machines().at(0).name == "desk");
    CHECK_THAT(desktop->machines().at(1).name, Contains("box") && !Contains("\x1b"));
    CHECK(must(seedbox->recovery_phrase()) != must(desktop->recovery_phrase()));
    auto const pseudonym = [&](Purser& machine) {
        return encode(must(machine->show_pass(now, PassScope::peer, {}, std::nullopt)).pseudonym);
    };
    CHECK(pseudonym(seedbox) == pseudonym(desktop));

    bank_down = true;
    desktop.restart();
    CHECK(desktop->machines().size() == 2);
    bank_down = false;
    require_books(all);
}

TEST_CASE_METHOD(TwoBrokeMachines, "what one machine has earned, the other spends while that is off") {
    bool const first_earns = GENERATE(false, true);
    auto& earner = first_earns ? desktop : seedbox;
    auto& spender = first_earns ? seedbox : desktop;
    buy(other, earner, 500, all);
    let_pass(60, all);
    CHECK(in_coins(earner) == 0);
    CHECK(buy(spender, other, 500, {&spender, &other}) <= 60);
    require_books(all);
    CHECK(lines_of(spender, LineKind::other_machine) == 500);
    CHECK(lines_of(spender, LineKind::restored) == 0);
}

TEST_CASE_METHOD(TwoMachines, "a machine spends all of the other's coins, with no hold") {
    if (GENERATE(false, true)) {
        buy(desktop, other, 16, all);
    }
    CHECK(buy(seedbox, other, 400, all) <= 120);
    buy(seedbox, other, count(seedbox->status().elsewhere) + total(seedbox), all);
    let_pass(130, all);
    CHECK(total(desktop) == 0);
    CHECK(total(other) == 2 * 3072);
    CHECK(try_offer(seedbox, other, 1).error() == Shortage::no_credit);
    require_books(all);
}

TEST_CASE("real coins pass from one machine to another") {
    TwoMachines home(Crypto::real, 40);
    home.buy(home.seedbox, home.other, 40, {&home.desktop, &home.seedbox});
    home.require_books(home.all);
}

TEST_CASE_METHOD(TwoMachines, "a purchase says when its credit is on a machine that is off") {
    buy(seedbox, other, 352, {&seedbox, &other});
    CHECK(try_offer(seedbox, other, 16).error() == Shortage::coins_elsewhere);
    let_pass(600, {&seedbox, &other});
    CHECK(try_offer(seedbox, other, 16).error() == Shortage::coins_elsewhere);
    CHECK(buy(seedbox, other, 16, all) <= 120);
    require_books(all);
}

TEST_CASE_METHOD(TwoMachines, "two machines that both buy share the income, and spend all there is") {
    buy(desktop, other, 16, all);
    buy(seedbox, other, 16, all);
    let_pass(200, all);
    auto const before = std::pair(in_coins(desktop), in_coins(seedbox));
    grant(desktop, 2000);
    let_pass(200, all);
    CHECK(in_coins(desktop) - before.first == Approx(1000).margin(400));
    CHECK(in_coins(seedbox) - before.second == Approx(1000).margin(400));
    for (std::int64_t left = 3072 + 2000 - 32; left > 0; left -= 90) {
        buy(desktop, other, 45, all);
        buy(seedbox, other, 45, all);
    }
    require_books(all);
    CHECK(total(desktop) == 0);
}

TEST_CASE_METHOD(TwoMachines, "a desktop beside a seedbox withdraws as income arrives, and not as it spends") {
    buy(desktop, other, 16, all);
    buy(other, seedbox, 1000, all);
    let_pass(200, all);
    CHECK(in_coins(desktop) > 3300);
    int named = 0;
    std::set<std::size_t> note_sizes;
    for (auto* const machine : {&desktop, &seedbox}) {
        machine->intercept = [&](ByteView request) {
            named += is_order<bank::Withdrawal>(request) || is_order<bank::Return>(request) ? 1 : 0;
            if (auto const visit = order_in<bank::Visit>(request)) {
                note_sizes.insert(visit->note.size());
            }
            return bank->answer(now, request);
        };
    }
    pay_in_lots(desktop, other, 2500);
    let_pass(200, all);
    CHECK(named == 0);
    CHECK(note_sizes.size() == 1);
}

TEST_CASE_METHOD(TwoMachines, "a removed machine stops, and the first gets its coins back after a hold") {
    buy(seedbox, other, 500, all);
    let_pass(100, all);
    auto const had = in_coins(seedbox);
    REQUIRE(had > 500);
    buy(other, seedbox, 32, {});
    if (GENERATE(false, true)) {
        lose_reply(desktop, is_order<bank::UnlinkMachine>);
        REQUIRE_FALSE(desktop->unlink_machine(now, second_machine));
        desktop.restart();
    } else {
        must(desktop->unlink_machine(now, second_machine));
    }
    let_pass(70, all);
    CHECK(desktop->machines().size() == 1);
    CHECK(desktop->status().held == Credits{had});
    CHECK(seedbox->status().removed);
    CHECK(try_offer(seedbox, other, 1).error() == Shortage::superseded);
    CHECK_THAT(error_of(seedbox->show_pass(now, PassScope::peer, {}, std::nullopt)), Contains("removed"));
    CHECK_FALSE(seedbox->take_over());
    pass_windows();
    require_books({&desktop, &other});
    CHECK(total(desktop) == 3072 - 500 + 32);
}

TEST_CASE_METHOD(TwoMachines, "a machine that has not heard of its removal makes nobody a double spender") {
    buy(seedbox, other, 500, all);
    let_pass(100, all);
    seedbox.intercept = [](ByteView) -> Result<Bytes> { return fail_for_now("cut off"); };
    must(desktop->unlink_machine(now, second_machine));
    std::int64_t paid = 0;
    for (int step = 0; step < 60; ++step) {
        let_pass(15, all);
        if (auto const made = try_offer(seedbox, other, 1)) {
            must(other->receive(now, made->setup.encoded, made->id, must(seedbox->spend(now, made->setup.facts.id)),
                                made->memo));
            ++paid;
        }
    }
    CHECK(paid > 0);
    CHECK(paid < 60);
    require_books({&desktop, &other});
    CHECK(total(other) == 3072 + 500 + paid);
    CHECK_FALSE(account_of(*this, desktop).revoked);
}

TEST_CASE_METHOD(TwoMachines, "a machine that removes itself leaves its coins in the account at once") {
    buy(seedbox, other, 500, all);
    let_pass(100, all);
    must(seedbox->unlink_machine(now, second_machine));
    CHECK(seedbox->status().removed);
    require_books({&desktop, &other});
    CHECK(desktop->status().held == Credits{});
    CHECK(total(desktop) == 3072 - 500);
    CHECK(link_to(desktop)->status().machine == bank::MachineNumber{3});
}

TEST_CASE_METHOD(TwoMachines, "a restore replaces the first machine, and leaves the others alone") {
    buy(seedbox, other, 500, all);
    let_pass(100, all);
    auto const had = in_coins(seedbox);
    auto& restored = add_wallet();
    must(restored->restore(now, must(desktop->community_link()), must(desktop->recovery_phrase())));
    let_pass(130, {&restored, &desktop, &seedbox, &other});
    CHECK(desktop->status().superseded);
    CHECK(in_coins(seedbox) == had);
    CHECK(restored->machines().size() == 2);
    buy(seedbox, other, 16, {});
    require_books({&restored, &seedbox, &other});
    must(restored->unlink_machine(now, second_machine));
    require_books({&restored, &other});
}

TEST_CASE_METHOD(TwoMachines, "an old copy of a linked machine stops, and the first machine goes on") {
    buy(seedbox, other, 500, all);
    auto& copy = add_copy(seedbox);
    let_pass(130, all);
    copy.settle();
    CHECK(copy->status().superseded);
    must(copy->take_over());
    copy.settle();
    seedbox.settle();
    CHECK(seedbox->status().superseded);
    require_books({&desktop, &copy, &other});
}

TEST_CASE_METHOD(TwoMachines, "a new phrase removes all other machines, and loses none of their coins") {
    buy(seedbox, other, 500, all);
    let_pass(100, all);
    auto const unused = must(desktop->link_machine(now));
    CHECK_THAT(error_of(seedbox->begin_move(now)), Contains("first machine"));
    // The seedbox is off during the move, and has not deposited these.
    buy(other, seedbox, 32, {});
    auto const phrase = must(desktop->begin_move(now));
    // It is killed after each round.
    for (int round = GENERATE(0, 40); round > 0; --round) {
        desktop->maintain(now += 1s);
        desktop.restart();
    }
    let_pass(200, {&desktop, &other});
    CHECK(must(desktop->recovery_phrase()) == phrase);
    let_pass(70, all);
    CHECK(seedbox->status().removed);
    CHECK_FALSE(add_wallet()->join(now, unused));
    pass_windows();
    require_books({&desktop, &other});
    CHECK(total(desktop) == 3072 - 500 + 32);

    auto& next = link_to(desktop);
    buy(next, other, 500, {&desktop, &other, &next});
    require_books({&desktop, &other, &next});
}

TEST_CASE_METHOD(TwoMachines, "both machines change their coins at a new key") {
    buy(desktop, other, 16, all);
    buy(seedbox, other, 500, all);
    bank->rotate_key(now, model_bank_key(1));
    for (int hour = 0; hour < 30; ++hour) {
        now += 30min;
        let_pass(2, all);
    }
    CHECK(buy(seedbox, other, 100, all) <= 120);
    CHECK(buy(desktop, other, 100, all) <= 120);
    require_books(all);
}

TEST_CASE_METHOD(Household, "a restored bank gets its machines back, whichever comes first") {
    auto& other = add_member(3072);
    int const stage = GENERATE(0, 1, 2);
    back_up();
    auto& desktop = add_member(3072);
    if (stage >= 1) {
        back_up();
    }
    auto& seedbox = link_to(desktop);
    std::vector all{&desktop, &seedbox, &other};
    if (stage >= 2) {
        back_up();
    }
    buy(other, desktop, 64, all);
    buy(seedbox, other, 600, all);
    buy(desktop, other, 32, all);
    buy(other, seedbox, 400, all);
    let_pass(130, all);
    restore_bank();
    auto& early = GENERATE(false, true) ? desktop : seedbox;
    let_pass(130, {&early});
    CHECK(fault_of(early).empty());
    let_pass(130, all);
    require_books(all);
    CHECK(cost_of_gaps() == 0);
    CHECK(desktop->machines().size() == 2);
    buy(seedbox, other, 2000, all);
    require_books(all);
}

TEST_CASE_METHOD(TwoMachines, "a removal that the bank has lost is made again") {
    buy(seedbox, other, 500, all);
    let_pass(130, all);
    back_up();
    must(desktop->unlink_machine(now, second_machine));
    let_pass(130, all);
    restore_bank();
    seedbox.restart();
    let_pass(130, {&seedbox, &other});
    CHECK(try_offer(seedbox, other, 1).error() == Shortage::superseded);
    let_pass(130, all);
    CHECK(seedbox->status().removed);
    require_books({&desktop, &other});
}

} // namespace quid::test
