#include "mint.hpp"

namespace quid::ecash::testing {
namespace {

struct Returning : Mint {
    [[nodiscard]] ReturnTerms terms_for(Purse const& purse, std::uint16_t index) const {
        return {{}, shape, holder.account, scheme.serial(purse, index), Instant(std::chrono::days(20'000))};
    }
    /// Runs the real program on whatever it is given.
    [[nodiscard]] bool convinces(Purse const& purse, Integer const& index, ReturnTerms const& terms) const {
        auto inputs =
            cl::purse_inputs(*group, must(decode<cl::PurseData>(purse))).merge(must(cl::return_inputs(terms)));
        auto const proved =
            group->give_back.prove(inputs.set("J", index), cl::return_context(terms), zkp::SelfCheck::off);
        return proved && scheme.check_return(bank.key, {terms, {proved->proof.bytes}});
    }
};

} // namespace

TEST_CASE_METHOD(Returning, "each coin of a purse can be returned, and the proofs do not differ in length") {
    shape.size = GENERATE(as<std::uint16_t>(), 1, 4, 16);
    auto const purse = withdraw();
    std::set<std::size_t> lengths;
    for (auto const index : {std::uint16_t{0}, static_cast<std::uint16_t>(shape.size - 1)}) {
        auto const terms = terms_for(purse, index);
        ReturnedCoin const returned{terms, scheme.prove_return(bank.key, purse, index, terms)};
        must(scheme.check_return(bank.key, returned));
        REQUIRE(terms.serial == open(coin(purse, index)).serial);
        lengths.insert(returned.proof.bytes.size());
    }
    REQUIRE(lengths.size() == 1);
}

TEST_CASE_METHOD(Returning, "a return's proof holds for its own serial, account, date and shape only") {
    auto const purse = withdraw();
    auto const terms = terms_for(purse, 2);
    auto const proof = scheme.prove_return(bank.key, purse, 2, terms);
    require_each_change_refused(proof, [&](auto const& p) { return scheme.check_return(bank.key, {terms, p}); });

    std::vector<ReturnedCoin> coins(7, {terms, proof});
    coins[1].terms.serial = scheme.serial(purse, 1);
    coins[2].terms.account = Holder().account;
    coins[3].terms.date += Duration(1);
    coins[4].terms.community.bytes[0] = 1;
    coins[5].terms.shape.denomination = Credits{16};
    coins[6].terms.serial = {};
    std::vector<Scheme::KeyedReturn> keyed;
    keyed.reserve(coins.size());
    for (auto const& each : coins) {
        keyed.push_back({&bank.key, &each});
    }
    auto const verdicts = scheme.check_returns(keyed);
    for (std::size_t place = 0; place < coins.size(); ++place) {
        CHECK(verdicts.at(place).has_value() == (place == 0));
    }
}

TEST_CASE_METHOD(Returning, "nobody returns a coin past a purse's ends, another's coin, or one of another value") {
    auto const purse = withdraw();
    REQUIRE(convinces(purse, 3, terms_for(purse, 3)));
    REQUIRE_FALSE(convinces(purse, 4, terms_for(purse, 4)));
    REQUIRE_FALSE(convinces(purse, 3, terms_for(purse, 4)));

    auto const& curve = cl::curve();
    auto const s = must(decode<cl::PurseData>(purse)).s;
    auto before_the_first = terms_for(purse, 0);
    before_the_first.serial =
        cl::to_point<Serial>(curve.g.pow((s - 1).mod(curve.order()).inverse_mod(curve.order()).value()));
    REQUIRE_FALSE(convinces(purse, curve.order() - 1, before_the_first));

    auto stolen = terms_for(purse, 0);
    stolen.account = Holder().account;
    REQUIRE_FALSE(convinces(purse, 0, stolen));
    auto inflated = terms_for(purse, 0);
    inflated.shape.denomination = Credits{1024};
    REQUIRE_FALSE(convinces(purse, 0, inflated));
    auto lengthened = terms_for(purse, 9);
    lengthened.shape.size = 16;
    REQUIRE_FALSE(convinces(purse, 9, lengthened));
}

} // namespace quid::ecash::testing
