// How wallets get passes from the bank, show them and check them.
#include "quid/tests/market/market.hpp"

#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/community/pass.hpp"
#include "quid/model/model_scheme.hpp"

namespace quid::test {
namespace {

using std::chrono::days;

struct Gate : Market {
    explicit Gate(Crypto crypto = Crypto::modelled) : Market(crypto) {
        // Noon on a Monday.
        now += days(3) + 12h;
        buyer.settle();
        seller.settle();
    }

    [[nodiscard]] Day day_in(int ahead) const { return community::day_at(now + days(ahead)); }
    [[nodiscard]] ShownPass shown_by(Purser& member) const {
        return must(member->show_pass(now, PassScope::peer, session, {}));
    }
    [[nodiscard]] bool is_admitted(Purser& member) const {
        auto const shown = member->show_pass(now, PassScope::peer, session, {});
        return shown && seller->check_pass(now, *shown, session);
    }
    [[nodiscard]] bank::PassOrder order_for(Cheat const& asker, Day day) const {
        auto const key = bank->parameters().bank_keys.back();
        return {ecash::id_of(key), day, scheme.request_pass(key, day, asker.keys.secret)};
    }
    [[nodiscard]] bool gets_pass(Cheat const& asker, int ahead) const {
        return std::holds_alternative<ecash::PassAnswer>(asker.order(order_for(asker, day_in(ahead))));
    }
    [[nodiscard]] int rows_of_passes() const {
        return must(store::Database::open(bank_place, bank::schema))->find<int>("SELECT COUNT(*) FROM passes").value();
    }
    /// Counts the buyer's orders for passes. Those that `answer` returns nothing for reach the bank.
    void watch_orders(std::function<std::optional<bank::Reply>()> const& answer = {}) {
        buyer.intercept = [this, answer](ByteView request) {
            bool const is_for_pass = order_in<bank::PassOrder>(request).has_value();
            orders += is_for_pass ? 1 : 0;
            auto const reply = is_for_pass && answer ? answer() : std::nullopt;
            return reply ? encode(*reply) : bank->answer(now, request);
        };
    }

    Digest session = scheme.random<Digest>();
    int orders = 0;
};

struct RealGate : Gate {
    RealGate() : Gate(Crypto::real) {}
};

template <class T>
std::optional<ErrorKind> kind_of(Result<T> const& result) {
    return result ? std::nullopt : std::optional(result.error().kind);
}

} // namespace

TEST_CASE_METHOD(RealGate, "a member's pass admits it to one session, and a false one is its own fault") {
    REQUIRE(buyer->standing().pass_day == day_in(0));
    auto const shown = shown_by(buyer);
    must(seller->check_pass(now, shown, session));
    REQUIRE(kind_of(seller->check_pass(now, shown, {})) == ErrorKind::peer_fault);

    auto renamed = shown;
    renamed.pseudonym = shown_by(seller).pseudonym;
    REQUIRE(kind_of(seller->check_pass(now, renamed, session)) == ErrorKind::peer_fault);

    auto const for_arbiter = must(buyer->show_pass(now, PassScope::buyer_at_arbiter, session, {}));
    REQUIRE(kind_of(seller->check_pass(now, for_arbiter, session)) == ErrorKind::peer_fault);
    auto const charter = Cheat(*this, seller).keys.charter;
    must(community::check_pass(scheme, charter, for_arbiter, PassScope::buyer_at_arbiter, session));
    REQUIRE_FALSE(community::check_pass(scheme, charter, for_arbiter, PassScope::seller_at_arbiter, session));

    auto unknown = shown;
    unknown.key = {};
    REQUIRE(kind_of(seller->check_pass(now, unknown, session)) == ErrorKind::try_again);
    REQUIRE(kind_of(community::check_pass(scheme, charter, unknown, PassScope::peer, session)) == ErrorKind::try_again);

    // Its bank has the same key.
    Economy other;
    other.now = now;
    REQUIRE(kind_of(other.add_member(0)->check_pass(now, shown, session)) == ErrorKind::peer_fault);
}

TEST_CASE_METHOD(RealGate, "the empty purse that a pass amounts to buys nothing") {
    Cheat cheat(*this, buyer);
    Cheat const payee(*this, seller);
    auto const empty = [](ecash::CoinTerms& terms) { terms.shape.size = terms.index = 0; };
    auto const coin = cheat.free_coin(8);
    require_refused(cheat.keys.charter.key_for(cheat.payment(coin, payee, empty).coin.coin.terms), "past the end");
    REQUIRE(is_refusal(cheat.order(cheat.withdrawal(0, 8)), bank::Refusal::invalid));
    auto parameters = bank->parameters();
    parameters.purse_sizes = {0, 1};
    REQUIRE_FALSE(parameters.check());
}

TEST_CASE_METHOD(RealGate, "a restored wallet has a pass after one round, with the same pseudonym") {
    auto const rows = rows_of_passes();
    auto& heir = add_wallet();
    REQUIRE(kind_of(heir->show_pass(now, PassScope::peer, session, {})) == ErrorKind::try_again);
    REQUIRE(kind_of(heir->check_pass(now, shown_by(buyer), session)) == ErrorKind::try_again);
    must(heir->restore(now, must(buyer->community_link()), must(buyer->recovery_phrase())));
    heir->maintain(now);
    REQUIRE(is_admitted(heir));
    REQUIRE(shown_by(heir).pseudonym == shown_by(buyer).pseudonym);
    REQUIRE(rows_of_passes() == rows);
}

TEST_CASE_METHOD(Gate, "a new member withdraws first, and has today's pass in the same round") {
    auto& fresh = add_wallet();
    must(fresh->join(now, invite(1000)));
    std::string asked;
    fresh.intercept = [&](ByteView request) {
        asked += order_in<bank::Withdrawal>(request) ? "w" : "";
        asked += order_in<bank::PassOrder>(request) ? "p" : "";
        return bank->answer(now, request);
    };
    fresh->maintain(now);
    REQUIRE(asked == "wp");
    REQUIRE(is_admitted(fresh));
    fresh.settle();
    REQUIRE(asked.ends_with("wppp"));
}

TEST_CASE_METHOD(Gate, "passes outlast the bank by three days, also across a restart") {
    bank_down = true;
    buyer.restart();
    for (int day = 0; day <= 3; ++day) {
        buyer->maintain(now);
        REQUIRE(buyer->standing().pass_day == day_in(0));
        REQUIRE(is_admitted(buyer));
        now += days(1);
    }
    buyer->maintain(now);
    REQUIRE_FALSE(buyer->standing().pass_day);
    REQUIRE(kind_of(buyer->show_pass(now, PassScope::peer, session, {})) == ErrorKind::try_again);

    bank_down = false;
    buyer->maintain(now += 1min);
    REQUIRE(is_admitted(buyer));
}

TEST_CASE_METHOD(Gate, "a running wallet fetches one pass a day, and is known by one name a week") {
    watch_orders();
    std::set<Pseudonym> names;
    auto const rows = rows_of_passes();
    for (int hours = 0; hours < 13 * 24; hours += 3) {
        buyer->maintain(now += 3h);
        REQUIRE(is_admitted(buyer));
        names.insert(shown_by(buyer).pseudonym);
    }
    REQUIRE(orders == 13);
    REQUIRE(names.size() == 2);
    REQUIRE(rows_of_passes() <= rows + 1);
}

TEST_CASE_METHOD(Gate, "a wallet wakes at midnight, and says that the day has changed") {
    int changes = 0;
    wallet::Wallet watched(wallet::WalletStore::in_memory(), scheme, buyer, {.on_change = [&] { ++changes; }});
    auto const midnight = community::start_of(day_in(1));
    now = midnight - 1s;
    must(watched.join(now, invite(0)));
    REQUIRE(watched.maintain(now) == midnight);
    changes = 0;
    watched.maintain(now = midnight);
    REQUIRE(watched.standing().pass_day == day_in(0));
    REQUIRE(changes == 1);
}

TEST_CASE_METHOD(Gate, "a neighbouring day's pass is good only within two hours of midnight") {
    auto const midnight = community::start_of(day_in(1));
    auto const before = shown_by(buyer);
    auto const after = must(buyer->show_pass(midnight, PassScope::peer, session, {}));
    must(seller->check_pass(midnight + 2h - 1ms, before, session));
    REQUIRE(kind_of(seller->check_pass(midnight + 2h, before, session)) == ErrorKind::try_again);
    must(seller->check_pass(midnight - 2h, after, session));
    REQUIRE(kind_of(seller->check_pass(midnight - 2h - 1ms, after, session)) == ErrorKind::try_again);

    auto redated = before;
    redated.day = after.day;
    REQUIRE(kind_of(seller->check_pass(midnight, redated, session)) == ErrorKind::peer_fault);
}

TEST_CASE_METHOD(Gate, "a member whose clock is days off shows and takes the bank's day") {
    auto const error = days(GENERATE(-9, 9));
    auto& lost = add_wallet();
    must(lost->join(now + error, invite(0)));
    lost->maintain(now + error);
    REQUIRE(lost->standing().clock_is_wrong);
    REQUIRE_FALSE(seller->standing().clock_is_wrong);

    bank_down = true;
    now += days(2);
    lost->maintain(now + error);
    REQUIRE(lost->standing().pass_day == day_in(0));
    must(seller->check_pass(now, must(lost->show_pass(now + error, PassScope::peer, session, {})), session));
    must(lost->check_pass(now + error, shown_by(seller), session));

    bank_down = false;
    lost.settle();
    REQUIRE_FALSE(lost->standing().clock_is_wrong);
    REQUIRE(is_admitted(lost));
}

TEST_CASE_METHOD(Gate, "a claim can carry the pass of a contract that is 30 days old") {
    auto const signed_on = day_in(0);
    auto const for_claim = [&] { return buyer->show_pass(now, PassScope::seller_at_arbiter, session, signed_on); };
    auto const live = [&](int count) {
        for (int day = 0; day < count; ++day) {
            buyer->maintain(now += days(1));
        }
    };
    live(31);
    REQUIRE(must(for_claim()).day == day_in(0));
    now += days(5);
    REQUIRE(must(for_claim()).day == signed_on);
    live(40);
    now += days(5);
    REQUIRE(kind_of(for_claim()) == ErrorKind::try_again);
}

TEST_CASE_METHOD(Gate, "passes from a bank whose clock was far ahead do not crowd out the real ones") {
    auto const real = now + days(10);
    now += days(1000);
    for (int round = 0; round < 20; ++round) {
        buyer->maintain(now += days(4));
    }
    now = real;
    buyer.settle();
    REQUIRE(is_admitted(buyer));
}

TEST_CASE_METHOD(Gate, "rotations leave no member without a pass") {
    auto const first = shown_by(buyer);
    for (std::uint8_t key = 1; key <= 3; ++key) {
        bank->rotate_key(now, model_bank_key(key));
        seller.settle();
        // The buyer has not heard of it yet.
        REQUIRE(is_admitted(buyer));
        buyer.settle();
        REQUIRE(is_admitted(buyer));
        buyer->maintain(now += 1h);
        REQUIRE(shown_by(buyer).key == ecash::id_of(model_bank_key(key).key));
        REQUIRE(shown_by(buyer).pseudonym == first.pseudonym);
    }
    REQUIRE(kind_of(seller->check_pass(now, first, session)) == ErrorKind::try_again);
    Cheat const cheat(*this, buyer);
    must(community::check_pass(scheme, cheat.keys.charter, first, PassScope::peer, session));
    auto const retired = model_bank_key().key;
    bank::PassOrder const order{first.key, first.day, scheme.request_pass(retired, first.day, cheat.keys.secret)};
    REQUIRE(is_refusal(cheat.order(order), bank::Refusal::retired_key));

    SECTION("even two at once") {
        bank->rotate_key(now, model_bank_key(4));
        bank->rotate_key(now, model_bank_key(5));
        seller.settle();
        buyer->maintain(now += 15s);
        REQUIRE(is_admitted(buyer));
    }
    SECTION("and the arbiter still takes a pass under a retired key") {
        watch_orders([] { return bank::Refusal::frozen; });
        bank->rotate_key(now, model_bank_key(4));
        bank->rotate_key(now, model_bank_key(5));
        buyer.settle();
        REQUIRE_FALSE(buyer->standing().pass_day);
        REQUIRE_FALSE(buyer->show_pass(now, PassScope::peer, session, {}));
        must(buyer->show_pass(now, PassScope::buyer_at_arbiter, session, {}));
    }
}

TEST_CASE_METHOD(Gate, "a revoked account gets no pass until it is pardoned, and a frozen one does") {
    Cheat cheat(*this, buyer);
    Cheat const payee(*this, seller);
    must(bank->freeze(number_of(buyer)));
    now += days(4);
    buyer.settle();
    REQUIRE(is_admitted(buyer));

    auto const coin = cheat.free_coin(8);
    payee.deposit(cheat.payment(coin, payee));
    payee.deposit(cheat.payment(coin, payee));
    REQUIRE_FALSE(gets_pass(cheat, 0));
    now += days(4);
    buyer.settle();
    REQUIRE_FALSE(is_admitted(buyer));
    REQUIRE_THAT(buyer->status().pass_refusal, Catch::Contains("revoked"));

    must(bank->pardon(number_of(buyer)));
    buyer->maintain(now += 1min);
    buyer.settle();
    REQUIRE(is_admitted(buyer));
    REQUIRE(buyer->status().pass_refusal.empty());
}

TEST_CASE_METHOD(Gate, "a debtor gets passes for a week, and again once it has paid") {
    auto& poor = add_member(8);
    poor->close_setup(now, offer(poor, seller, 8).setup.facts.id);
    Cheat cheat(*this, poor);
    Cheat const payee(*this, seller);
    auto const coin = cheat.free_coin(8);
    auto const earlier = cheat.payment(coin, payee);
    cheat.give_back(cheat.returned(coin));
    cheat.order(cheat.withdrawal(1, 8));
    payee.deposit(earlier);
    REQUIRE(cheat.statement().debt == Credits{8});

    now += days(7) - 1ms;
    REQUIRE(gets_pass(cheat, 0));
    now += 1ms;
    REQUIRE(is_refusal(cheat.order(order_for(cheat, day_in(1))), bank::Refusal::in_debt));
    // Its wallet would pay the debt with the purse that it finds.
    poor.intercept = [&](ByteView request) {
        return order_in<bank::Return>(request) ? encode(bank::Reply(bank::Refusal::invalid))
                                               : bank->answer(now, request);
    };
    poor.settle();
    REQUIRE_THAT(poor->status().pass_refusal, Catch::Contains("for a week"));
    must(bank->grant(now, number_of(poor), Credits{7}));
    REQUIRE_FALSE(gets_pass(cheat, 0));
    must(bank->grant(now, number_of(poor), Credits{1}));
    REQUIRE(gets_pass(cheat, 0));
}

TEST_CASE_METHOD(RealGate, "the bank signs for four days, once each, and only for the account that asks") {
    Cheat const cheat(*this, buyer);
    Cheat const other(*this, seller);
    auto const rows = rows_of_passes();
    for (int ahead = -3; ahead <= 6; ++ahead) {
        INFO(ahead);
        REQUIRE(gets_pass(cheat, ahead) == (ahead >= 0 && ahead <= 3));
    }
    REQUIRE(is_refusal(cheat.order(order_for(cheat, Day::last)), bank::Refusal::invalid));
    // Each signature would have a prime of its own.
    auto const answer = encode(cheat.order(order_for(cheat, day_in(0))));
    restart_bank();
    REQUIRE(encode(cheat.order(order_for(cheat, day_in(0)))) == answer);
    REQUIRE(rows_of_passes() == rows);

    now += days(1);
    REQUIRE(is_refusal(cheat.order(order_for(other, day_in(3))), bank::Refusal::invalid));
    REQUIRE(gets_pass(cheat, 3));
    REQUIRE(rows_of_passes() == rows);
}

TEST_CASE_METHOD(Gate, "a bank that gives no good pass is named, asked once a minute, and used for all else") {
    bank::Reply reply;
    std::string advice;
    SECTION("it does not know the request") {
        reply = bank::Refusal::malformed;
        advice = "ask the bank's operator to upgrade";
    }
    SECTION("its answer could mark the pass") {
        reply = ecash::PassAnswer{{1, 2, 3}};
        advice = "the bank's signature is invalid";
    }
    watch_orders([&] { return reply; });
    now += days(4);
    for (int second = 0; second < 120; ++second) {
        buyer->maintain(now += 1s);
    }
    REQUIRE(orders == 2);
    REQUIRE_FALSE(buyer->standing().pass_day);
    REQUIRE(buyer->standing().bank_reachable);
    REQUIRE_THAT(buyer->status().bank_problem, Catch::Contains(advice));

    seller.settle();
    pay(buyer, seller, 1000);
    seller.settle();
    pay(seller, buyer, 5);
    buyer.settle();
    REQUIRE(total(buyer) == 5);
    REQUIRE(buyer->balance().undeposited == Credits{});

    buyer.intercept = {};
    buyer->maintain(now += 1min);
    REQUIRE(is_admitted(buyer));
    require_conserved(*this, {&buyer, &seller});
}

} // namespace quid::test
