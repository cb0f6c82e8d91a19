// Keys, accounts and blind withdrawal.
#include "quid/base/random.hpp"
#include "quid/cashlib/ecash/bank_key.hpp"
#include "quid/cashlib/ecash/cl/cl_scheme.hpp"
#include "quid/cashlib/ecash/cl/signing.hpp"
#include "quid/zkp/math/primes.hpp"

namespace quid::ecash::cl {
namespace {

/// The inputs of purse_request.zkp.
zkp::Values member_shares(AccountSecret const& account, PurseSecret const& secret) {
    auto const sk = curve().exponent(account);
    return {{"sk", sk},
            {"pk", curve().secret_power_of_g(sk)},
            {"s", Integer::derive(secret, "quid purse s", share_bits)},
            {"t", Integer::derive(secret, "quid purse t", share_bits)},
            {"v", Integer::derive(secret, "quid purse v", blinder_bits)}};
}

Digest withdrawal_context(PurseShape const& shape) {
    return hash_of("quid withdrawal", shape);
}

Result<PurseData> check_answer(KeyGroup const& key, PurseShape const& shape, zkp::Values const& shares,
                               PurseAnswer const& encoded) {
    QUID_TRY(answer, decode<AnswerData>(encoded));
    QUID_CHECK(check_ranges(answer.e, answer.v_share, answer.s_share));
    auto const u = or_throw(key.request.compute(shares)).element("U");
    QUID_TRY(a,
             check_root(key, key.value_to_sign(u, shape, answer), answer.e, answer.proof, withdrawal_context(shape)));
    return PurseData{a.number(),
                     answer.e,
                     shares.integer("v") + answer.v_share,
                     shares.integer("sk"),
                     shares.integer("s") + answer.s_share,
                     shares.integer("t") + answer.s_share};
}

Digest key_context() {
    return hash_of("quid bank key proof");
}

} // namespace

void ClScheme::fill_random(MutableByteView output) {
    quid::fill_random(output);
}

Result<> ClScheme::check_key(BankKey const& key, KeyProof const& proof) {
    auto const id = hash_of("quid checked key", key, proof);
    if (std::scoped_lock const lock(mutex_); checked_keys_.contains(id)) {
        return {};
    }
    QUID_TRY(group, about("the bank's key", key_group(key)));
    QUID_CHECK(about("the bank's key", group->key.verify({}, proof, key_context())));
    std::scoped_lock const lock(mutex_);
    checked_keys_.insert(id);
    return {};
}

AccountKey ClScheme::account_key(AccountSecret const& secret) {
    return to_point<AccountKey>(curve().secret_power_of_g(curve().exponent(secret)));
}

AccountProof ClScheme::prove_account(AccountSecret const& secret, Digest const& context) {
    auto const sk = curve().exponent(secret);
    return {or_throw(curve().account.prove({{"sk", sk}, {"pk", curve().secret_power_of_g(sk)}}, context)).proof.bytes};
}

Result<> ClScheme::check_account(AccountKey const& account, AccountProof const& proof, Digest const& context) {
    QUID_TRY(pk, about("the account's key", curve().group.decode(account)));
    QUID_CHECK(about("the account's proof", curve().account.verify({{"pk", pk}}, proof, context)));
    return {};
}

PurseRequest ClScheme::request_purse(BankKey const& key, PurseShape const& shape, AccountSecret const& account,
                                     PurseSecret const& secret) {
    auto const group = or_throw(key_group(key));
    return {
        or_throw(group->request.prove(member_shares(account, secret), withdrawal_context(shape), zkp::SelfCheck::off))
            .proof.bytes};
}

Result<PurseAnswer> ClScheme::sign_purse(BankKey const& key, BankSecret const& secret, PurseShape const& shape,
                                         AccountKey const& account, PurseRequest const& request) {
    auto const group = or_throw(key_group(key, secret));
    auto const context = withdrawal_context(shape);
    QUID_TRY(pk, about("the account's key", curve().group.decode(account)));
    // The member proved without the factors, so the proof is checked without them.
    QUID_TRY(carried, about("the request", or_throw(key_group(key))->request.verify({{"pk", pk}}, request, context)));

    AnswerData answer{random_e(), Integer::random_bits(share_bits), random_v_share()};
    answer.proof = take_root(*group, group->value_to_sign(carried.element("U"), shape, answer), answer.e, context);
    return PurseAnswer{encode(answer)};
}

Result<Purse> ClScheme::accept_purse(BankKey const& key, PurseShape const& shape, AccountSecret const& account,
                                     PurseSecret const& secret, PurseAnswer const& answer) {
    auto const group = or_throw(key_group(key));
    QUID_TRY(purse, about("the bank's signature", check_answer(*group, shape, member_shares(account, secret), answer)));
    return Purse{encode_secret(purse)};
}

} // namespace quid::ecash::cl

namespace quid::ecash {

Scheme& cl_scheme() {
    static cl::ClScheme scheme;
    return scheme;
}

SafePrimes find_safe_primes(std::function<void(int found)> const& progress) {
    constexpr auto bits = cl::modulus_bits / 2;
    SafePrimes primes;
    for (int found = 0; found < 2; ++found) {
        primes[found] = zkp::random_safe_prime(bits, [&](std::size_t) { progress(found); }).to_bytes(bits / 8);
    }
    return primes;
}

BankKeyPair make_bank_key(SafePrimes const& primes) {
    using zkp::Integer;
    cl::FactorData const factors{Integer::from_bytes(primes[0]), Integer::from_bytes(primes[1])};
    cl::KeyData data{factors.p * factors.q, {}};
    // A random square generates all the squares, but for a chance of 2^-1534.
    auto const root = Integer::random_below(data.modulus);
    data.bases.back() = (root * root).mod(data.modulus);
    auto const h = or_throw(zkp::Group::rsa(data.modulus, {data.bases.back()})).generator(0);

    auto const squares = (factors.p >> 1) * (factors.q >> 1);
    zkp::Values logarithms;
    for (std::size_t i = 0; i + 1 < data.bases.size(); ++i) {
        auto const logarithm = Integer::random_below(squares);
        data.bases[i] = h.pow_secret(logarithm, cl::modulus_bits).number();
        logarithms.set(i == 0 ? "z" : zkp::subscripted("r", i), logarithm);
    }

    BankKeyPair pair{{encode(data)}, {encode_secret(factors)}, {}};
    auto const group = or_throw(cl::key_group(pair.key, pair.secret));
    pair.proof.bytes = or_throw(group->key.prove(logarithms, cl::key_context())).proof.bytes;
    return pair;
}

} // namespace quid::ecash
