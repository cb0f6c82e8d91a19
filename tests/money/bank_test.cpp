// The bank against members who keep no rules.
#include "quid/tests/market/market.hpp"

#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/wallet/bank_client.hpp"

#include <future>

namespace quid::test {
namespace {

using bank::Receipt;
using bank::Refusal;
using bank::Verdict;

struct Counter : Market {
    explicit Counter(Crypto crypto = Crypto::real) : Market(crypto) {}

    Cheat spender{*this, buyer};
    Cheat payee{*this, seller};
    wallet::StoredCoin coin = spender.free_coin(8);
    Receipt const credited{Verdict::accepted, Credits{8}};

    /// Withdraws the spender's account down to `left`.
    void drain(std::int64_t left) {
        for (auto rest = count(spender.statement().balance) - left; rest > 0; rest &= rest - 1) {
            REQUIRE(has_purse(spender.order(spender.withdrawal(1, rest & -rest))));
        }
    }
};

struct ModelCounter : Counter {
    ModelCounter() : Counter(Crypto::modelled) {}
};

} // namespace

TEST_CASE_METHOD(Counter, "a coin deposited twice is credited once") {
    auto const payment = spender.payment(coin, payee);
    REQUIRE(slip_in(payee.order(bank::Deposit{{payment, payment}})).outcome.receipts ==
            std::vector{credited, credited});
    restart_bank();
    REQUIRE(payee.deposit(payment) == credited);
    // The same coin, offered afresh for the same ticket.
    auto const again = spender.make(coin, payment.coin.coin.terms);
    REQUIRE(payee.deposit({{again.coin, again.endorsement}, payment.nonce}) == credited);
    REQUIRE(payee.statement().balance == Credits{8});
    REQUIRE(bank->audit().deposits == 1);
    REQUIRE_FALSE(spender.statement().frozen);
}

TEST_CASE_METHOD(Counter, "the same coin raced to two servers is credited once") {
    auto const other = must(bank::Bank::open(bank_file));
    auto const request =
        encode(wallet::BankClient::signed_by(payee.keys, bank::Deposit{{spender.payment(coin, payee)}}));
    auto there = std::async(std::launch::async, [&] { return other->answer(now, request); });
    auto const here = bank->answer(now, request);
    REQUIRE(here == there.get());
    REQUIRE(payee.statement().balance == Credits{8});
}

TEST_CASE_METHOD(Counter, "the bank credits only a valid coin, and only to the account that opens its ticket") {
    auto const good = spender.payment(coin, payee);
    REQUIRE(spender.deposit(good).verdict == Verdict::invalid);

    bank::Deposit batch;
    batch.payments.push_back(spender.payment(coin, payee, [](auto& t) { t.index = t.shape.size; }));
    batch.payments.push_back(spender.payment(coin, payee, [](auto& t) { t.shape.denomination = Credits{64}; }));
    batch.payments.push_back(spender.payment(coin, payee, [](auto& t) { t.community = {}; }));
    batch.payments.push_back(spender.payment(coin, payee, [](auto& t) { t.is_return = true; }));
    batch.payments.push_back({{good.coin.coin, batch.payments[0].coin.opening}, good.nonce});
    batch.payments.push_back({{good.coin.coin, ecash::ReleasedEscrow{}}, good.nonce});
    batch.payments.push_back({good.coin, {}});
    std::vector<Receipt> expected(batch.payments.size());
    batch.payments.push_back(good);
    expected.push_back(credited);
    REQUIRE(slip_in(payee.order(batch)).outcome.receipts == expected);
    REQUIRE(payee.statement().balance == Credits{8});
}

TEST_CASE_METHOD(Counter, "a coin spent twice names its owner, who pays as far as the account goes") {
    auto const left = GENERATE(50, 3, 0);
    drain(left);
    REQUIRE(payee.deposit(spender.payment(coin, payee)) == credited);
    auto const second = spender.payment(coin, payee);
    Receipt const expected{Verdict::double_spent, Credits{std::min(left, 8)}};
    REQUIRE(payee.deposit(second) == expected);
    REQUIRE(payee.deposit(second) == expected);

    REQUIRE(account_of(*this, buyer).revoked);
    REQUIRE_FALSE(account_of(*this, seller).frozen);
    REQUIRE(spender.statement().balance == Credits{left} - expected.paid);
    REQUIRE(payee.statement().balance == Credits{8} + expected.paid);
    REQUIRE(is_refusal(spender.order(spender.withdrawal(1, 1)), Refusal::frozen));
    REQUIRE(bank->audit().double_spends == 1);
    REQUIRE(bank->audit().is_balanced());
}

TEST_CASE_METHOD(ModelCounter, "two accounts cannot mint by spending one coin again and again") {
    auto const before = spender.statement().balance;
    for (int round = 0; round < 80; ++round) {
        payee.deposit(spender.payment(coin, round % 4 == 0 ? spender : payee));
        spender.deposit(spender.payment(coin, spender));
    }
    REQUIRE(spender.statement().balance + payee.statement().balance == before + Credits{8});
    REQUIRE(bank->audit().is_balanced());
}

TEST_CASE_METHOD(Counter, "a return credits the coin's owner once, and nobody else") {
    auto const before = spender.statement().balance;
    auto const as_payee = [&](ecash::ReturnTerms& t) { t.account = payee.keys.account; };
    REQUIRE(payee.give_back(spender.returned(coin)).verdict == Verdict::invalid);
    REQUIRE(payee.give_back(spender.returned(coin, as_payee)).verdict == Verdict::invalid);
    REQUIRE(spender.give_back(spender.returned(coin, as_payee)).verdict == Verdict::invalid);
    REQUIRE(spender.give_back(spender.returned(coin, [](auto& t) { t.community = {}; })).verdict == Verdict::invalid);
    REQUIRE(spender.give_back(spender.returned(coin, [](auto& t) { t.date += 2h; })).verdict == Verdict::invalid);

    REQUIRE(spender.give_back(spender.returned(coin)) == credited);
    REQUIRE(spender.give_back(spender.returned(coin)) == credited);
    REQUIRE(spender.give_back(spender.returned(coin, [](auto& t) { t.date += 1s; })) == credited);
    REQUIRE(spender.statement().balance == before + Credits{8});
    REQUIRE_FALSE(spender.statement().frozen);
}

TEST_CASE_METHOD(ModelCounter, "returning a spent coin does nothing") {
    payee.deposit(spender.payment(coin, payee));
    auto const before = encode(spender.statement());
    REQUIRE(spender.give_back(spender.returned(coin)) == Receipt{Verdict::spent_before, Credits{}});
    REQUIRE(encode(spender.statement()) == before);
}

TEST_CASE_METHOD(ModelCounter, "a payment with a returned coin is paid from its owner's account") {
    auto const earlier = spender.payment(coin, payee);
    now += 1s;
    spender.give_back(spender.returned(coin));
    now += 1s;

    SECTION("in full") {
        REQUIRE(payee.deposit(earlier) == Receipt{Verdict::returned_before, Credits{8}});
        REQUIRE_FALSE(spender.statement().frozen);
        // Two payments are a double spend, whatever came between.
        REQUIRE(payee.deposit(spender.payment(coin, payee)).verdict == Verdict::double_spent);
    }
    SECTION("or as a debt, which blocks withdrawals until income pays it") {
        drain(3);
        REQUIRE(payee.deposit(earlier) == Receipt{Verdict::returned_before, Credits{3}});
        REQUIRE(spender.statement().debt == Credits{5});
        REQUIRE_FALSE(spender.statement().frozen);
        REQUIRE(is_refusal(spender.order(spender.withdrawal(1, 1)), Refusal::in_debt));
        must(bank->grant(now, number_of(buyer), Credits{6}));
        REQUIRE(payee.statement().balance == Credits{8});
        REQUIRE(payee.statement().repaid == Credits{5});
        REQUIRE(has_purse(spender.order(spender.withdrawal(1, 1))));
    }
    SECTION("and it is a double spend if the coin was made after the return") {
        auto const left = GENERATE(0, 8);
        drain(left);
        REQUIRE(payee.deposit(spender.payment(coin, payee)) == Receipt{Verdict::double_spent, Credits{left}});
        REQUIRE(account_of(*this, buyer).revoked);
        seller.settle();
        REQUIRE(try_offer(buyer, seller, 1).error() == Shortage::frozen);
    }
    REQUIRE(bank->audit().is_balanced());
}

TEST_CASE_METHOD(ModelCounter, "held credit cannot be withdrawn until all windows have passed") {
    drain(0);
    spender.give_back(spender.returned(coin), true);
    now += settings.windows.claim + 2 * settings.windows.complaint;
    REQUIRE(is_refusal(spender.order(spender.withdrawal(1, 1)), Refusal::too_little_credit));
    now = spender.statement().held_until;
    REQUIRE(has_purse(spender.order(spender.withdrawal(1, 8))));
}

TEST_CASE_METHOD(Counter, "a repeated withdrawal gets the same answer and costs once") {
    auto const before = spender.statement().balance;
    auto const withdrawal = spender.withdrawal(4, 2);
    auto const rival = spender.withdrawal(4, 2);
    auto const answer = encode(spender.order(withdrawal));
    restart_bank();
    REQUIRE(encode(spender.order(withdrawal)) == answer);
    REQUIRE(is_refusal(spender.order(rival), Refusal::out_of_turn));
    REQUIRE(spender.statement().balance == before - Credits{8});
}

TEST_CASE_METHOD(Counter, "the bank refuses a withdrawal that is unlisted, not the account's, or not covered") {
    REQUIRE(is_refusal(spender.order(spender.withdrawal(3, 1)), Refusal::invalid));
    REQUIRE(is_refusal(spender.order(spender.withdrawal(1, 3)), Refusal::invalid));
    REQUIRE(is_refusal(spender.order(spender.withdrawal(1, 0)), Refusal::invalid));
    auto borrowed = payee.withdrawal(1, 1);
    borrowed.number = spender.statement().next_withdrawal;
    REQUIRE(is_refusal(spender.order(borrowed), Refusal::invalid));

    auto const too_dear = payee.withdrawal(1, 1);
    REQUIRE(is_refusal(payee.order(too_dear), Refusal::too_little_credit));
    // A delayed copy must not succeed after the wallet gave it up.
    must(bank->grant(now, number_of(seller), Credits{1}));
    REQUIRE(is_refusal(payee.order(too_dear), Refusal::out_of_turn));
}

TEST_CASE_METHOD(ModelCounter, "only an account's own key speaks for it, and only in its own community") {
    bank::MemberRequest request{spender.keys.charter.id(), spender.keys.account, bank::PursesRequest{}};
    REQUIRE_FALSE(std::get<bank::PursesPage>(spender.ask(sign(spender.keys.request_key, request))).empty());
    REQUIRE(is_refusal(spender.ask(sign(payee.keys.request_key, request)), Refusal::unknown_account));
    request.community = {};
    REQUIRE(is_refusal(spender.ask(sign(spender.keys.request_key, request)), Refusal::unknown_account));
    REQUIRE(std::get<bank::PursesPage>(payee.order(bank::PursesRequest{})).empty());
}

TEST_CASE_METHOD(Counter, "an invite opens no account under a key whose secret the asker lacks") {
    auto const secret = scheme.random<ecash::AccountSecret>();
    bank::JoinRequest request{*invite(5).code, scheme.account_key(scheme.random<ecash::AccountSecret>()), {}};
    request.proof = scheme.prove_account(secret, request.context(payee.keys.charter.id()));
    REQUIRE(is_refusal(payee.ask(request), Refusal::invalid));
    request.account = scheme.account_key(secret);
    REQUIRE(slip_in(payee.ask(request)).statement.balance == Credits{5});
}

TEST_CASE_METHOD(ModelCounter, "garbage, overlong and overfull requests are refused") {
    auto const payment = spender.payment(coin, payee);
    bank::Deposit overfull;
    overfull.payments.assign(bank::max_batch + 1, payment);
    REQUIRE(is_refusal(payee.order(overfull), Refusal::malformed));
    auto overlong = payment;
    overlong.coin.coin.body.bytes.resize(bank::max_request_bytes);
    REQUIRE(is_refusal(payee.order(bank::Deposit{{overlong}}), Refusal::malformed));

    auto const request = encode(wallet::BankClient::signed_by(payee.keys, bank::Deposit{{payment}}));
    for (std::size_t place = 0; place < request.size(); ++place) {
        auto changed = request;
        changed[place] ^= 0x80U;
        REQUIRE(std::holds_alternative<Refusal>(must(decode<bank::Reply>(bank->answer(now, changed)))));
    }
    REQUIRE(is_refusal(must(decode<bank::Reply>(bank->answer(now, {}))), Refusal::malformed));
    REQUIRE(payee.statement().balance == Credits{});
}

TEST_CASE_METHOD(ModelMarket, "an operator freezes, pardons and grants from another process") {
    auto const commands = must(bank::Bank::open(must(bank::BankStore::open(bank_file)), scheme));
    must(commands->freeze(number_of(buyer)));
    buyer.settle();
    REQUIRE(buyer->status().frozen);
    REQUIRE(try_offer(buyer, seller, 1).error() == Shortage::frozen);
    must(commands->pardon(number_of(buyer)));
    must(commands->grant(now, number_of(buyer), Credits{24}));
    buyer.settle();
    pay_in_lots(buyer, seller, 1024);
    REQUIRE(lines_of(buyer, LineKind::grant) == 1024);

    require_refused(commands->freeze(bank::AccountNumber{9}), "there is no account 9");
    require_refused(commands->grant(now, number_of(buyer), Credits{-1}), "must lie between");
    require_refused(commands->invite(now, Credits::last), "must lie between");
    require_conserved(*this, {&buyer, &seller});
}

TEST_CASE_METHOD(ModelMarket, "the audit notices credit that came from nowhere") {
    REQUIRE(bank->audit().is_balanced());
    auto const store = must(bank::BankStore::open(bank_file));
    auto account = *store->account(number_of(seller));
    account.balance += Credits{1};
    store->save(account);
    REQUIRE_FALSE(bank->audit().is_balanced());
}

} // namespace quid::test
