// Issuing, showing and checking passes.
#include "quid/cashlib/ecash/cl/cl_scheme.hpp"
#include "quid/cashlib/ecash/cl/signing.hpp"

namespace quid::ecash::cl {
namespace {

Digest pass_issue_context(BankKey const& key, Day day) {
    return hash_of("quid pass request", id_of(key), day);
}

/// The inputs of pass_request.zkp. Every machine of an account has the same, so one answer serves them all.
zkp::Values pass_shares(BankKey const& key, Day day, AccountSecret const& account) {
    auto const sk = curve().exponent(account);
    auto const label = "quid pass v" + to_hex(pass_issue_context(key, day));
    return {{"sk", sk}, {"pk", curve().secret_power_of_g(sk)}, {"v", Integer::derive(account, label, blinder_bits)}};
}

Result<PassData> check_pass_answer(BankKey const& key, Day day, zkp::Values const& shares, PassAnswer const& encoded) {
    auto const group = or_throw(key_group(key));
    QUID_TRY(answer, decode<PassAnswerData>(encoded));
    QUID_CHECK(check_ranges(answer.e, answer.v_share));
    auto const u = or_throw(group->pass_request.compute(shares)).element("U");
    QUID_TRY(a, check_root(*group, group->value_to_sign(u, day, answer.v_share), answer.e, answer.proof,
                           pass_issue_context(key, day)));
    return PassData{a.number(), answer.e, shares.integer("v") + answer.v_share, shares.integer("sk")};
}

} // namespace

zkp::Values showing_inputs(Showing const& showing) {
    return {{"day", Integer(static_cast<std::uint32_t>(showing.day))},
            {"scope", curve().group.hash_to_element(to_hex(showing.pseudonym_scope()))}};
}

zkp::Values pass_inputs(KeyGroup const& key, PassData const& pass) {
    return {{"A", or_throw(key.group.element(pass.a))},
            {"eprime", pass.e - Integer::power_of_two(e_floor_bit)},
            {"v", pass.v},
            {"sk", pass.sk}};
}

PassRequest ClScheme::request_pass(BankKey const& key, Day day, AccountSecret const& account) {
    auto proved =
        or_throw(key_group(key))
            ->pass_request.prove(pass_shares(key, day, account), pass_issue_context(key, day), zkp::SelfCheck::off);
    return {or_throw(std::move(proved)).proof.bytes};
}

Result<PassAnswer> ClScheme::sign_pass(BankKey const& key, BankSecret const& secret, Day day, AccountKey const& account,
                                       PassRequest const& request) {
    auto const context = pass_issue_context(key, day);
    QUID_TRY(pk, about("the account's key", curve().group.decode(account)));
    QUID_TRY(carried,
             about("the request", or_throw(key_group(key))->pass_request.verify({{"pk", pk}}, request, context)));
    auto const group = or_throw(key_group(key, secret));
    PassAnswerData answer{random_e(), random_v_share()};
    answer.proof =
        take_root(*group, group->value_to_sign(carried.element("U"), day, answer.v_share), answer.e, context);
    return PassAnswer{encode(answer)};
}

Result<Pass> ClScheme::accept_pass(BankKey const& key, Day day, AccountSecret const& account,
                                   PassAnswer const& answer) {
    QUID_TRY(pass, about("the bank's signature", check_pass_answer(key, day, pass_shares(key, day, account), answer)));
    return Pass{encode_secret(pass)};
}

ShownPass ClScheme::show_pass(BankKey const& key, Pass const& pass, Showing const& showing) {
    auto const group = or_throw(key_group(key));
    auto const inputs = pass_inputs(*group, or_throw(decode<PassData>(pass))).merge(showing_inputs(showing));
    auto proved = or_throw(group->pass.prove(inputs, showing.digest(), zkp::SelfCheck::off));
    return {id_of(key),
            showing.day,
            to_point<Pseudonym>(proved.values.element("pseudonym")),
            {std::move(proved.proof.bytes)}};
}

Result<> ClScheme::check_pass(BankKey const& key, Showing const& showing, Pseudonym const& pseudonym,
                              PassProof const& proof) {
    QUID_TRY(group, about("the bank's key", key_group(key)));
    QUID_TRY(point, about("the pass", curve().group.decode(pseudonym)));
    QUID_CHECK(about("the pass",
                     group->pass.verify(showing_inputs(showing).set("pseudonym", point), proof, showing.digest())));
    return {};
}

} // namespace quid::ecash::cl
