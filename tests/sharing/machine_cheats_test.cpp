// Links that are used wrongly, machines that overreach, and a bank that lies about machines.
#include "household.hpp"

#include "quid/cashlib/wallet/machine_note.hpp"

namespace quid::test {
namespace {

struct Linked : Household {
    /// Has the bank change the slips of the first machine's visits.
    void lie_to_first(std::function<void(bank::Slip&)> const& lie) {
        bank_admits_gaps = false;
        first.intercept = [=, this](ByteView request) {
            auto const reply = bank->answer(now, request);
            return is_order<bank::Visit>(request) ? with_lie(*this, reply, lie) : reply;
        };
    }

    Purser& first = add_member(3072);
    Purser& other = add_member(0);
    Purser& second = link_to(first);
    std::vector<Purser*> all{&first, &other, &second};
};

void take_sixteen(bank::Slip& slip) {
    slip.statement.balance -= Credits{16};
    slip.statement.withdrawn += Credits{16};
}

} // namespace

TEST_CASE_METHOD(Linked, "a machine's link works once, for a day, and survives a lost reply") {
    auto const link = must(first->link_machine(now));
    CHECK(first->machines().back().is_awaited);
    auto& third = add_wallet();
    SECTION("once") {
        lose_reply(third, is_request<bank::ParcelRequest>);
        REQUIRE_FALSE(third->join(now, link));
        CHECK_THAT(error_of(add_wallet()->join(now, link)), Contains("already been used"));
        third.restart();
        must(third->join(now, link));
        third.settle();
        auto const kept = must(bank::BankStore::open(bank_place))->machines().all(number_of(first));
        CHECK(std::ranges::none_of(kept, [](bank::Machine const& machine) { return machine.parcel.has_value(); }));
    }
    SECTION("for a day") {
        now += 24h;
        CHECK_THAT(error_of(third->join(now, link)), Contains("expired"));
        first.settle();
        CHECK(first->machines().size() == 2);
    }
    SECTION("until it is withdrawn") {
        must(first->unlink_machine(now, bank::MachineNumber{3}));
        CHECK_THAT(error_of(third->join(now, link)), Contains("withdrawn"));
    }
    SECTION("not in a folder with an account") {
        CHECK_THAT(error_of(other->join(now, link)), Contains("already has an account"));
        CHECK_THAT(error_of(other->receive_gift(now, link)), Contains("no gift"));
        must(third->join(now, link));
    }
    SECTION("not with another parcel") {
        third.intercept = [&](ByteView request) {
            return is_request<bank::ParcelRequest>(request) ? encode(bank::Reply(bank::ParcelReply{Bytes(70, 1)}))
                                                            : bank->answer(now, request);
        };
        CHECK_THAT(error_of(third->join(now, link)), Contains("does not open"));
    }
}

TEST_CASE_METHOD(Linked, "an account has a limited number of machines") {
    for (std::size_t machines = 2; machines < bank::max_machines; ++machines) {
        must(first->link_machine(now));
    }
    CHECK_THAT(error_of(first->link_machine(now)), Contains("as many machines"));
    must(first->unlink_machine(now, second_machine));
    must(first->link_machine(now));
}

TEST_CASE_METHOD(Linked, "a linked machine cannot act for another") {
    link_to(first);
    Cheat const owner(*this, first);
    Cheat thief(*this, second);
    constexpr bank::MachineNumber third{3};
    CHECK(is_refusal(thief.order(bank::LinkMachine{bank::MachineNumber{9}}), Refusal::invalid));
    auto const removal = [&](wallet::Credentials const& keys, bank::MachineNumber number) {
        return bank::UnlinkMachine{
            number, verifying_key(keys.request_key),
            keys.primitives.sign_digest(keys.request_key, bank::UnlinkMachine::context(keys.charter.id()))};
    };
    CHECK(is_refusal(thief.order(removal(owner.keys, bank::MachineNumber::first)), Refusal::invalid));
    CHECK(is_refusal(thief.order(removal(owner.keys.of_machine(third, scheme), third)), Refusal::invalid));
    CHECK(is_refusal(thief.order(removal(owner.keys, second_machine)), Refusal::invalid));
    CHECK(is_refusal(thief.order(bank::UnlinkMachine{second_machine, verifying_key(thief.keys.request_key)}),
                     Refusal::invalid));
    CHECK(is_refusal(thief.order(bank::PursesRequest{0}), Refusal::invalid));
    CHECK(is_refusal(owner.order(removal(owner.keys, bank::MachineNumber::first)), Refusal::invalid));
    CHECK(is_refusal(owner.order(bank::LinkMachine{third}), Refusal::out_of_turn));
    CHECK(is_refusal(owner.order(bank::PursesRequest{bank::first_withdrawal_of(third)}), Refusal::invalid));
    CHECK(is_refusal(owner.order(bank::PursesRequest{std::uint64_t{1} << 56U}), Refusal::invalid));

    bank::MemberRequest const as_first{thief.keys.charter.id(), thief.keys.account, bank::StatementRequest{}};
    CHECK(is_refusal(thief.ask(sign(thief.keys.request_key, as_first)), Refusal::unknown_account));
    auto withdrawal = thief.withdrawal(1, 1);
    withdrawal.number = owner.statement().next_withdrawal;
    CHECK(is_refusal(thief.order(withdrawal), Refusal::out_of_turn));

    // It has the account's secret, and so can make both proofs of a move.
    wallet::Credentials const next(scheme.random<wallet::Seed>(), thief.keys.charter, scheme);
    auto const statement = owner.statement();
    bank::Move move{next.account, verifying_key(next.request_key), statement.next_withdrawal, statement.withdrawn};
    move.succession = scheme.prove_account(next.secret, move.context(next.charter.id(), thief.keys.account));
    move.retirement = scheme.prove_account(thief.keys.secret, community::retirement_context(next.charter.id()));
    CHECK(is_refusal(thief.order(move), Refusal::invalid));
    CHECK(is_refusal(owner.order(move), Refusal::out_of_turn));

    auto const slip = std::get<Signed<bank::Slip>>(owner.order(bank::StatementRequest{}));
    bank::Replay const replay{slip, verifying_key(thief.keys.request_key)};
    CHECK(is_refusal(thief.ask(sign(thief.keys.request_key, replay)), Refusal::unknown_account));
}

TEST_CASE_METHOD(Linked, "a removed machine gets no coins, passes or statements") {
    Cheat thief(*this, second);
    auto const withdrawal = thief.withdrawal(1, 1);
    must(first->unlink_machine(now, second_machine));
    for (bank::MemberRequest::Order const& order :
         std::vector<bank::MemberRequest::Order>{withdrawal, bank::PassOrder{}, bank::StatementRequest{},
                                                 bank::Visit{{9, 9}}, bank::Return{}, bank::Deposit{}}) {
        CHECK(is_refusal(thief.order(order), Refusal::removed));
    }
}

TEST_CASE_METHOD(Linked, "a coin that was given up for another machine and is then spent gets the account revoked") {
    Cheat cheat(*this, first);
    Cheat const seller(*this, other);
    auto const coins = cheat.take_purse(16, 16);
    // It is made before the return, as a contract's would be.
    auto const payment = cheat.payment(coins.at(0), seller);
    now += 1min;
    for (auto const& coin : coins) {
        auto const returned =
            cheat.returned(coin, [](ecash::ReturnTerms& terms) { terms.date = bank::date_of_final_return; });
        REQUIRE(cheat.give_back(returned).paid == Credits{16});
    }
    CHECK(cheat.statement().held == Credits{});
    CHECK(seller.deposit(payment) == bank::Receipt{bank::Verdict::double_spent, Credits{16}});
    CHECK(account_of(*this, first).revoked);
    other.settle();
    CHECK(other->standing().revocation_version == 1);
}

TEST_CASE_METHOD(Linked, "a bank that invents a machine fails the audit") {
    lie_to_first([](bank::Slip& slip) {
        take_sixteen(slip);
        slip.outcome.roster->machines.push_back(
            {.number = bank::MachineNumber{3}, .state = bank::MachineState::removed, .withdrawn = ledger::Flow{16}});
    });
    first.settle();
    CHECK_THAT(fault_of(first), Contains("has not linked"));
}

TEST_CASE_METHOD(Linked, "a bank that takes credit in another machine's name fails the audit") {
    SECTION("by the list") {
        lie_to_first([](bank::Slip& slip) {
            take_sixteen(slip);
            slip.outcome.roster->machines.back().withdrawn += Credits{16};
        });
        let_pass(200, all);
        CHECK_THAT(fault_of(first), Contains("machine 2 has withdrawn 16"));
    }
    SECTION("by the total") {
        lie_to_first(take_sixteen);
        first.settle();
        CHECK_THAT(fault_of(first), Contains("history leaves"));
    }
}

TEST_CASE_METHOD(Linked, "a bank that takes credit in the name of a silent machine fails the audit") {
    if (GENERATE(false, true)) {
        must(first->unlink_machine(now, second_machine));
        first.settle();
    }
    lie_to_first([](bank::Slip& slip) {
        take_sixteen(slip);
        slip.outcome.roster->machines.back().withdrawn += Credits{16};
        slip.outcome.roster->machines.back().note.clear();
    });
    first.settle();
    CHECK_THAT(fault_of(first), Contains("and shows only 0"));
}

TEST_CASE_METHOD(Linked, "a bank cannot have a running machine's coins returned by calling it removed") {
    buy(second, other, 16, all);
    lie_to_first([](bank::Slip& slip) {
        slip.outcome.roster->machines.back().state = bank::MachineState::removed;
        slip.outcome.roster->machines.back().removal = Signature{};
    });
    let_pass(130, all);
    CHECK_THAT(fault_of(first), Contains("without an order"));
    CHECK(first->status().held == Credits{});
}

TEST_CASE_METHOD(Linked, "a bank cannot hide one machine's deposit behind another's") {
    grant(other, 500);
    buy(other, second, 200, all);
    let_pass(70, all);
    lie_to_first([](bank::Slip& slip) {
        slip.statement.balance -= Credits{16};
        slip.statement.paid_in += Credits{-16};
    });
    buy(other, first, 16, {});
    first.settle();
    CHECK_THAT(fault_of(first), Contains("history leaves"));
}

TEST_CASE_METHOD(Household, "a removed machine does not come back through a backup from before its link") {
    auto& first = add_member(3072);
    back_up();
    auto const link = must(first->link_machine(now));
    if (GENERATE(false, true)) {
        back_up();
    }
    auto& stolen = add_wallet();
    must(stolen->join(now, link));
    Cheat const thief(*this, stolen);
    auto const slip = std::get<Signed<bank::Slip>>(thief.order(bank::StatementRequest{}));
    must(first->unlink_machine(now, second_machine));
    now += 48h;
    restore_bank();
    first.settle();
    std::ignore = thief.ask(sign(thief.keys.request_key, bank::Replay{slip, verifying_key(thief.keys.request_key)}));
    CHECK(is_refusal(thief.order(bank::StatementRequest{}), Refusal::removed));
    require_books({&first});
}

TEST_CASE_METHOD(Linked, "a bank gets no coins back with a note that is forged, old or repeated") {
    buy(first, other, 16, all);
    buy(second, other, count(second->balance().account), {&second, &other});
    REQUIRE(try_offer(second, other, 16).error() == Shortage::coins_elsewhere);
    let_pass(1, {&second});
    auto const had = in_coins(first);
    SECTION("forged") {
        lie_to_first([](bank::Slip& slip) { slip.outcome.roster->machines.back().note.back() ^= 1U; });
        let_pass(200, {&first});
        CHECK(in_coins(first) == had);
    }
    SECTION("old") {
        now += 3h;
        let_pass(200, {&first});
        CHECK(in_coins(first) == had);
    }
    SECTION("repeated") {
        // It hides what came back, so that the other machine still seems to lack it.
        lie_to_first([](bank::Slip& slip) { slip.statement.held = slip.statement.balance; });
        let_pass(600, {&first});
        CHECK(in_coins(first) == Approx(static_cast<double>(had) / 2).margin(16));
    }
}

} // namespace quid::test
