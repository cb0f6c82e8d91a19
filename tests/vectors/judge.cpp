#include "judge.hpp"

#include "quid/cashlib/community/pass.hpp"
#include "quid/cashlib/community/revocation.hpp"
#include "quid/cashlib/ecash/escrow_keeper.hpp"
#include "quid/cashlib/ecash/setup.hpp"
#include "quid/cashlib/exchange/contract.hpp"

namespace quid::test {
namespace {

Bytes bytes_of(Json const& hex) {
    return or_throw(from_hex(hex.get<std::string>()));
}

template <class Fixed>
Fixed fixed_of(Json const& hex) {
    auto const bytes = bytes_of(hex);
    Reader in(bytes);
    auto const value = in.read<Fixed>();
    in.expect_end();
    return value;
}

/// Makes the step's name the error.
template <class T>
Result<T> in_step(std::string_view step, Result<T> result) {
    if (!result) {
        return fail("{}", step);
    }
    return result;
}

Result<ecash::OpenedCoin> open_as_given(community::Charter const& charter, ecash::Coin const& coin, Json const& input) {
    if (input.contains("endorsement")) {
        auto const bytes = bytes_of(input.at("endorsement"));
        return community::open_coin(ecash::cl_scheme(), charter,
                                    {coin, ecash::Endorsement{SecretBytes(bytes.begin(), bytes.end())}});
    }
    QUID_TRY(release, decode<ecash::ReleasedEscrow>(bytes_of(input.at("release"))));
    return community::open_coin(ecash::cl_scheme(), charter, {coin, release});
}

Result<Json> judge_coin(community::Charter const& charter, Json const& input) {
    auto& scheme = ecash::cl_scheme();
    QUID_TRY(coin, in_step("encoding", decode<ecash::Coin>(bytes_of(input.at("coin")))));
    QUID_CHECK(in_step("terms", charter.key_for(coin.terms)));
    QUID_CHECK(in_step("proof", community::check_coin(scheme, charter, coin)));
    if (input.contains("revoked")) {
        std::vector<ecash::AccountKey> revoked(input.at("revoked").size());
        std::ranges::transform(input.at("revoked"), revoked.begin(), fixed_of<ecash::AccountKey>);
        QUID_CHECK(in_step("unrevoked", scheme.check_unrevoked(coin, revoked, {bytes_of(input.at("unrevoked"))})));
    }
    Json output{{"payee", to_hex(coin.terms.payee())}};
    if (input.contains("endorsement") || input.contains("release")) {
        QUID_TRY(opened, in_step("opening", open_as_given(charter, coin, input)));
        output["serial"] = to_hex(opened.serial);
        output["tag"] = to_hex(opened.tag);
    }
    return output;
}

Result<Json> judge_pass(community::Charter const& charter, Json const& input) {
    QUID_TRY(pass, in_step("encoding", decode<ShownPass>(bytes_of(input.at("pass")))));
    auto const checked = community::check_pass(ecash::cl_scheme(), charter, pass, input.at("scope").get<PassScope>(),
                                               fixed_of<Digest>(input.at("context")));
    // Only an unknown key is worth another try.
    QUID_CHECK(in_step(!checked && checked.error().is_transient() ? "key" : "proof", checked));
    return Json{{"pseudonym", to_hex(pass.pseudonym)}};
}

Result<Json> judge_contract(Json const& input) {
    EncodedSetup const setup{bytes_of(input.at("setup"))};
    QUID_CHECK(in_step("encoding", decode<ecash::Setup>(setup)));
    QUID_TRY(offer, in_step("encoding", decode<Signed<Contract>>(bytes_of(input.at("offer")))));
    QUID_TRY(commitment, in_step("encoding", decode<Commitment>(bytes_of(input.at("commitment")))));
    auto const keeper = ecash::make_escrow_keeper(vectors_escrow_secret);
    QUID_TRY(facts, in_step("escrows", keeper->check_escrows(setup, commitment.escrows)));
    Notary const notary;
    QUID_CHECK(in_step("offer", notary.check(offer, facts)));
    QUID_CHECK(in_step("agreement", notary.check(commitment.agreement, offer.value, facts)));
    return Json{{"contract", to_hex(offer.value.id())}};
}

} // namespace

community::Charter read_charter(Json const& community) {
    community::Charter charter(fixed_of<CommunityId>(community.at("id")));
    for (auto const& version : community.at("parameters")) {
        or_throw(charter.add(or_throw(decode<Signed<community::Parameters>>(bytes_of(version)))));
    }
    return charter;
}

Json judge(community::Charter const& charter, std::string_view kind, Json const& input) {
    auto const output = kind == "coins"    ? judge_coin(charter, input)
                        : kind == "passes" ? judge_pass(charter, input)
                                           : judge_contract(input);
    return output ? Json{{"verdict", "valid"}, {"output", *output}}
                  : Json{{"verdict", "invalid"}, {"fails", output.error().message}};
}

} // namespace quid::test
