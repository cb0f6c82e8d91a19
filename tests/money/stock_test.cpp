// What a wallet withdraws and returns, and when.
#include "quid/cashlib/community/timing.hpp"
#include "quid/tests/cash_fixtures/bank_key.hpp"
#include "quid/tests/cash_fixtures/named_requests.hpp"
#include "quid/tests/market/market.hpp"

#include <random>

namespace quid::test {
namespace {

Stock stock_of(Purser const& member) {
    return member->standing().coins.free;
}

struct Stockroom : Economy {
    Stockroom() : Economy({Crypto::modelled}) {}

    /// Nobody asks for a visit: each comes at its own time.
    void run_for(Duration time, std::vector<Purser*> const& members) {
        for (auto const end = now + time; now < end; now += 2min) {
            for (auto* const member : members) {
                while ((*member)->maintain(now) <= now) {
                }
            }
        }
    }
    void spend(Purser& member, std::int64_t amount, std::int64_t in_lots_of) {
        for (; amount > 0; amount -= in_lots_of) {
            pay(member, seller, in_lots_of);
        }
    }
    void grant(Purser& member, std::int64_t amount) {
        or_throw(bank->grant(now, number_of(member), Credits{amount}));
        member.settle();
    }
    [[nodiscard]] ecash::KeyId key_of_next_payment(Purser& member) {
        seller.settle();
        auto const made = offer(member, seller, 1);
        member->close_setup(now, made.setup.facts.id);
        return or_throw(decode<ecash::Setup>(made.setup.encoded)).coins.front().coin.terms.shape.key;
    }
    [[nodiscard]] ecash::KeyId newest_key() const { return ecash::id_of(seller->parameters()->bank_keys.back()); }

    Purser& seller = add_member(0);
};

TEST_CASE_METHOD(Stockroom, "the default grant becomes the standard stock, at once or as a trickle") {
    Stock const standard{{Credits{1}, 288}, {Credits{4}, 224}, {Credits{16}, 96}};
    auto& at_once = add_member(3072);
    CHECK(stock_of(at_once) == standard);
    CHECK(at_once->balance().account == Credits{352});

    auto& earner = add_member(0);
    for (int i = 0; i < 256; ++i) {
        grant(earner, 12);
    }
    CHECK(stock_of(earner) == standard);
}

TEST_CASE_METHOD(Stockroom, "new credit becomes the same purses whatever has been spent") {
    auto& spender = add_member(3072);
    auto& saver = add_member(3072);
    NamedRequests const of_spender(*this, spender);
    NamedRequests const of_saver(*this, saver);
    spend(spender, 250, 1);
    spend(spender, 1024, 64);
    spender.restart();
    grant(spender, 1000);
    grant(saver, 1000);
    CHECK_FALSE(of_saver.purses.empty());
    CHECK(of_spender.lines == of_saver.lines);
}

TEST_CASE_METHOD(Stockroom, "a bank that understates the quota changes no member's stock") {
    auto& member = add_member(0);
    member.intercept = [&](ByteView request) {
        return with_lie(*this, bank->answer(now, request), [](bank::Slip& slip) { slip.leeway.coins_today = 16'000; });
    };
    grant(member, 3072);
    CHECK(stock_of(member) == stock_of(add_member(3072)));
}

TEST_CASE_METHOD(Stockroom, "a seller's short book of tickets makes no buyer withdraw a rare coin") {
    auto& member = add_member(3072);
    NamedRequests const heard(*this, member);
    TicketBookId const id{scheme.random<SessionId>(), 0};
    auto book = must(decode<wallet::Book>(must(seller->issue_tickets(id, Credits{2}, 0))));
    book.tickets.resize(1);
    for (int attempt = 0; attempt < 3; ++attempt) {
        CHECK_FALSE(member->make_setup(now, id.session, {encode(book)}, Credits{2}, {}));
        member.settle();
    }
    CHECK(heard.purses.empty());
}

TEST_CASE_METHOD(Stockroom, "credit that was returned for a download which is given up becomes stock again") {
    auto& member = add_member(3072);
    auto const before = member->balance().coins;
    CHECK_FALSE(try_offer(member, seller, 2500));
    member.settle();
    REQUIRE(member->status().held > Credits{1000});
    now += 4h;
    member.settle();
    CHECK(member->balance().coins < before - Credits{1000});
    now += 24h;
    member.settle();
    CHECK(member->balance().coins > before - Credits{400});
}

TEST_CASE_METHOD(Stockroom, "a full stock is refilled only at a visit, and only by a whole tranche") {
    auto& rich = add_member(100'000);
    auto const full = rich->balance().coins;
    CHECK(full <= wallet::stock_cap);
    CHECK(full > wallet::stock_cap - Credits{256});

    NamedRequests const heard(*this, rich);
    spend(rich, 1536, 64);
    rich.settle();
    spend(rich, 1024, 64);
    rich->maintain(now);
    CHECK(heard.purses.empty());
    rich.settle();
    CHECK(std::abs(count(rich->balance().coins - full) + 2560 - count(wallet::stock_tranche)) < 256);
}

TEST_CASE_METHOD(Stockroom, "a member who spends as it earns comes to pay from its stock again") {
    auto& member = add_member(240);
    NamedRequests const heard(*this, member);
    int purchases_heard = 0;
    for (int day = 0; day < 30; ++day) {
        auto const before = heard.lines.size();
        pay_in_lots(member, seller, total(member) / 2);
        purchases_heard += heard.lines.size() > before ? 1 : 0;
        grant(member, 100);
    }
    CHECK(purchases_heard < 15);
}

TEST_CASE_METHOD(Stockroom, "members who spend the same at different speeds have spent the same mix") {
    auto const mix_after = [&](std::int64_t lot, Duration pause) {
        auto& member = add_member(3072);
        while (total(member) > 3072 - 320) {
            now += pause;
            member->maintain(now);
            // As a trader would, once the ones have run low.
            pay(member, seller,
                member->standing().coins.ample.contains(Credits{1}) ? lot : std::max<std::int64_t>(lot, 4));
        }
        return stock_of(member);
    };
    auto const slow = mix_after(1, 2s);
    for (auto const& other : {mix_after(4, 1s), mix_after(8, 1s)}) {
        CHECK(coins_in(beyond(slow, other)) + coins_in(beyond(other, slow)) <= 5);
    }
}

TEST_CASE_METHOD(Stockroom, "a setup that may not make change tells the bank nothing") {
    auto& member = add_member(10);
    NamedRequests const heard(*this, member);
    auto const book = or_throw(seller->issue_tickets({}, Credits{1}, 0));
    CHECK(member->make_setup(now, {}, book, Credits{1}, {}, {.is_allowed = false}).error() == Shortage::preparing);
    member.settle();
    CHECK(heard.lines.empty());
    CHECK(try_offer(member, seller, 1).has_value());
    CHECK_FALSE(heard.lines.empty());
}

TEST_CASE_METHOD(Stockroom,
                 "a wallet that is short of quota withdraws large coins, and without any it says why it waits") {
    auto& member = add_member(20'000);
    spend(member, 2560, 16);
    member.settle();
    auto const before = stock_of(member);
    std::uint32_t quota = bank::daily_coins / 4;
    member.intercept = [&](ByteView request) {
        return with_lie(*this, bank->answer(now, request), [&](bank::Slip& slip) { slip.leeway.coins_today = quota; });
    };
    spend(member, 2048, 128);
    auto const left = stock_of(member);
    member.settle();
    auto const added = beyond(stock_of(member), left);
    CHECK(value_of(left) == value_of(before) - Credits{2048});
    CHECK(added.size() == 1);
    CHECK(count_in(added, Credits{16}) >= 64);

    quota = 0;
    member.settle();
    CHECK(try_offer(member, seller, 2048).error() == Shortage::bank_limit);
    CHECK(member->standing().limit_ends == now + 24h);
    member.intercept = {};
    member.settle();
    CHECK(try_offer(member, seller, 2048).has_value());
}

TEST_CASE_METHOD(Stockroom, "a rotation takes two returns, and everybody switches keys at one time") {
    std::vector<Purser*> const members{&add_member(3072), &add_member(3072), &add_member(3072)};
    std::list<NamedRequests> heard;
    for (auto* const member : members) {
        heard.emplace_back(*this, *member);
    }
    auto const stock = stock_of(*members.front());
    auto const old_key = newest_key();
    auto const start = now;
    bank->rotate_key(now, model_bank_key(1));
    auto const pay_with = [&](ecash::KeyId const& key) {
        return std::ranges::all_of(members, [&](Purser* member) { return key_of_next_payment(*member) == key; });
    };

    run_for(62min, members);
    CHECK(pay_with(old_key));
    members.front()->restart();
    run_for(start + 4h + 28min - now, members);
    CHECK((*members.front())->status().held == Credits{});
    CHECK(pay_with(old_key));
    run_for(2min, members);
    CHECK(pay_with(newest_key()));
    run_for(5h, members);

    std::set<Instant> times;
    std::set<Stock> first_parts;
    for (auto const& of_member : heard) {
        REQUIRE(of_member.returns.size() == 2);
        auto const& first = of_member.returns.front();
        CHECK(first.coins.size() == 1);
        CHECK(3 * count(value_of(first.coins)) >= count(value_of(stock)));
        CHECK(2 * count(value_of(first.coins) - largest_standard_coin) <= count(value_of(stock)));
        CHECK(together(first.coins, of_member.returns.back().coins) == stock);
        times.insert(first.time);
        first_parts.insert(first.coins);
    }
    CHECK(times.size() > 1);
    CHECK(first_parts.size() > 1);
    for (auto* const member : members) {
        CHECK(stock_of(*member) == stock);
    }
}

TEST_CASE_METHOD(Stockroom, "a wallet that was away over a rotation can always pay") {
    auto& member = add_member(3072);
    NamedRequests const heard(*this, member);
    bank->rotate_key(now, model_bank_key(1));
    now += 48h;
    for (int step = 0; step < 24; ++step) {
        run_for(20min, {&member});
        REQUIRE(value_of(stock_of(member)) >= Credits{800});
    }
    CHECK(heard.returns.size() == 2);
    CHECK(member->status().held == Credits{});
}

TEST_CASE_METHOD(Stockroom, "coins of a retired key go back at once") {
    auto& member = add_member(3072);
    auto const stock = stock_of(member);
    NamedRequests const heard(*this, member);
    bank->rotate_key(now, model_bank_key(1));
    bank->rotate_key(now, model_bank_key(2));
    now += 48h;
    run_for(6min, {&member});
    REQUIRE(heard.returns.size() == 1);
    CHECK(heard.returns.front().coins == stock);
    CHECK(stock_of(member) == stock);
}

TEST_CASE("change reaches any price that account and coins cover, within the bank's limits") {
    using enum wallet::Change::Step;
    community::Parameters const parameters{.purse_sizes = {1, 4, 16, 64}, .largest_denomination = Credits{1 << 30}};
    std::mt19937_64 random(1);
    auto const below = [&](std::int64_t limit) { return static_cast<std::int64_t>(random() % limit); };
    std::set<wallet::Change::Step> seen;
    for (int round = 0; round < 2000; ++round) {
        wallet::Means means{
            .available = Credits{below(2) * below(300)}, .allowance = Credits{below(65)}, .quota = bank::daily_coins};
        for (int kind = 0; kind < 3; ++kind) {
            means.free[Credits{1 << below(round % 2 == 0 ? 5 : 12)}] += 1 + below(60);
        }
        auto const wealth = means.available + value_of(means.free);
        Credits const price{1 + below(count(wealth))};
        wallet::Want const want{price, most_coins_for(price), Credits{below(2) * below(count(wealth))}};
        for (int steps = 0; !want.is_met_by(means.free); ++steps) {
            REQUIRE(steps < 3);
            auto const change = wallet::plan_change(want, means, parameters);
            seen.insert(change.step);
            if (change.step == await_allowance) {
                REQUIRE(means.allowance < bank::return_allowance);
                means.allowance = bank::return_allowance;
                continue;
            }
            auto without_quota = means;
            without_quota.quota = 0;
            REQUIRE(wallet::plan_change(want, without_quota, parameters).step == await_quota);
            // A hold is accepted only where no allowance would do.
            REQUIRE(value_of(change.returns) <=
                    (value_of(change.returns) > bank::return_allowance ? wealth : means.allowance));
            means.free = beyond(means.free, change.returns);
            for (auto const& order : change.purses) {
                means.free[order.denomination] += order.size;
            }
            means.available = wealth - value_of(means.free);
            REQUIRE(means.available >= Credits{});
        }
    }
    CHECK(seen == std::set{withdraw, give_back, await_allowance});
}

} // namespace
} // namespace quid::test
