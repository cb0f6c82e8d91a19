// A wallet whose seed is kept outside its store.
#include "quid/base/random.hpp"
#include "quid/cashlib/community/pass.hpp"
#include "quid/tests/market/market.hpp"
#include "quid/tests/support/traces.hpp"

namespace quid::test {

using wallet::SeedPlace;

TEST_CASE_METHOD(Market, "A store whose seed is elsewhere holds nothing that can be spent") {
    pay(buyer, seller, 5);
    auto const phrase = must(buyer->recovery_phrase());
    std::vector<SecretBytes> secrets;
    {
        auto const store = must(wallet::WalletStore::open(buyer.file));
        auto const seed = store->seed().value();
        secrets = {{seed.bytes.begin(), seed.bytes.end()}, store->pass(community::day_at(now)).value().pass.bytes};
        for (auto const& coin : store->free_coins()) {
            secrets.push_back(store->coin(coin.id).value().purse.bytes);
        }
    }
    auto const count_traces = [&] {
        return std::ranges::count_if(
            secrets, [&](SecretBytes const& secret) { return has_trace(buyer.file, ByteView(secret).last(18)); });
    };
    REQUIRE(count_traces() == std::ssize(secrets));

    must(buyer->keep_seed_in(SeedPlace::keyring, {}, phrase));
    REQUIRE(count_traces() == 0);
    pay(buyer, seller, 5);
    must(buyer->show_pass(now, PassScope::peer, {}, {}));
    REQUIRE(count_traces() == 0);
}

TEST_CASE_METHOD(ModelMarket, "An erasure that a crash has cut short is finished at the next start") {
    auto const phrase = must(buyer->recovery_phrase());
    // While this is open, SQLite keeps its log.
    auto const store = must(wallet::WalletStore::open(buyer.file));
    buyer.restart([&] { store->keep_seed_in(SeedPlace::keyring, {}); });
    REQUIRE(has_trace(buyer.file, must(wallet::parse_phrase(phrase))));
    REQUIRE(buyer->seed_keeping().has_traces);
    must(buyer->unlock(phrase));
    REQUIRE_FALSE(has_trace(buyer.file, must(wallet::parse_phrase(phrase))));
    REQUIRE_FALSE(buyer->seed_keeping().has_traces);
}

TEST_CASE_METHOD(ModelMarket, "A seed leaves the store only for a place that has given it back") {
    require_refused(buyer->keep_seed_in(SeedPlace::keyring, {}, must(seller->recovery_phrase())), "not that of this");
    require_refused(buyer->keep_seed_in(SeedPlace::credential, {}, ""), "has 0 letters");
    buyer.restart();
    REQUIRE(buyer->seed_keeping().place == SeedPlace::store);
    pay(buyer, seller, 5);
}

TEST_CASE_METHOD(ModelMarket, "A locked wallet opens no other account, and loses nothing") {
    auto const phrase = must(buyer->recovery_phrase());
    auto const entry = random_value<wallet::SeedEntry>();
    must(buyer->keep_seed_in(SeedPlace::keyring, entry, phrase));
    // What it fetches from now on is sealed too.
    must(bank->grant(now += std::chrono::days(5), number_of(buyer), Credits{3000}));
    require_conserved(*this, {&buyer, &seller});
    pay(buyer, seller, 200);

    buyer.restart();
    REQUIRE(buyer->seed_keeping().is_locked);
    REQUIRE(buyer->seed_keeping().entry == entry);
    REQUIRE(buyer->parameters().value().id() == bank->parameters().id());
    REQUIRE(total(buyer) == 3800);
    buyer.settle();
    require_refused(buyer->join(now, invite(5)), "quid unlock");
    require_refused(buyer->restore(now, invite(5), must(seller->recovery_phrase())), "quid unlock");
    require_refused(buyer->recovery_phrase(), "quid unlock");
    require_refused(buyer->begin_move(now), "quid unlock");
    require_refused(buyer->keep_seed_in(SeedPlace::store, {}, phrase), "quid unlock");
    require_refused(buyer->unlock(must(seller->recovery_phrase())), "not that of this wallet");
    REQUIRE(bank->accounts().size() == 2);

    must(buyer->unlock(phrase));
    buyer.settle();
    pay(buyer, seller, 200);
    must(buyer->keep_seed_in(SeedPlace::store, {}, phrase));
    buyer.restart();
    buyer.settle();
    pay(buyer, seller, 200);
    must(seller->check_pass(now, must(buyer->show_pass(now, PassScope::peer, {}, {})), {}));
    require_conserved(*this, {&buyer, &seller});
    REQUIRE(total(buyer) == 3400);
    REQUIRE(buyer->status().held == Credits{});
}

TEST_CASE_METHOD(ModelMarket, "The new seed of a sealed wallet is sealed until the account has moved to it") {
    auto const old_phrase = must(buyer->recovery_phrase());
    must(buyer->keep_seed_in(SeedPlace::credential, {}, old_phrase));
    auto const phrase = must(buyer->begin_move(now));
    REQUIRE_FALSE(has_trace(buyer.file, must(wallet::parse_phrase(phrase))));
    buyer.restart();
    must(buyer->unlock(old_phrase));
    buyer.settle();

    // The credential still has the old phrase, so the store must keep the new one.
    buyer.restart();
    REQUIRE(must(buyer->recovery_phrase()) == phrase);
    REQUIRE(buyer->seed_keeping().chosen == SeedPlace::credential);
    require_refused(buyer->keep_seed_in(SeedPlace::credential, {}, old_phrase), "not that of this wallet");
    must(buyer->keep_seed_in(SeedPlace::credential, {}, phrase));
    REQUIRE_FALSE(has_trace(buyer.file, must(wallet::parse_phrase(phrase))));
    buyer.restart();
    require_refused(buyer->unlock(old_phrase), "not that of this wallet");
    must(buyer->unlock(phrase));
    require_conserved(*this, {&buyer, &seller});
}

} // namespace quid::test
