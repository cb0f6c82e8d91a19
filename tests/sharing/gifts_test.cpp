// Gifts, and accounts that are opened with one.
#include "household.hpp"

namespace quid::test {
namespace {

using wallet::GiftState;

struct Friends : Household {
    explicit Friends(Crypto crypto = Crypto::modelled, std::int64_t credit = 3072)
        : Household(crypto), giver(add_member(credit)), receiver(add_member(0)) {}

    Purser& giver;
    Purser& receiver;
    std::vector<Purser*> all{&giver, &receiver};
};

} // namespace

TEST_CASE("a gift of real coins is received once") {
    Friends friends(Crypto::real, 40);
    auto const link = friends.give(friends.giver, 13);
    friends.require_books(friends.all, 13);
    CHECK(must(friends.receiver->receive_gift(friends.now, link)) == Credits{13});
    CHECK_THAT(error_of(friends.receiver->receive_gift(friends.now, link)), Contains("already been received"));
    friends.require_books(friends.all);
    CHECK(lines_of(friends.giver, LineKind::gift_sent) == -13);
    CHECK(lines_of(friends.receiver, LineKind::gift_received) == 13);
    CHECK(lines_of(friends.receiver, LineKind::restored) == 0);
}

TEST_CASE_METHOD(Friends, "giving adds nothing to what the bank hears in the giver's name") {
    int named = 0;
    giver.intercept = [&](ByteView request) {
        named += is_request<Signed<bank::MemberRequest>>(request) ? 1 : 0;
        return bank->answer(now, request);
    };
    auto const link = give(giver, GENERATE(1, 100, 2720));
    must(giver->look_up_gifts());
    CHECK(named == 0);
    CHECK_FALSE(giver->gifts().back().is_traceable);
    giver.settle();
    CHECK(named > 0);
    must(receiver->receive_gift(now, link));
    require_books(all);
    CHECK(bank->accounts().size() == 2);
    CHECK(bank->supply(now).accounts == 2);
}

TEST_CASE_METHOD(Friends, "a member can give all that it has, and no more") {
    CHECK_THAT(error_of(giver->begin_gift(now, Credits{3073})), Contains("up to 3072"));
    CHECK_FALSE(giver->begin_gift(now, Credits{0}));
    auto const link = give(giver, 3072);
    CHECK(giver->gifts().back().is_traceable);
    CHECK(total(giver) == 0);
    CHECK(must(receiver->receive_gift(now, link)) == Credits{3072});
    require_books(all);
}

TEST_CASE_METHOD(Friends, "a gift can be larger than the stock, or come from another machine's coins") {
    grant(giver, 50'000);
    must(receiver->receive_gift(now, give(giver, 50'001)));
    auto& laptop = link_to(receiver);
    must(laptop->begin_gift(now, Credits{50'000}));
    let_pass(600, {&receiver, &laptop});
    CHECK(must(giver->receive_gift(now, laptop->gifts().back().link.value())) == Credits{50'000});
    require_books({&giver, &receiver, &laptop});
}

TEST_CASE_METHOD(Friends, "a gift goes to its giver or its receiver, whoever is first") {
    auto const link = give(giver, 100);
    auto const number = giver->gifts().back().number;
    SECTION("the giver") {
        CHECK(must(GENERATE(false, true) ? giver->take_back_gift(now, number) : giver->receive_gift(now, link)) ==
              Credits{100});
        CHECK_THAT(error_of(receiver->receive_gift(now, link)), Contains("taken back"));
        CHECK(giver->gifts().back().state == GiftState::taken_back);
        CHECK(total(giver) == 3072);
    }
    SECTION("the receiver") {
        must(receiver->receive_gift(now, link));
        if (GENERATE(false, true)) {
            must(giver->look_up_gifts());
        } else {
            CHECK_THAT(error_of(giver->take_back_gift(now, number)), Contains("already been received"));
        }
        CHECK(giver->gifts().back().state == GiftState::received);
    }
    SECTION("one machine of the receiver") {
        auto& laptop = link_to(receiver);
        all.push_back(&laptop);
        must(laptop->receive_gift(now, link));
        CHECK_FALSE(receiver->receive_gift(now, link));
    }
    CHECK_FALSE(giver->take_back_gift(now, number));
    CHECK_FALSE(giver->gifts().back().link);
    require_books(all);
}

TEST_CASE_METHOD(Friends, "a gift survives a kill at any step, and lost replies") {
    int const steps = GENERATE(range(0, 6));
    must(giver->begin_gift(now, Credits{2000}));
    lose_reply(giver, is_request<bank::GiftCoins>);
    for (int step = 0; step < steps; ++step) {
        giver->maintain(now += 1s);
    }
    giver.restart();
    let_pass(30, all);
    lose_reply(receiver, is_order<bank::GiftClaim>);
    CHECK_THAT(error_of(receiver->receive_gift(now, giver->gifts().back().link.value())), Contains("keeps trying"));
    receiver.restart();
    require_books(all);
    CHECK(lines_of(giver, LineKind::gift_sent) == -2000);
    CHECK(lines_of(receiver, LineKind::gift_received) == 2000);
    CHECK(lines_of(receiver, LineKind::restored) == 0);
}

TEST_CASE_METHOD(Friends, "an unfinished gift can be taken back, and none is begun while the bank is down") {
    bank_down = true;
    CHECK_FALSE(giver->begin_gift(now, Credits{5}));
    CHECK(giver->gifts().empty());
    bank_down = false;
    giver.settle();
    auto const number = must(giver->begin_gift(now, Credits{2000}));
    CHECK_THAT(error_of(giver->begin_gift(now, Credits{2000})), Contains("up to 1072"));
    for (int step = GENERATE(0, 2); step > 0; --step) {
        giver->maintain(now);
    }
    auto const made = giver->gifts().back().in_coins;
    REQUIRE(made < Credits{2000});
    CHECK(must(giver->take_back_gift(now, number)) == made);
    require_books(all);
    CHECK(total(giver) == 3072);
}

TEST_CASE_METHOD(Friends, "a gift outlasts new keys, and its giver's folder") {
    auto const link = give(giver, 100);
    auto& restored = add_wallet();
    must(restored->restore(now, link, must(giver->recovery_phrase())));
    bank->rotate_key(now, model_bank_key(1));
    bank->rotate_key(now, model_bank_key(2));
    now += std::chrono::days(400);
    receiver.settle();
    CHECK(must(receiver->receive_gift(now, link)) == Credits{100});
    require_books({&restored, &receiver});
}

TEST_CASE_METHOD(Friends, "a restored bank gets a gift back, whoever comes first") {
    back_up();
    auto const link = give(giver, 1500);
    if (GENERATE(false, true)) {
        back_up();
    }
    bool const was_received = GENERATE(false, true);
    if (was_received) {
        must(receiver->receive_gift(now, link));
    }
    let_pass(70, all);
    restore_bank();
    let_pass(400, {GENERATE(false, true) ? &giver : &receiver});
    REQUIRE(bank->audit().is_balanced());
    let_pass(400, all);
    CHECK(receiver->receive_gift(now, link).has_value() != was_received);
    require_books(all);
    CHECK(total(receiver) == 1500);
    CHECK(total(giver) == 1572);
    CHECK(cost_of_gaps() == 0);
}

TEST_CASE_METHOD(Friends, "a receiver keeps a gift that its giver takes back from a restored bank") {
    auto const link = give(giver, 100);
    back_up();
    must(receiver->receive_gift(now, link));
    restore_bank();
    must(giver->receive_gift(now, link));
    require_books(all);
    CHECK(total(receiver) == 100);
    CHECK(cost_of_gaps() == 100);
}

TEST_CASE_METHOD(Friends, "a gift opens an account only on the operator's terms") {
    auto& newcomer = add_wallet();
    auto const large = give(giver, 1024);
    CHECK_THAT(error_of(giver->begin_gift(now, Credits{1024}, true)), Contains("does not let"));
    CHECK_THAT(error_of(newcomer->join(now, large)), Contains("opens no account"));

    CHECK_FALSE(bank->registry().set_invite_terms(bank::InviteTerms{Credits{10}, Credits{11}}));
    must(bank->registry().set_invite_terms(bank::InviteTerms{Credits{1024}, Credits{256}}));
    giver.settle();
    CHECK_THAT(error_of(giver->begin_gift(now, Credits{1023}, true)), Contains("at least 1024"));
    CHECK_THAT(error_of(newcomer->join(now, give(giver, 1023))), Contains("too small"));

    back_up();
    lose_reply(newcomer, is_request<bank::PaidJoin>);
    REQUIRE_FALSE(newcomer->join(now, large));
    CHECK_THAT(error_of(add_wallet()->join(now, large)), Contains("already been received"));
    must(newcomer->join(now, large));
    CHECK(lines_of(newcomer, LineKind::gift_received) == 768);
    if (GENERATE(false, true)) {
        restore_bank();
    }
    require_books({&giver, &receiver, &newcomer}, 1023 + 256);
    CHECK(total(newcomer) == 768);
    CHECK(bank->audit().granted == Credits{3072});
}

TEST_CASE_METHOD(Friends, "an account that a member has paid for shares in grants only once it has had its own") {
    must(bank->registry().set_invite_terms(bank::InviteTerms{Credits{1}}));
    auto& newcomer = add_wallet();
    must(newcomer->join(now, give(giver, 1)));
    CHECK(must(bank->treasury().grant_to_all(now, Credits{5})).skipped == 1);
    grant(newcomer, 1);
    CHECK(must(bank->treasury().grant_to_all(now, Credits{5})).skipped == 0);
}

TEST_CASE_METHOD(Friends, "a gift whose coins the bank puts off can be taken back, and they follow later") {
    auto const number = must(giver->begin_gift(now, Credits{2000}));
    int taken = GENERATE(0, 1);
    giver.intercept = [&](ByteView request) {
        bool const is_put_off = is_request<bank::GiftCoins>(request) && taken-- <= 0;
        return is_put_off ? encode(bank::Reply(bank::GiftReply{.is_put_off = true})) : bank->answer(now, request);
    };
    let_pass(30, all);
    REQUIRE(giver->gifts().back().state == GiftState::sending);
    CHECK(must(giver->take_back_gift(now, number)) < Credits{2000});
    grant(giver, 7);
    CHECK(lines_of(giver, LineKind::grant) == 3079);
    giver.intercept = {};
    require_books(all);
    CHECK(total(giver) == 3079);
}

TEST_CASE_METHOD(Friends, "a giver that was away for weeks still brings a restored bank its gift") {
    back_up();
    auto const link = give(giver, 100);
    let_pass(70, {&giver});
    restore_bank();
    now += std::chrono::days(20);
    giver.restart();
    let_pass(400, all);
    CHECK(must(receiver->receive_gift(now, link)) == Credits{100});
}

TEST_CASE_METHOD(Friends, "an old copy of the giver costs nothing, and blames nobody") {
    auto& laptop = link_to(giver);
    give(giver, 100);
    must(giver->begin_gift(now, Credits{500}));
    giver.intercept = [&](ByteView request) -> Result<Bytes> {
        return is_request<bank::GiftCoins>(request) ? Result<Bytes>(fail_for_now("lost")) : bank->answer(now, request);
    };
    let_pass(2, {&giver});
    auto& copy = add_copy(giver);
    let_pass(70, {&giver});
    must(giver->take_back_gift(now, wallet::GiftNumber{1}));
    copy.settle();
    must(copy->take_over());
    let_pass(130, {&copy});
    CHECK_FALSE(copy->take_back_gift(now, wallet::GiftNumber{1}));
    require_books({&copy, &receiver, &laptop});
    CHECK(total(copy) == 3072);
}

TEST_CASE_METHOD(Friends, "the bank refuses a gift's coins and claims that do not fit") {
    Cheat cheat(*this, giver);
    Cheat const thief(*this, receiver);
    auto const code = scheme.random<community::InviteCode>();
    bank::GiftCoins request{cheat.keys.charter.id(), wallet::id_of_gift(cheat.keys, code), Credits{32}};
    auto const coins = cheat.take_purse(4, 16);
    auto const made_out = [&](wallet::StoredCoin const& coin, ecash::Ticket const& ticket) {
        auto const own = cheat.make(coin, cheat.terms(coin, ticket));
        return ecash::EndorsedCoin{own.coin, own.endorsement};
    };
    auto const funded = [&](std::vector<ecash::EndorsedCoin> const& given) {
        request.coins = given;
        auto const reply = cheat.ask(request);
        return is_refusal(reply, Refusal::invalid) ? -1 : count(std::get<bank::GiftReply>(reply).funded);
    };
    auto const good = made_out(coins.at(0), request.ticket());
    CHECK(funded({cheat.payment(coins.at(1), thief).coin}) == -1);
    auto forged = made_out(coins.at(1), request.ticket());
    forged.coin.terms.shape.denomination = Credits{64};
    CHECK(funded({good, forged}) == -1);
    CHECK(is_refusal(thief.order(wallet::claim_for(thief.keys, code, {})), Refusal::unknown_gift));
    CHECK(funded({good, good, made_out(coins.at(0), request.ticket())}) == 16);
    CHECK(funded({good}) == 16);
    thief.deposit(cheat.payment(coins.at(2), thief));
    cheat.give_back(cheat.returned(coins.at(3)));
    CHECK(funded({made_out(coins.at(2), request.ticket()), made_out(coins.at(3), request.ticket())}) == 16);
    CHECK(cheat.statement().charged == Credits{});
    CHECK(is_refusal(thief.order(wallet::claim_for(thief.keys, code, {})), Refusal::gift_unfinished));
    CHECK(funded({made_out(coins.at(1), request.ticket())}) == 32);

    // The bank sees claims, and knows the gift's id.
    CHECK(is_refusal(thief.order(wallet::claim_for(cheat.keys, code, {})), Refusal::invalid));
    CHECK(is_refusal(thief.order(bank::GiftClaim{request.gift}), Refusal::invalid));
    must(bank->registry().set_invite_terms(bank::InviteTerms{Credits{1}}));
    wallet::Credentials const stranger(scheme.random<wallet::Seed>(), cheat.keys.charter, scheme);
    bank::PaidJoin join{
        stranger.account, verifying_key(stranger.request_key), {}, wallet::claim_for(stranger, code, {})};
    CHECK(is_refusal(thief.ask(join), Refusal::invalid));
    join.proof = scheme.prove_account(stranger.secret,
                                      bank::JoinRequest{.request_key = join.request_key}.context(request.community));
    join.claim = wallet::claim_for(cheat.keys, code, {});
    CHECK(is_refusal(thief.ask(join), Refusal::invalid));

    CHECK(thief.deposit(cheat.payment(coins.at(0), thief)).verdict == bank::Verdict::double_spent);
    CHECK(account_of(*this, giver).revoked);
    CHECK(bank->audit().is_balanced());
}

TEST_CASE_METHOD(Friends, "a receiver cannot have a gift booked again by replaying its slip") {
    must(receiver->receive_gift(now, give(giver, 100)));
    Cheat const cheat(*this, receiver);
    auto const kept = kept_by(receiver).back();
    REQUIRE(std::holds_alternative<bank::GiftClaim>(kept.order));
    bank::Replay const replay{
        .latest = kept.slip, .request_key = verifying_key(cheat.keys.request_key), .orders = {kept, kept}};
    CHECK(slip_in(cheat.ask(sign(cheat.keys.request_key, replay))).statement.balance == Credits{100});
    CHECK(gaps().empty());
}

} // namespace quid::test
