// Members that abuse a gap in the bank's history.
#include "restorable.hpp"

#include <random>

namespace quid::test {
namespace {

using bank::Refusal;

struct Abused : BackedUp {
    static bank::Replay replay_of(Cheat const& member, std::vector<bank::KeptOrder> const& orders) {
        return {orders.back().slip, verifying_key(member.keys.request_key), {}, {}, orders};
    }
    static bank::Reply send(Cheat const& member, bank::Replay const& replay) {
        return member.ask(sign(member.keys.request_key, replay));
    }
    static void bring(Cheat const& member, bank::KeptOrder const& kept) {
        REQUIRE(std::holds_alternative<Signed<bank::Slip>>(send(member, replay_of(member, {kept}))));
    }
    template <class Order>
    static bank::KeptOrder place(Cheat const& member, Order const& order) {
        return {order, std::get<Signed<bank::Slip>>(member.order(order))};
    }

    /// Moves the member to a new phrase. The replay repeats that, and brings no orders.
    bank::Replay make_move(Purser& member) {
        std::ignore = must(member->begin_move(now));
        member.settle();
        Cheat const moved(*this, member);
        auto replay = replay_of(moved, {place(moved, bank::StatementRequest{})});
        replay.orders.clear();
        replay.proof = scheme.prove_account(
            moved.keys.secret, bank::JoinRequest{.request_key = replay.request_key}.context(moved.keys.charter.id()));
        replay.move = std::get<bank::MovesPage>(moved.order(bank::MovesRequest{})).at(0);
        return replay;
    }

    Cheat spender{*this, buyer};
    Cheat fence{*this, seller};
};

} // namespace

TEST_CASE_METHOD(Abused, "a forged or foreign slip, or one with another order, makes no gap and no credit") {
    auto const genuine = place(fence, bank::Deposit{{spender.payment(spender.free_coin(1), fence)}});
    restore_bank();
    auto kept = genuine;
    SECTION("a slip that was changed") {
        kept.slip.value.statement.granted += Credits{100};
    }
    SECTION("a slip that the member signed") {
        kept.slip = sign(fence.keys.request_key, kept.slip.value);
    }
    SECTION("another coin") {
        kept.order = bank::Deposit{{spender.payment(spender.free_coin(4), fence)}};
    }
    SECTION("another kind of order") {
        kept.order = fence.withdrawal(1, 1);
    }
    auto replay = replay_of(fence, {kept});
    replay.latest = genuine.slip;
    CHECK(is_refusal(send(fence, replay), Refusal::invalid));
    CHECK_FALSE(std::get<bank::GapReply>(fence.ask(bank::Reminder{.order = kept})).newest);

    CHECK(is_refusal(send(spender, replay_of(spender, {genuine})), Refusal::unknown_account));
    replay = replay_of(spender, {genuine});
    replay.latest = place(spender, bank::StatementRequest{}).slip;
    CHECK(is_refusal(send(spender, replay), Refusal::invalid));
    CHECK(gaps().empty());
    CHECK(bank->audit().deposits == 0);
    CHECK(bank->audit().granted == Credits{1000});
}

TEST_CASE_METHOD(Abused, "forged heads, rows, gaps and parameters make no gap") {
    auto const& key = fence.keys.request_key;
    auto parameters = bank->parameters();
    ++parameters.version;
    ledger::Row const row{.number = 3, .time = now};
    bank::Reminder const reminder{sign(key, ledger::Gap{now, 1, 1}),
                                  ledger::SignedRow{row, sign(key, row.head()).signature},
                                  {sign(key, row.head())},
                                  {sign(key, community::FeedHead{community::FeedName::serials, {9, {}}, now})},
                                  {sign(key, parameters)}};
    CHECK_FALSE(std::get<bank::GapReply>(fence.ask(reminder)).newest);
    CHECK(bank->parameters().version == 1);
}

TEST_CASE_METHOD(Abused, "only its owner opens a lost account again") {
    auto& joiner = add_member(5);
    auto const slip = open_store(joiner)->recovery().latest_slip().value();
    restore_bank();
    auto replay = replay_of(fence, {{bank::StatementRequest{}, slip}});
    replay.proof = scheme.prove_account(
        fence.keys.secret, bank::JoinRequest{.request_key = replay.request_key}.context(fence.keys.charter.id()));
    CHECK(is_refusal(send(fence, replay), Refusal::unknown_account));
    CHECK(bank->accounts().size() == 2);
}

TEST_CASE_METHOD(Abused, "slips that come again, in any order, add no credit, gap, row or serial") {
    for (int i = 0; i < 3; ++i) {
        now += 1min;
        grant(seller, 400);
        trade(buyer, seller, 5);
    }
    auto const before = bank->audit();
    auto kept = kept_by(seller);
    restore_bank();
    std::mt19937 dice(GENERATE(1U, 2U, 3U));
    for (int round = 0; round < 3; ++round) {
        std::ranges::shuffle(kept, dice);
        for (auto const& order : kept) {
            now += 1s;
            bring(fence, order);
            fence.ask(bank::Reminder{.order = order});
            REQUIRE(bank->audit().is_balanced());
        }
        CHECK(gaps().size() == 1);
        CHECK(bank->audit().granted == before.granted);
        CHECK(bank->audit().balances == before.balances);
        CHECK(bank->audit().deposits == before.deposits);
    }
    require_recovered({&buyer, &seller});
}

TEST_CASE_METHOD(Abused, "a bank whose clock is behind makes no gap for each slip") {
    trade(buyer, seller, 5);
    auto const kept = kept_by(seller).front();
    restore_bank();
    now -= 1h;
    CHECK(is_refusal(send(fence, replay_of(fence, {kept})), Refusal::invalid));
    CHECK(gaps().empty());
}

TEST_CASE_METHOD(Abused, "a member that hides its withdrawals pays for all that came before the slips that it brings") {
    grant(seller, 1);
    back_up();
    std::vector<bank::KeptOrder> returns;
    returns.reserve(5);
    for (int cycle = 0; cycle < 5; ++cycle) {
        now += 1s;
        returns.push_back(place(fence, bank::Return{false, {fence.returned(fence.take_purse(1, 1).at(0))}}));
    }
    std::ignore = fence.take_purse(1, 1);
    restore_bank();
    if (GENERATE(false, true)) {
        std::ranges::reverse(returns);
    }
    for (auto const& kept : returns) {
        bring(fence, kept);
        REQUIRE(bank->audit().is_balanced());
    }
    // It keeps the last purse for nothing, and no more.
    CHECK(fence.statement().balance == Credits{1});
    CHECK(cost_of_gaps() == 0);
}

TEST_CASE_METHOD(Abused, "a coin that was paid again and again in the gap is covered at most once") {
    grant(buyer, 1);
    back_up();
    auto const coin = spender.free_coin(1);
    std::vector<bank::KeptOrder> deposits;
    deposits.reserve(6);
    for (int i = 0; i < 6; ++i) {
        deposits.push_back(place(spender, bank::Deposit{{spender.payment(coin, spender)}}));
        REQUIRE(deposits.back().slip.value.outcome.receipts.at(0).paid == Credits{1});
    }
    restore_bank();
    while (spender.statement().balance > Credits{}) {
        std::ignore = spender.take_purse(1, 1);
    }
    REQUIRE(fence.deposit(spender.payment(coin, fence)).verdict == bank::Verdict::accepted);
    for (auto const& kept : deposits) {
        bring(spender, kept);
    }
    CHECK(cost_of_gaps() == 1);
    CHECK(account_of(*this, buyer).revoked);
    CHECK(bank->audit().is_balanced());
}

TEST_CASE_METHOD(Abused, "a seller is paid for a coin that its buyer has taken back since the restore") {
    auto const coin = spender.free_coin(4);
    auto const kept = place(fence, bank::Deposit{{spender.payment(coin, fence)}});
    restore_bank();
    REQUIRE(spender.give_back(spender.returned(coin)).paid == Credits{4});
    while (spender.statement().balance > Credits{}) {
        std::ignore = spender.take_purse(1, 1);
    }
    bring(fence, kept);
    bring(fence, kept);
    CHECK(fence.statement().balance == Credits{4});
    CHECK(cost_of_gaps() == 4);

    must(bank->grant(now, number_of(buyer), Credits{10}));
    CHECK(spender.statement().balance == Credits{6});
    CHECK(fence.statement().balance == Credits{4});
    CHECK(cost_of_gaps() == 0);
    CHECK(bank->audit().is_balanced());
}

TEST_CASE_METHOD(Abused, "a replay holds no more coins than a deposit") {
    bank::Deposit deposit;
    deposit.payments.resize(bank::max_batch, spender.payment(spender.free_coin(1), fence));
    auto const kept = place(fence, deposit);
    CHECK(is_refusal(send(fence, replay_of(fence, {kept, kept})), Refusal::invalid));
    bring(fence, kept);
}

TEST_CASE_METHOD(Abused, "a purse that is brought after it was paid for makes no further gap") {
    must(bank->grant(now, number_of(seller), Credits{3}));
    back_up();
    std::vector<bank::KeptOrder> withdrawals;
    withdrawals.reserve(3);
    for (int i = 0; i < 3; ++i) {
        now += 1s;
        auto withdrawal = fence.withdrawal(1, 1);
        auto const slip = place(fence, withdrawal).slip;
        withdrawal.salt = {};
        withdrawals.push_back({withdrawal, slip});
    }
    auto const latest = place(fence, bank::StatementRequest{});
    restore_bank();
    bring(fence, latest);
    for (auto const& kept : withdrawals) {
        now += 1s;
        auto const fresh = place(fence, bank::StatementRequest{});
        bring(fence, kept);
        now += 1s;
        fence.ask(bank::Reminder{.order = fresh});
        CHECK(gaps().size() == 1);
    }
    CHECK(fence.statement().balance == Credits{});
    CHECK(cost_of_gaps() == 0);
    CHECK(bank->audit().is_balanced());
}

TEST_CASE_METHOD(Abused, "an account that was opened and moved in the gap comes back only with its move") {
    auto& joiner = add_member(5);
    auto const replay = make_move(joiner);
    restore_bank();
    Cheat const moved(*this, joiner);
    auto without_move = replay;
    without_move.move.reset();
    CHECK(is_refusal(send(moved, without_move), Refusal::invalid));
    CHECK(bank->accounts().size() == 2);

    CHECK(std::holds_alternative<Signed<bank::Slip>>(send(moved, replay)));
    CHECK(must(bank::BankStore::open(bank_file))->former_key(replay.move.value().former).has_value());
}

TEST_CASE_METHOD(Abused, "a move that is made again holds the account, whatever slips come with it") {
    must(bank->grant(now, number_of(seller), Credits{50}));
    back_up();
    auto const replay = make_move(seller);
    restore_bank();
    Cheat moved(*this, seller);
    CHECK(slip_in(send(moved, replay)).statement.held == Credits{50});
    CHECK_FALSE(has_purse(moved.order(moved.withdrawal(1, 1))));
}

TEST_CASE_METHOD(Restorable, "kept coins that the operator paid in the gap are not paid again, in any order") {
    auto& seller = add_member(0);
    back_up();
    auto& buyer = add_member(1000);
    seller.settle();
    pay(buyer, seller, 5);
    restore_bank();
    seller.settle();
    auto kept = kept_by(seller);
    back_up("kept");
    REQUIRE(must(bank->pay_kept(now, number_of(seller))) == Credits{5});
    Cheat const member(*this, seller);
    kept.push_back(Abused::place(member, bank::StatementRequest{}));
    if (GENERATE(false, true)) {
        std::ranges::reverse(kept);
    }
    restore_bank(GENERATE(false, true) ? "kept" : "backup");
    for (auto const& order : kept) {
        Abused::bring(member, order);
    }
    CHECK(member.statement().balance == Credits{5});
    CHECK(bank->kept().empty());
    require_refused(bank->pay_kept(now, number_of(seller)), "no kept coins");
}

} // namespace quid::test
