#include "mint.hpp"

namespace quid::ecash::testing {

TEST_CASE_METHOD(Mint, "an endorsed coin shows the serial that its wallet knows") {
    auto const purse = withdraw();
    std::set<Serial> serials;
    for (std::uint16_t index = 0; index < shape.size; ++index) {
        auto const own = coin(purse, index);
        must(scheme.check_coin(bank.key, own.coin));
        REQUIRE(open(own).serial == scheme.serial(purse, index));
        serials.insert(open(own).serial);
    }
    REQUIRE(serials.size() == shape.size);
}

TEST_CASE_METHOD(Mint, "two offers of one coin share no element") {
    auto const purse = withdraw();
    auto const same = terms();
    // What was prepared for the first must not serve the second.
    if (GENERATE(false, true)) {
        scheme.prepare_offer(bank.key, purse, same.index, arbiter);
    }
    std::set<Bytes> elements;
    for (int offer = 0; offer < 2; ++offer) {
        auto const own = scheme.make_coin(bank.key, purse, same);
        auto const escrow = scheme.make_escrow(arbiter, own, buyer_key);
        must(scheme.check_coin(bank.key, own.coin));
        must(scheme.check_escrow(arbiter, own.coin, buyer_key, escrow));
        elements.insert(must(cl::curve().escrow.carried_elements(escrow)).element("U").bytes());
        auto const body = must(decode<cl::CoinData>(own.coin.body));
        for (auto const& [name, value] : must(group->coin.carried_elements(body.proof))) {
            elements.insert(std::get<zkp::Element>(value).bytes());
        }
    }
    // A', y, B, C, D, S, T and U, twice.
    REQUIRE(elements.size() == 16);
}

TEST_CASE_METHOD(Mint, "a coin with any one field changed is refused") {
    auto const own = coin(withdraw());
    auto const check_terms = [&](auto const& change) {
        auto changed = own.coin;
        change(changed.terms);
        require_refused(scheme.check_coin(bank.key, changed), "the coin is invalid");
    };
    check_terms([](CoinTerms& t) { t.community.bytes[0] ^= 1U; });
    check_terms([](CoinTerms& t) { ++t.parameters_version; });
    check_terms([](CoinTerms& t) { t.shape.key.bytes[0] ^= 1U; });
    check_terms([](CoinTerms& t) { t.shape.size = 16; });
    check_terms([](CoinTerms& t) { t.shape.denomination = Credits{16}; });
    check_terms([](CoinTerms& t) { ++t.index; });
    check_terms([](CoinTerms& t) { t.ticket.bytes[0] ^= 1U; });
    check_terms([](CoinTerms& t) { t.session.bytes[0] ^= 1U; });
    check_terms([](CoinTerms& t) { t.is_return = true; });
    check_terms([](CoinTerms& t) { t.date += Duration(1); });
    check_terms([](CoinTerms& t) { ++t.revocation_version; });
    require_each_change_refused(
        own.coin.body, [&](CoinBody const& body) { return scheme.check_coin(bank.key, {own.coin.terms, body}); });
}

TEST_CASE_METHOD(Mint, "only a coin's own endorsement opens it") {
    auto const purse = withdraw();
    auto const own = coin(purse);
    require_each_change_refused(own.endorsement,
                                [&](Endorsement const& e) { return scheme.open_coin(arbiter, {own.coin, e}); });
    require_refused(scheme.open_coin(arbiter, {own.coin, coin(purse).endorsement}), "the endorsement is invalid");
}

TEST_CASE_METHOD(Mint, "a coin spent to two payees names its owner, and nothing else does") {
    auto const purse = withdraw();
    auto const first = open(coin(purse));
    REQUIRE(must(scheme.identify(first, open(coin(purse)))) == holder.account);
    // A bank can sign itself a purse with sk = 0.
    require_refused(scheme.identify({{}, {}, terms().payee()}, {{}, {}, terms().payee()}), "name no account");
    require_refused(scheme.identify(first, first), "not a double spend");
    require_refused(scheme.identify(first, open(coin(purse, 2))), "not a double spend");
}

TEST_CASE_METHOD(Mint, "one bad coin neither passes in a batch nor fails its neighbours") {
    auto const purse = withdraw();
    std::vector<Coin> coins;
    coins.reserve(8);
    for (std::uint16_t index = 0; index < 8; ++index) {
        coins.push_back(coin(purse, index % 4).coin);
    }
    // The last bytes are responses, which the challenge does not cover.
    coins[2].body.bytes.back() ^= 1U;
    coins[5].terms.shape.denomination = Credits{64};
    coins[6].body.bytes.clear();
    std::vector<Scheme::KeyedCoin> batch;
    batch.reserve(coins.size());
    for (auto const& member : coins) {
        batch.push_back({&bank.key, &member});
    }
    std::vector<bool> passed;
    passed.reserve(coins.size());
    for (auto const& verdict : scheme.check_coins(batch)) {
        passed.push_back(verdict.has_value());
    }
    REQUIRE(passed == std::vector{true, true, false, true, true, false, false, true});
}

TEST_CASE_METHOD(Mint, "a revocation proof holds only for a spender who is not listed") {
    auto const purse = withdraw();
    auto const own = coin(purse);
    std::vector<AccountKey> revoked(GENERATE(1, 35));
    std::ranges::generate(revoked, [] { return Holder().account; });
    auto const proof = scheme.prove_unrevoked(own, revoked);
    auto const check = [&](RevocationProof const& p) { return scheme.check_unrevoked(own.coin, revoked, p); };
    require_each_change_refused(proof, check, revoked.size() == 1 ? 31 : 1009);
    REQUIRE_FALSE(scheme.check_unrevoked(coin(purse).coin, revoked, proof));
    REQUIRE_FALSE(check(scheme.prove_unrevoked(own, std::span(revoked).first(revoked.size() - 1))));

    revoked.back() = holder.account;
    REQUIRE_FALSE(check(proof));
    SECTION("with the spender's own secret") {
        REQUIRE_THROWS(scheme.prove_unrevoked(own, revoked));
    }
    SECTION("with somebody else's") {
        auto borrowed = own;
        borrowed.owner = Mint().coin(Mint().withdraw()).owner;
        REQUIRE_FALSE(check(scheme.prove_unrevoked(borrowed, revoked)));
    }
}

} // namespace quid::ecash::testing
