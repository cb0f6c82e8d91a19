// Passes on the real scheme, and on its model wherever both must answer alike.
#include "mint.hpp"

#include "quid/model/model_scheme.hpp"
#include "quid/zkp/math/primes.hpp"

namespace quid::ecash::testing {
namespace {

constexpr Day a_monday{20'003};

Day days_after_monday(int days) {
    return static_cast<Day>(static_cast<int>(a_monday) + days);
}

struct PassOffice {
    std::unique_ptr<Scheme> model = GENERATE(false, true) ? make_model_scheme(1) : nullptr;
    Scheme& scheme = model ? *model : cl_scheme();
    BankKeyPair bank = model ? model_bank_key() : test::test_bank_key();
    AccountSecret secret = scheme.random<AccountSecret>();
    Showing showing{scheme.random<CommunityId>(), a_monday, PassScope::peer, scheme.random<Digest>()};

    [[nodiscard]] Result<PassAnswer> sign(Day day, AccountSecret const& account, PassRequest const& request) const {
        return scheme.sign_pass(bank.key, bank.secret, day, scheme.account_key(account), request);
    }
    [[nodiscard]] Pass issue(Day day, AccountSecret const& account) const {
        auto const answer = must(sign(day, account, scheme.request_pass(bank.key, day, account)));
        return must(scheme.accept_pass(bank.key, day, account, answer));
    }
    [[nodiscard]] ShownPass show(Showing const& as, AccountSecret const& account) const {
        return scheme.show_pass(bank.key, issue(as.day, account), as);
    }
    [[nodiscard]] Result<> check(Showing const& as, ShownPass const& shown) const {
        return scheme.check_pass(bank.key, as, shown.pseudonym, shown.proof);
    }
};

/// A bank that picks its part of a pass as it likes, and otherwise signs correctly.
struct PassMarker : Mint {
    PassRequest request = scheme.request_pass(bank.key, a_monday, holder.secret);
    cl::PassAnswerData answer = must(
        decode<cl::PassAnswerData>(must(scheme.sign_pass(bank.key, bank.secret, a_monday, holder.account, request))));

    /// Takes the `root`-th root, which an honest bank does with `e`.
    Result<Pass> sign_with(Integer const& root, Day day = a_monday) {
        auto const factored = must(cl::key_group(bank.key, bank.secret));
        auto const u = must(group->pass_request.carried_elements(request)).element("U");
        answer.proof =
            must(factored->signature.prove({{"signed", group->value_to_sign(u, day, answer.v_share)}, {"e", root}},
                                           hash_of("quid pass request", id_of(bank.key), a_monday)))
                .proof;
        return scheme.accept_pass(bank.key, a_monday, holder.secret, {encode(answer)});
    }
    Result<Pass> sign() { return sign_with(answer.e); }
};

} // namespace

TEST_CASE_METHOD(PassOffice, "a shown pass serves one community, day, scope, context and pseudonym") {
    auto const pass = issue(a_monday, secret);
    auto const shown = scheme.show_pass(bank.key, pass, showing);
    REQUIRE(shown.key == id_of(bank.key));
    REQUIRE(shown.day == a_monday);
    must(check(showing, shown));

    auto const refuses = [&](auto const& change) {
        auto other = showing;
        change(other);
        require_refused(check(other, shown), "the pass is invalid");
    };
    refuses([](Showing& s) { s.community = {}; });
    refuses([](Showing& s) { s.day = days_after_monday(1); });
    refuses([](Showing& s) { s.scope = PassScope::tracker; });
    refuses([](Showing& s) { s.context = {}; });

    auto renamed = shown;
    renamed.pseudonym = show(showing, scheme.random<AccountSecret>()).pseudonym;
    require_refused(check(showing, renamed), "the pass is invalid");
    // The identity.
    renamed.pseudonym = {};
    require_refused(check(showing, renamed), "the pass is invalid");

    auto tomorrow = showing;
    tomorrow.day = days_after_monday(1);
    require_refused(check(tomorrow, scheme.show_pass(bank.key, pass, tomorrow)), "the pass is invalid");

    require_each_change_refused(shown.proof, [&](PassProof const& proof) {
        return scheme.check_pass(bank.key, showing, shown.pseudonym, proof);
    });
}

TEST_CASE_METHOD(PassOffice, "a pseudonym stays from Monday to Sunday, and differs in all else") {
    auto const name = [&](auto const& change) {
        auto other = showing;
        change(other);
        return show(other, secret).pseudonym;
    };
    auto const usual = show(showing, secret).pseudonym;
    REQUIRE(name([](Showing& s) { s.context = {}; }) == usual);
    REQUIRE(name([](Showing& s) { s.day = days_after_monday(6); }) == usual);

    std::set const names{usual,
                         name([](Showing& s) { s.day = days_after_monday(-1); }),
                         name([](Showing& s) { s.day = days_after_monday(7); }),
                         name([](Showing& s) { s.community = {}; }),
                         name([](Showing& s) { s.scope = PassScope::tracker; }),
                         name([](Showing& s) { s.scope = PassScope::buyer_at_arbiter; }),
                         name([](Showing& s) { s.scope = PassScope::seller_at_arbiter; }),
                         show(showing, scheme.random<AccountSecret>()).pseudonym,
                         Pseudonym{scheme.account_key(secret).bytes}};
    REQUIRE(names.size() == 9);
}

TEST_CASE_METHOD(PassOffice, "the bank signs only a pass that hides the asking account's secret") {
    auto const request = scheme.request_pass(bank.key, a_monday, secret);
    require_refused(sign(a_monday, scheme.random<AccountSecret>(), request), "the request is invalid");
    require_refused(sign(days_after_monday(1), secret, request), "the request is invalid");
    auto const for_a_purse = scheme.request_purse(bank.key, {id_of(bank.key), 1, Credits{1}}, secret, {});
    require_refused(sign(a_monday, secret, {for_a_purse.bytes}), "the request is invalid");
    require_each_change_refused(request, [&](auto const& r) { return sign(a_monday, secret, r); }, 61);
}

TEST_CASE_METHOD(PassOffice, "an answer makes a pass for its own account and day only") {
    auto const answer = must(sign(a_monday, secret, scheme.request_pass(bank.key, a_monday, secret)));
    require_refused(scheme.accept_pass(bank.key, days_after_monday(1), secret, answer), "signature is invalid");
    require_refused(scheme.accept_pass(bank.key, a_monday, scheme.random<AccountSecret>(), answer),
                    "signature is invalid");
}

TEST_CASE_METHOD(PassMarker, "a wallet refuses a pass that the bank could recognise") {
    must(sign());
    auto const lowest_e = Integer::power_of_two(cl::e_floor_bit);

    SECTION("e is not prime") {
        answer.e = lowest_e + 1;
        require_refused(sign_with(65537), "e is not a prime in its range");
    }
    SECTION("e is too small") {
        answer.e = 65537;
        require_refused(sign(), "e is not a prime in its range");
    }
    SECTION("e is too large") {
        answer.e = zkp::random_prime(lowest_e + Integer::power_of_two(120), lowest_e + Integer::power_of_two(121));
        require_refused(sign(), "e is not a prime in its range");
    }
    SECTION("the share of v is long or short") {
        answer.v_share = GENERATE(Integer::power_of_two(cl::v_bits), Integer(12345));
        require_refused(sign(), "wrong length");
    }
    SECTION("the signature is a proved power, but not the e-th root") {
        require_refused(sign_with(65537), "equation does not hold");
    }
    SECTION("the signature is on another day") {
        require_refused(sign_with(answer.e, days_after_monday(1)), "signature is invalid");
    }
    SECTION("the signature is right, but its proof is not") {
        answer.proof.bytes.back() ^= 1U;
        REQUIRE_FALSE(scheme.accept_pass(bank.key, a_monday, holder.secret, {encode(answer)}));
    }
}

TEST_CASE_METHOD(PassMarker, "two showings of a pass share no element but the pseudonym") {
    auto const pass = must(sign());
    auto const blinded = [&] {
        auto const shown = scheme.show_pass(bank.key, pass, {.day = a_monday});
        return must(group->pass.carried_elements(shown.proof)).element("Aprime").number();
    };
    REQUIRE(std::set{blinded(), blinded(), must(decode<cl::PassData>(pass)).a}.size() == 3);
}

TEST_CASE_METHOD(PassMarker, "a pass makes no coin") {
    auto const pass = must(decode<cl::PassData>(must(sign())));
    Purse const purse{encode_secret(cl::PurseData{pass.a, pass.e, pass.v, pass.sk, 0, 0})};
    auto const passes_with_size = [&](std::uint16_t size) {
        shape = {shape.key, size, Credits{static_cast<std::int64_t>(a_monday)}};
        return scheme.check_coin(bank.key, coin(purse).coin).has_value();
    };
    // The signature is that of an empty purse, and every coin lies past the end of one.
    REQUIRE(passes_with_size(0));
    REQUIRE_FALSE(passes_with_size(1));
    REQUIRE_FALSE(passes_with_size(4));
}

TEST_CASE_METHOD(Mint, "a purse makes no pass, even if a bank let its seeds be zero") {
    auto const factored = must(cl::key_group(bank.key, bank.secret));
    auto const passes_with_size = [&](std::uint16_t size) {
        auto const& base = group->group.generators();
        cl::PassData pass = {.e = must(decode<cl::PurseData>(withdraw())).e, .v = 5, .sk = 7};
        auto const value = group->value_to_sign(base[1].pow(pass.sk), PurseShape{shape.key, size, Credits{8}},
                                                cl::AnswerData{.v_share = pass.v});
        pass.a = must(factored->signature.compute({{"signed", value}, {"e", pass.e}})).element("A").number();
        Showing const showing{.day = Day{8}};
        auto const shown = scheme.show_pass(bank.key, {encode_secret(pass)}, showing);
        return scheme.check_pass(bank.key, showing, shown.pseudonym, shown.proof).has_value();
    };
    REQUIRE(passes_with_size(0));
    REQUIRE_FALSE(passes_with_size(1));
}

} // namespace quid::ecash::testing
