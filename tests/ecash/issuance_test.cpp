#include "mint.hpp"

#include "quid/zkp/math/primes.hpp"

namespace quid::ecash::testing {
namespace {

/// A bank that picks its part of a purse as it likes, and otherwise signs correctly.
struct MarkingBank : Mint {
    PurseSecret secret = scheme.random<PurseSecret>();
    PurseRequest request = scheme.request_purse(bank.key, shape, holder.secret, secret);
    cl::AnswerData answer =
        must(decode<cl::AnswerData>(must(scheme.sign_purse(bank.key, bank.secret, shape, holder.account, request))));

    /// Takes the `root`-th root, which an honest bank does with `e`.
    Result<Purse> sign_with(Integer const& root) {
        auto const factored = must(cl::key_group(bank.key, bank.secret));
        auto const u = must(group->request.carried_elements(request)).element("U");
        answer.proof = must(factored->signature.prove({{"signed", group->value_to_sign(u, shape, answer)}, {"e", root}},
                                                      hash_of("quid withdrawal", shape)))
                           .proof;
        return scheme.accept_purse(bank.key, shape, holder.secret, secret, {encode(answer)});
    }
    Result<Purse> sign() { return sign_with(answer.e); }
};

} // namespace

TEST_CASE_METHOD(Mint, "a bank key passes with its own proof only") {
    must(scheme.check_key(bank.key, bank.proof));

    SECTION("a base outside the powers of H, proved by a bank that knows the factors") {
        auto data = must(decode<cl::KeyData>(bank.key));
        zkp::Values logarithms;
        for (std::size_t i = 0; i < 6; ++i) {
            data.bases[i] = group->group.generator(6).pow(1000 + i).number();
            logarithms.set(i == 0 ? "z" : zkp::subscripted("r", i), Integer(1000 + i));
        }
        // Minus a square is no square. With one long challenge, every second attempt would pass.
        bool const is_marked = GENERATE(false, true);
        data.bases[1] = is_marked ? data.modulus - data.bases[1] : data.bases[1];
        BankKey const key{encode(data)};
        auto const proved = must(cl::key_group(key, bank.secret))
                                ->key.prove(logarithms, hash_of("quid bank key proof"), zkp::SelfCheck::off);
        REQUIRE(scheme.check_key(key, {must(proved).proof.bytes}).has_value() == !is_marked);
    }
    SECTION("a short modulus") {
        cl::KeyData const weak{Integer::from_bytes(test::test_primes()[0]) * 23, {4, 9, 16, 25, 36, 49, 64}};
        require_refused(scheme.check_key({encode(weak)}, bank.proof), "3072 bits");
    }
    SECTION("a changed proof") {
        auto proof = bank.proof;
        proof.bytes[proof.bytes.size() / 4] ^= 1U;
        require_refused(scheme.check_key(bank.key, proof), "the bank's key is invalid");
    }
}

TEST_CASE_METHOD(Mint, "an account's proof serves one account and one context") {
    auto const context = scheme.random<Digest>();
    auto const proof = scheme.prove_account(holder.secret, context);
    require_each_change_refused(proof, [&](auto const& p) { return scheme.check_account(holder.account, p, context); });
    REQUIRE_FALSE(scheme.check_account(Holder().account, proof, context));
    REQUIRE_FALSE(scheme.check_account(holder.account, proof, Digest{}));
    REQUIRE_FALSE(scheme.check_account(AccountKey{}, proof, context));
}

TEST_CASE_METHOD(Mint, "the bank signs only a purse that hides the paying account's secret") {
    auto const request = scheme.request_purse(bank.key, shape, holder.secret, scheme.random<PurseSecret>());
    auto const sign = [&](AccountKey const& account, PurseShape const& asked, PurseRequest const& given) {
        return scheme.sign_purse(bank.key, bank.secret, asked, account, given);
    };
    require_refused(sign(Holder().account, shape, request), "the request is invalid");
    require_refused(sign(holder.account, {shape.key, 16, shape.denomination}, request), "the request is invalid");
    require_each_change_refused(request, [&](auto const& r) { return sign(holder.account, shape, r); }, 61);
}

TEST_CASE_METHOD(Mint, "the bank's share makes each purse's serials and tags its own") {
    auto const secret = scheme.random<PurseSecret>();
    auto const same = terms();
    auto const first = open(scheme.make_coin(bank.key, withdraw(secret), same));
    auto const second = open(scheme.make_coin(bank.key, withdraw(secret), same));
    REQUIRE(first.serial != second.serial);
    REQUIRE(first.tag != second.tag);
}

TEST_CASE_METHOD(MarkingBank, "a wallet refuses a purse that the bank could recognise") {
    must(sign());
    auto const lowest_e = Integer::power_of_two(cl::e_floor_bit);

    SECTION("e is not prime") {
        do {
            answer.e = answer.e + 2;
        } while (zkp::is_prime(answer.e));
        require_refused(sign(), "e is not a prime in its range");
    }
    SECTION("e is too small") {
        answer.e = 65537;
        require_refused(sign(), "e is not a prime in its range");
    }
    SECTION("e is too large") {
        answer.e = zkp::random_prime(lowest_e + Integer::power_of_two(120), lowest_e + Integer::power_of_two(121));
        require_refused(sign(), "e is not a prime in its range");
    }
    SECTION("the share of s is long or negative") {
        answer.s_share = GENERATE(Integer::power_of_two(cl::share_bits), Integer(-1));
        require_refused(sign(), "wrong length");
    }
    SECTION("the share of v is long or short") {
        answer.v_share = GENERATE(Integer::power_of_two(cl::v_bits), Integer(12345));
        require_refused(sign(), "wrong length");
    }
    SECTION("the signature is a proved power, but not the e-th root") {
        require_refused(sign_with(65537), "equation does not hold");
    }
    SECTION("the signature is right, but its proof is not") {
        answer.proof.bytes.back() ^= 1U;
        REQUIRE_FALSE(scheme.accept_purse(bank.key, shape, holder.secret, secret, {encode(answer)}));
    }
    SECTION("the signature is on another shape") {
        PurseShape const asked{shape.key, shape.size, Credits{16}};
        REQUIRE_FALSE(scheme.accept_purse(bank.key, asked, holder.secret, secret, {encode(answer)}));
    }
}

} // namespace quid::ecash::testing
