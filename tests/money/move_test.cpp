// An account's move to a new recovery phrase.
#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/community/timing.hpp"
#include "quid/tests/market/market.hpp"

namespace quid::test {
namespace {

using bank::Refusal;

/// The thief has the buyer's phrase, and with it every purse of the buyer's.
struct Leak : Market {
    explicit Leak(Crypto crypto = Crypto::modelled) : Market(crypto) {}

    std::string move() {
        auto phrase = must(buyer->begin_move(now));
        buyer.settle();
        REQUIRE(must(buyer->recovery_phrase()) == phrase);
        REQUIRE_FALSE(buyer->status().moving);
        return phrase;
    }

    void pass_hold() {
        now += community::lease(settings.windows) + community::time_to_settle(thief.keys.charter) + 1s;
        buyer.settle();
        seller.settle();
    }

    /// A move by hand, to the keys of a seed.
    bank::Move order_by_hand(wallet::Credentials const& next) {
        auto const statement = thief.statement();
        bank::Move order{next.account, verifying_key(next.request_key), statement.next_withdrawal, statement.withdrawn};
        order.succession = scheme.prove_account(next.secret, order.context(next.charter.id(), thief.keys.account));
        order.retirement = scheme.prove_account(thief.keys.secret, community::retirement_context(next.charter.id()));
        return order;
    }

    wallet::Credentials new_keys() { return {scheme.random<wallet::Seed>(), thief.keys.charter, scheme}; }

    std::string const leaked = must(buyer->recovery_phrase());
    Cheat thief{*this, buyer};
    Cheat fence{*this, seller};
};

struct RealLeak : Leak {
    RealLeak() : Leak(Crypto::real) {}
};

std::string fault_of(Purser const& member, Instant now) {
    return member->ledger_report(now).fault.value_or(wallet::LedgerFault{}).what;
}

} // namespace

TEST_CASE_METHOD(Leak, "An account moves to a new phrase with all its credit, and the old phrase is dead") {
    pay(buyer, seller, 7);
    auto const pseudonym = must(buyer->show_pass(now, PassScope::peer, {}, {})).pseudonym;
    auto const phrase = move();
    require_conserved(*this, {&buyer, &seller});
    REQUIRE(buyer->status().number == 1);
    REQUIRE(buyer->status().held == Credits{993});
    auto const pass = must(buyer->show_pass(now, PassScope::peer, {}, {}));
    must(seller->check_pass(now, pass, {}));
    REQUIRE(pass.pseudonym != pseudonym);

    REQUIRE(is_refusal(thief.order(bank::StatementRequest{}), Refusal::replaced));
    REQUIRE(is_refusal(thief.order(bank::MovesRequest{}), Refusal::replaced));
    require_refused(add_wallet()->restore(now, invite(0), leaked), "phrase has been replaced");
    // A stranger who knows only the listed key learns nothing.
    auto const stranger =
        sign(scheme.random<SigningKey>(), bank::MemberRequest{thief.keys.charter.id(), thief.keys.account});
    REQUIRE(is_refusal(thief.ask(stranger), Refusal::unknown_account));

    pass_hold();
    pay(buyer, seller, 3);
    seller.settle();
    auto& heir = add_wallet();
    must(heir->restore(now, invite(0), phrase));
    require_conserved(*this, {&heir, &seller});
    REQUIRE(total(heir) == 990);
    REQUIRE(fault_of(buyer, now).empty());
    REQUIRE(fault_of(heir, now).empty());
    require_refused(heir->begin_move(now), "once in 30 days");
}

TEST_CASE_METHOD(RealLeak, "Ledger cells from before a move are no fault, and later ones are still checked") {
    bank->close_period(now);
    auto const phrase = move();
    auto& heir = add_wallet();
    auto const require_sound = [&](Purser& member, std::uint32_t rows) {
        member.settle();
        member->audit(now, wallet::AuditEffort::ask_the_bank);
        REQUIRE(fault_of(member, now).empty());
        REQUIRE(member->ledger_report(now).newest.value().number == rows);
    };
    require_sound(buyer, 1);
    must(heir->restore(now, invite(0), phrase));
    require_sound(heir, 1);
    bank->close_period(now += 1s);
    require_sound(heir, 2);

    auto const books = must(store::Database::open(bank_file, bank::schema));
    auto const key = books->find<ecash::AccountKey>("SELECT account_key FROM accounts WHERE number = 1");
    books->execute("UPDATE accounts SET account_key = ? WHERE number = 1", thief.keys.account);
    bank->close_period(now += 1s);
    books->execute("UPDATE accounts SET account_key = ? WHERE number = 1", key);
    heir.settle();
    heir->audit(now, wallet::AuditEffort::ask_the_bank);
    REQUIRE_THAT(fault_of(heir, now), Catch::Matchers::Contains("cell in row 3"));
}

TEST_CASE_METHOD(Leak, "Sellers refuse the coins of a key that was given up, also after a pardon") {
    auto const coin = thief.free_coin(1);
    auto const offer_under = [&](std::uint64_t version) {
        auto const offered = thief.offer(coin, seller);
        REQUIRE(seller->standing().revocation_version == version);
        return seller->check_setup(offered.setup.encoded, offered.id, offered.book);
    };
    must(offer_under(0));
    move();
    seller.settle();
    REQUIRE_FALSE(offer_under(1));

    now += 10min;
    REQUIRE(fence.deposit(thief.payment(coin, fence)).verdict == bank::Verdict::double_spent);
    must(bank->pardon(number_of(buyer)));
    seller.settle();
    REQUIRE_FALSE(offer_under(2));
}

TEST_CASE_METHOD(Leak, "A bank cannot list a key as given up without its owner's proof") {
    auto const books = must(bank::BankStore::open(bank_file));
    auto const& community = thief.keys.charter.id();
    for (auto const& proof : {scheme.prove_account(fence.keys.secret, community::retirement_context(community)),
                              scheme.prove_account(thief.keys.secret, bank::JoinRequest{}.context(community))}) {
        books->transact([&] {
            books->feed(community::FeedName::revocations)
                .append(encode(community::RevocationEntry{.account = thief.keys.account, .retirement = proof}));
        });
    }
    require_conserved(*this, {&buyer, &seller});
    REQUIRE(seller->standing().revocation_version == 2);
    pay(buyer, seller, 1);
}

TEST_CASE_METHOD(Leak, "A moved account answers for the old key's coins until the hold ends, and not after") {
    auto const spent = thief.free_coin(4);
    auto const returned = thief.free_coin(1);
    REQUIRE(fence.deposit(thief.payment(spent, fence)).paid == Credits{4});
    move();
    bool const is_late = GENERATE(false, true);
    if (is_late) {
        pass_hold();
    }
    auto const before = total(buyer);
    auto const backdated = [&](ecash::CoinTerms& terms) { terms.date = now - std::chrono::days(1); };
    REQUIRE(fence.deposit(thief.payment(returned, fence, backdated)).paid == Credits{is_late ? 0 : 1});
    REQUIRE_FALSE(account_of(*this, buyer).frozen);
    REQUIRE(fence.deposit(thief.payment(spent, fence)).paid == Credits{is_late ? 0 : 4});
    REQUIRE(account_of(*this, buyer).frozen == !is_late);
    REQUIRE(account_of(*this, buyer).debt == Credits{});
    require_conserved(*this, {&buyer, &seller});
    REQUIRE(total(buyer) == before - (is_late ? 0 : 5));
    REQUIRE(fault_of(buyer, now).empty());
}

TEST_CASE_METHOD(Leak, "A double spender gets no purse under a new key, and is revoked") {
    auto const coin = thief.free_coin(4);
    auto const next = new_keys();
    REQUIRE(std::holds_alternative<bank::MovesPage>(thief.order(order_by_hand(next))));
    auto const as_moved = [&](bank::MemberRequest::Order const& order) {
        return thief.ask(sign(next.request_key, bank::MemberRequest{next.charter.id(), next.account, order}));
    };
    auto const statement = slip_in(as_moved(bank::Deposit{{thief.payment(coin, thief)}})).statement;
    REQUIRE(statement.balance >= Credits{4});
    REQUIRE(statement.held == statement.balance);
    auto const& key = next.charter.current().bank_keys.back();
    bank::Withdrawal withdrawal{statement.next_withdrawal, {ecash::id_of(key), 1, Credits{1}}};
    withdrawal.request = scheme.request_purse(key, withdrawal.shape, next.secret, next.purse_secret(withdrawal));
    REQUIRE(is_refusal(as_moved(withdrawal), Refusal::too_little_credit));

    REQUIRE(fence.deposit(thief.payment(coin, fence)).paid == Credits{4});
    REQUIRE(account_of(*this, buyer).revoked);
}

TEST_CASE_METHOD(Leak, "A moved account does not answer for coins that it returned long before") {
    must(bank->grant(now, number_of(buyer), Credits{1}));
    auto const coin = thief.take_purse(1, 1).front();
    auto const then = now;
    REQUIRE(thief.give_back(thief.returned(coin)).paid == Credits{1});
    pass_hold();
    move();
    REQUIRE(fence.deposit(thief.payment(coin, fence, [&](ecash::CoinTerms& terms) { terms.date = then; })).paid ==
            Credits{});
    REQUIRE(account_of(*this, buyer).debt == Credits{});
}

TEST_CASE_METHOD(Leak, "A move waits for promised coins, and takes back what a thief withdraws meanwhile") {
    auto const offered = offer(buyer, seller, 5);
    sign_contract(buyer, offered);
    auto const phrase = must(buyer->begin_move(now));
    buyer.settle();
    REQUIRE(buyer->status().moving);
    REQUIRE(must(buyer->begin_move(now)) == phrase);
    REQUIRE(buyer->next_phrase() == phrase);
    REQUIRE(try_offer(buyer, seller, 1).error() == Shortage::no_credit);

    must(bank->grant(now, number_of(buyer), Credits{16}));
    std::ignore = thief.take_purse(16, 1);
    must(seller->receive(now, offered.setup.encoded, offered.id, must(buyer->spend(now, offered.setup.facts.id)), {}));
    buyer.settle();
    now += 1min;
    require_conserved(*this, {&buyer, &seller});
    REQUIRE(must(buyer->recovery_phrase()) == phrase);
    REQUIRE(buyer->balance().account == Credits{1011});
}

TEST_CASE_METHOD(Leak, "A sale that began before a move is paid after it") {
    auto const offered = offer(buyer, seller, 5);
    sign_contract(buyer, offered);
    must(seller->begin_move(now));
    seller.settle();
    seller.restart();
    seller.settle();
    REQUIRE(is_refusal(fence.order(bank::StatementRequest{}), Refusal::replaced));

    must(seller->check_setup(offered.setup.encoded, offered.id, offered.book));
    must(seller->receive(now, offered.setup.encoded, offered.id, must(buyer->spend(now, offered.setup.facts.id)), {}));
    // Nobody else can deposit what is made out to that key.
    REQUIRE(thief.deposit(thief.payment(thief.free_coin(1), fence)).verdict == bank::Verdict::invalid);
    require_conserved(*this, {&buyer, &seller});
    REQUIRE(total(seller) == 5);
}

TEST_CASE("A move survives a lost request, a lost reply and a restart at each of its requests") {
    bool const is_served = GENERATE(false, true);
    for (int lost = 0, requests = 1; lost < requests; ++lost) {
        CAPTURE(is_served, lost);
        Economy economy({Crypto::modelled});
        auto& member = economy.add_member(40);
        auto const phrase = must(member->begin_move(economy.now));
        requests = 0;
        member.intercept = [&](ByteView request) -> Result<Bytes> {
            auto const number = requests++;
            auto reply =
                number < lost || (number == lost && is_served) ? economy.bank->answer(economy.now, request) : Bytes();
            return number < lost ? Result<Bytes>(std::move(reply)) : fail_for_now("the line is down");
        };
        member.settle();
        member.intercept = {};
        member.restart();
        require_conserved(economy, {&member});
        REQUIRE(must(member->recovery_phrase()) == phrase);
        REQUIRE(total(member) == 40);
        REQUIRE(fault_of(member, economy.now).empty());
    }
}

TEST_CASE_METHOD(Leak, "The bank refuses a move that would escape a freeze or a debt") {
    auto const next = new_keys();
    SECTION("frozen") {
        must(bank->freeze(number_of(buyer)));
        REQUIRE(is_refusal(thief.order(order_by_hand(next)), Refusal::frozen));
        buyer.settle();
        require_refused(buyer->begin_move(now), "frozen");
    }
    SECTION("revoked") {
        auto const coin = thief.free_coin(1);
        fence.deposit(thief.payment(coin, fence));
        fence.deposit(thief.payment(coin, fence));
        REQUIRE(is_refusal(thief.order(order_by_hand(next)), Refusal::frozen));
    }
    SECTION("in debt") {
        auto const books = must(bank::BankStore::open(bank_file));
        books->add_debt(now, number_of(buyer), number_of(seller), Credits{5000});
        REQUIRE(is_refusal(thief.order(order_by_hand(next)), Refusal::in_debt));
        buyer.settle();
        require_refused(buyer->begin_move(now), "debt");
    }
    REQUIRE(thief.statement().number == number_of(buyer));
}

TEST_CASE_METHOD(Leak, "A move that is refused for now goes through later") {
    auto const phrase = must(buyer->begin_move(now));
    must(bank->freeze(number_of(buyer)));
    buyer.settle();
    REQUIRE_THAT(buyer->status().bank_problem, Catch::Matchers::Contains("cannot move to its new phrase yet"));
    REQUIRE(must(buyer->recovery_phrase()) == leaked);
    must(bank->pardon(number_of(buyer)));
    require_conserved(*this, {&buyer, &seller});
    REQUIRE(must(buyer->recovery_phrase()) == phrase);
}

TEST_CASE_METHOD(Leak, "The bank refuses a move that is forged, stale or too soon") {
    auto const next = new_keys();
    auto const good = order_by_hand(next);
    auto const with = [&](std::function<void(bank::Move&)> const& change) {
        auto order = good;
        change(order);
        return thief.order(order);
    };
    REQUIRE(is_refusal(with([](bank::Move& order) { order.retirement = order.succession; }), Refusal::invalid));
    REQUIRE(is_refusal(with([&](bank::Move& order) { order.account = new_keys().account; }), Refusal::invalid));
    REQUIRE(is_refusal(with([](bank::Move& order) { order.request_key = {}; }), Refusal::invalid));
    REQUIRE(is_refusal(with([](bank::Move& order) { --order.next_withdrawal; }), Refusal::out_of_turn));
    REQUIRE(is_refusal(with([](bank::Move& order) { order.withdrawn = {}; }), Refusal::out_of_turn));
    REQUIRE(is_refusal(thief.order(order_by_hand(fence.keys)), Refusal::invalid));
    REQUIRE(std::holds_alternative<bank::MovesPage>(thief.order(good)));
    REQUIRE(is_refusal(thief.order(good), Refusal::replaced));

    auto const move_on_to = [&](wallet::Credentials const& keys) {
        bank::Move order{keys.account, verifying_key(keys.request_key), good.next_withdrawal, good.withdrawn};
        order.succession = scheme.prove_account(keys.secret, order.context(keys.charter.id(), next.account));
        order.retirement = scheme.prove_account(next.secret, community::retirement_context(keys.charter.id()));
        return thief.ask(sign(next.request_key, bank::MemberRequest{keys.charter.id(), next.account, order}));
    };
    now += bank::time_between_moves - 1s;
    REQUIRE(is_refusal(move_on_to(new_keys()), Refusal::too_soon));
    now += 1s;
    // A key that is listed must never get coins again.
    REQUIRE(is_refusal(move_on_to(thief.keys), Refusal::invalid));
    auto const link = invite(5);
    bank::JoinRequest join{*link.code, thief.keys.account};
    join.proof = scheme.prove_account(thief.keys.secret, join.context(link.community));
    REQUIRE(is_refusal(thief.ask(join), Refusal::invalid));
    REQUIRE(std::get<bank::MovesPage>(move_on_to(new_keys())).size() == 2);
}

TEST_CASE_METHOD(Leak, "A member whose thief has moved first is told") {
    must(buyer->begin_move(now));
    buyer.intercept = [&, first = order_by_hand(new_keys())](ByteView request) {
        if (order_in<bank::Move>(request)) {
            thief.order(first);
        }
        return bank->answer(now, request);
    };
    buyer.settle();
    REQUIRE_THAT(buyer->status().bank_problem, Catch::Matchers::Contains("somebody else has moved the account"));
    REQUIRE(must(buyer->recovery_phrase()) == leaked);
}

TEST_CASE_METHOD(Leak, "A restored wallet believes no move that its key did not make") {
    auto& heir = add_wallet();
    heir.intercept = [&](ByteView request) {
        bank::MovesPage const made_up{{fence.keys.account, order_by_hand(new_keys()), now}};
        return order_in<bank::MovesRequest>(request) ? encode(bank::Reply(made_up)) : bank->answer(now, request);
    };
    require_refused(heir->restore(now, invite(0), leaked), "did not make");
}

} // namespace quid::test
