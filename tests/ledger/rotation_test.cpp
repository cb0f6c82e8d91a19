#include "audited.hpp"

#include "quid/model/model_scheme.hpp"
#include "quid/tests/cash_fixtures/bank_key.hpp"

namespace quid::test {
namespace {

/// The member takes the first step of a rotation, and then the time comes to pay with new coins.
void switch_to_new_coins(Economy& economy, Purser& member) {
    for (auto const wait : {1h, 4h}) {
        economy.now += wait;
        member.settle();
    }
}

struct Rotating : ModelMarket {
    void rotate() {
        now += settings.schedule.key_lifetime;
        REQUIRE(bank->rotate_key_if_due(now, model_bank_key(++rotations)));
    }

    ecash::KeyId newest_key() { return ecash::id_of(bank->parameters().bank_keys.back()); }
    ecash::KeyId key_paid_with(Purser& payer) {
        return must(decode<ecash::Setup>(pay(payer, seller, 1).setup.encoded)).coins.at(0).coin.terms.shape.key;
    }

    std::uint8_t rotations = 0;
};

} // namespace

TEST_CASE_METHOD(Rotating, "a key changes when it is due, once, and wallets change their coins by themselves") {
    auto const id = bank->parameters().id();
    auto const old_key = newest_key();
    CHECK_FALSE(bank->rotate_key_if_due(now + settings.schedule.key_lifetime - 1s, model_bank_key(9)));
    rotate();
    CHECK_FALSE(bank->rotate_key_if_due(now, model_bank_key(9)));
    CHECK(bank->parameters().id() == id);
    require_conserved(*this, {&buyer, &seller});
    CHECK(key_paid_with(buyer) == old_key);
    switch_to_new_coins(*this, buyer);
    require_conserved(*this, {&buyer, &seller});
    CHECK(key_paid_with(buyer) == newest_key());
    switch_to_new_coins(*this, buyer);
    CHECK(total(buyer) == 998);
    CHECK(buyer->status().held == Credits{});
}

TEST_CASE_METHOD(Rotating, "a member who was away for a year loses nothing") {
    auto& absent = add_member(300);
    pay(buyer, absent, 20);
    sign_contract(absent, offer(absent, seller, 8));
    // It leaves in the middle of a withdrawal, which the bank has either answered or not seen.
    bool const was_answered = GENERATE(false, true);
    absent.intercept = [&](ByteView request) -> Result<Bytes> {
        bool const is_withdrawal = order_in<bank::Withdrawal>(request).has_value();
        auto reply = is_withdrawal && !was_answered ? Bytes() : bank->answer(now, request);
        return is_withdrawal ? fail_for_now("away") : Result<Bytes>(reply);
    };
    must(bank->grant(now, number_of(absent), Credits{1000}));
    absent.settle();
    REQUIRE(absent->status().bank_problem == "away");
    pay(buyer, absent, 4);

    for (int quarter = 0; quarter < 4; ++quarter) {
        rotate();
        buyer.settle();
        seller.settle();
    }
    absent.intercept = {};
    absent.restart();
    require_conserved(*this, {&buyer, &seller, &absent});
    CHECK(total(absent) == 1324);
    CHECK(absent->balance().promised == Credits{});
    CHECK_FALSE(absent->ledger_report(now).fault);
    CHECK(key_paid_with(absent) == newest_key());
}

TEST_CASE_METHOD(Rotating, "a phrase restores the coins of every key") {
    pay(buyer, seller, 10);
    rotate();
    switch_to_new_coins(*this, buyer);
    require_conserved(*this, {&buyer, &seller});
    pay(buyer, seller, 10);
    seller.settle();
    rotate();
    rotate();
    auto& restored = add_wallet();
    must(restored->restore(now, must(buyer->community_link()), must(buyer->recovery_phrase())));
    require_conserved(*this, {&restored, &seller});
    CHECK(total(restored) == 980);
    CHECK_FALSE(restored->status().frozen);
}

TEST_CASE_METHOD(Rotating, "a seller refuses a retired key, also with tickets from before") {
    Cheat cheat(*this, buyer);
    auto const coin = cheat.free_coin(8);
    auto const stale = cheat.offer(coin, seller);
    rotate();
    rotate();
    seller.settle();
    require_refused(seller->check_setup(stale.setup.encoded, stale.id, stale.book), "retired");

    auto relabelled = cheat.offer(coin, seller, [](ecash::CoinTerms& terms) { terms.parameters_version = 3; });
    auto setup = must(decode<ecash::Setup>(relabelled.setup.encoded));
    setup.parameters_version = 3;
    require_refused(seller->check_setup({encode(setup)}, relabelled.id, relabelled.book), "no such bank key");
    CHECK(is_refusal(cheat.order(cheat.withdrawal(1, 1)), bank::Refusal::retired_key));
}

TEST_CASE_METHOD(Rotating, "a buyer waits for a seller who has not heard of the new key") {
    rotate();
    switch_to_new_coins(*this, buyer);
    CHECK(try_offer(buyer, seller, 1).error() == Shortage::preparing);
    seller.settle();
    CHECK(key_paid_with(buyer) == newest_key());
}

TEST_CASE_METHOD(Rotating, "a revocation lasts as long as its keys, and a newcomer reads nothing older") {
    auto& villain = add_member(100);
    Cheat cheat(*this, villain);
    Cheat const payee(*this, seller);
    auto const coin = cheat.free_coin(1);
    payee.deposit(cheat.payment(coin, payee));
    payee.deposit(cheat.payment(coin, payee));
    rotate();
    auto& early = add_member(0);
    CHECK(early->standing().revocation_version == 1);
    // The villain pays under the old key, and proves nothing about the list.
    auto const dodge =
        cheat.offer(cheat.free_coin(1), early, [](ecash::CoinTerms& terms) { terms.parameters_version = 2; });
    auto setup = must(decode<ecash::Setup>(dodge.setup.encoded));
    setup.parameters_version = 2;
    require_refused(early->check_setup({encode(setup)}, dodge.id, dodge.book), "revo");

    rotate();
    buyer.settle();
    pay(buyer, add_member(0), 1);
    auto& late = add_wallet();
    std::size_t revocations_read = 0;
    std::uint64_t first_serial_read = UINT64_MAX;
    late.intercept = [&](ByteView bytes) {
        auto const reply = bank->answer(now, bytes);
        auto const request = must(decode<bank::Request>(bytes));
        if (auto const* const asked = std::get_if<community::FeedRequest>(&request)) {
            if (asked->name == community::FeedName::serials) {
                first_serial_read = std::min(first_serial_read, asked->from);
            } else {
                revocations_read += std::get<community::FeedPage>(must(decode<bank::Reply>(reply))).entries.size();
            }
        }
        return reply;
    };
    must(late->join(now, invite(10)));
    late.settle();
    late.restart();
    late.settle();
    CHECK(revocations_read == 0);
    CHECK(first_serial_read == bank->parameters().era.serials.length);
    CHECK(first_serial_read > 0);
    seller.settle();
    pay(late, seller, 3);
    pay(buyer, late, 3);
}

TEST_CASE("coins under a new key carry no proof against earlier revocations") {
    Market market;
    auto& villain = market.add_member(10);
    Cheat cheat(market, villain);
    Cheat const payee(market, market.seller);
    auto const size_of_a_setup = [&] {
        market.buyer.settle();
        market.seller.settle();
        return market.offer(market.buyer, market.seller, 1).setup.encoded.bytes.size();
    };
    auto const plain = size_of_a_setup();
    payee.deposit(cheat.payment(cheat.free_coin(1), payee));
    payee.deposit(cheat.payment(cheat.free_coin(1), payee));
    CHECK(size_of_a_setup() > plain);
    market.bank->rotate_key(market.now, ecash::make_bank_key(test_primes()));
    switch_to_new_coins(market, market.buyer);
    CHECK(size_of_a_setup() == plain);
}

} // namespace quid::test
