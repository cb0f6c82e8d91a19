// Closing an account, and replacing one whose phrase is lost.
#include "household.hpp"

#include "quid/cashlib/community/pass.hpp"

namespace quid::test {
namespace {

struct Closing : Household {
    Purser& member = add_member(3072);
    Purser& other = add_member(100);
};

} // namespace

TEST_CASE_METHOD(Closing, "a closed account trades no more on any machine, until it is pardoned") {
    auto& laptop = link_to(member);
    auto const gift = give(other, 10);
    auto const ordered = offer(other, member, 1);
    must(bank->registry().close(number_of(member)));
    let_pass(61, {&member, &laptop, &other});
    for (auto* const machine : {&member, &laptop}) {
        CHECK((*machine)->status().closed);
        CHECK_FALSE((*machine)->standing().pass_day);
        CHECK_THAT(error_of((*machine)->show_pass(now, PassScope::tracker, {}, std::nullopt)), Contains("closed"));
        CHECK((*machine)->show_pass(now, PassScope::seller_at_arbiter, {}, std::nullopt));
        CHECK(try_offer(*machine, other, 1).error() == Shortage::frozen);
    }
    CHECK_FALSE(member->check_setup(ordered.setup.encoded, ordered.id, ordered.book));
    CHECK_THAT(error_of(member->begin_gift(now, Credits{1})), Contains("closed"));
    CHECK_THAT(error_of(member->receive_gift(now, gift)), Contains("closed"));
    CHECK_THAT(error_of(member->link_machine(now)), Contains("closed"));

    Cheat cheat(*this, member);
    auto const& key = cheat.keys.charter.current().bank_keys.back();
    auto const day = community::day_at(now);
    CHECK(is_refusal(
        cheat.order(bank::PassOrder{ecash::id_of(key), day, scheme.request_pass(key, day, cheat.keys.secret)}),
        Refusal::closed));
    CHECK(is_refusal(cheat.order(cheat.withdrawal(1, 1)), Refusal::frozen));

    now += std::chrono::days(10);
    must(bank->pardon(number_of(member)));
    other.settle();
    member.settle();
    CHECK(member->standing().pass_day);
    must(member->receive_gift(now, gift));
    pay(member, other, 1);
}

TEST_CASE_METHOD(Closing, "a frozen account gives nothing away") {
    must(bank->freeze(number_of(member)));
    member.settle();
    CHECK_THAT(error_of(member->begin_gift(now, Credits{1})), Contains("frozen"));
}

TEST_CASE_METHOD(Closing, "a member who has lost the phrase gets the balance under a new one") {
    auto const number = number_of(member);
    auto const lost_link = must(bank->registry().reissue(now, number));
    auto const reissue = must(bank->registry().reissue(now, number));
    CHECK(reissue.credit == Credits{352});
    CHECK_THAT(error_of(bank->pardon(number)), Contains("stays closed"));
    auto& successor = add_wallet();
    CHECK_FALSE(successor->join(now, lost_link.link));
    must(successor->join(now, reissue.link));
    CHECK(total(successor) == 352);
    CHECK(account_of(*this, successor).note == "replaces account 1");
    CHECK(account_of(*this, member).closed);
    require_books({&member, &other, &successor});
    CHECK(must(bank->registry().reissue(now, number)).credit == Credits{});
}

TEST_CASE_METHOD(Closing, "a reissue that the bank has lost is made again") {
    back_up();
    auto& successor = add_wallet();
    must(successor->join(now, must(bank->registry().reissue(now, number_of(member))).link));
    member.settle();
    restore_bank();
    (GENERATE(false, true) ? member : successor).settle();
    CHECK(account_of(*this, member).closed);
    require_content({&member, &other, &successor});
    CHECK(account_of(*this, member).balance == Credits{});
    CHECK(total(successor) == 352);
}

TEST_CASE_METHOD(Closing, "an account is not reissued while it may owe sellers") {
    auto const number = number_of(member);
    Cheat cheat(*this, member);
    Cheat const seller(*this, other);
    auto const coins = cheat.take_purse(1, 256);
    SECTION("held") {
        cheat.give_back(cheat.returned(coins.at(0)));
        CHECK_THAT(error_of(bank->registry().reissue(now, number)), Contains("held"));
    }
    SECTION("in debt") {
        auto const payment = cheat.payment(coins.at(0), seller);
        cheat.give_back(cheat.returned(coins.at(0)));
        pass_windows();
        std::ignore = cheat.take_purse(1, 256);
        seller.deposit(payment);
        CHECK_THAT(error_of(bank->registry().reissue(now, number)), Contains("owes"));
    }
    SECTION("revoked") {
        seller.deposit(cheat.payment(coins.at(0), seller));
        seller.deposit(cheat.payment(coins.at(0), seller));
        CHECK_THAT(error_of(bank->registry().reissue(now, number)), Contains("revoked"));
    }
    CHECK_FALSE(account_of(*this, member).closed);
}

TEST_CASE_METHOD(Closing, "the operator cannot reach the account that holds the gifts") {
    give(member, 100);
    auto const pool = must(bank::BankStore::open(bank_place))->gifts().pool().value();
    CHECK_FALSE(bank->grant(now, pool, Credits{1}));
    CHECK_FALSE(bank->freeze(pool));
    CHECK_FALSE(bank->registry().reissue(now, pool));
}

} // namespace quid::test
