// Making, checking and opening coins, and the proofs about their owners.
#include "quid/cashlib/ecash/cl/cl_scheme.hpp"
#include "quid/cashlib/ecash/cl/proof_batch.hpp"

namespace quid::ecash::cl {
namespace {

/// Accounts in one run of unrevoked.zkp. Longer lists take several, so no list outgrows the compiler's limits.
constexpr std::size_t accounts_per_proof = 32;

std::vector<std::span<AccountKey const>> in_runs(std::span<AccountKey const> accounts) {
    std::vector<std::span<AccountKey const>> runs;
    for (; !accounts.empty(); accounts = accounts.subspan(runs.back().size())) {
        runs.push_back(accounts.first(std::min(accounts.size(), accounts_per_proof)));
    }
    return runs;
}

zkp::Values with_accounts(zkp::Values inputs, std::span<AccountKey const> accounts) {
    for (std::size_t i = 0; i < accounts.size(); ++i) {
        inputs.set("pk", i + 1, or_throw(curve().group.decode(accounts[i])));
    }
    return inputs;
}

zkp::Values owner_inputs(OwnCoin const& own) {
    auto const owner = or_throw(decode<OwnerData>(own.owner));
    auto inputs = or_throw(coin_points(own.coin));
    inputs.set("sk", Integer::from_bytes(owner.sk)).set("rB", Integer::from_bytes(owner.rb));
    return inputs;
}

Result<Blinders> endorsed_blinders(Element const& y, Endorsement const& endorsement) {
    QUID_TRY(data, decode<EndorsementData>(endorsement));
    auto const& c = curve();
    auto const x1 = Integer::from_bytes(data.x1);
    auto const x2 = Integer::from_bytes(data.x2);
    auto const ry = Integer::from_bytes(data.ry);
    if (std::max({x1, x2, ry}) >= c.order() || !(c.group.product({{c.h1, x1}, {c.h2, x2}, {c.f, ry}}) == y)) {
        return fail("it does not open the coin");
    }
    return Blinders{c.g.pow(x1), c.g.pow(x2)};
}

Digest purse_place(Purse const& purse, std::uint16_t index) {
    return hash_of("quid prepared coin", purse, index);
}

/// A spender who knows the payee before the withdrawal can make one tag the identity.
Result<Element> tag_element(OpenedCoin const& coin) {
    return coin.tag == decltype(coin.tag){} ? curve().group.identity() : curve().group.decode(coin.tag);
}

} // namespace

zkp::Values coin_inputs(CoinTerms const& terms) {
    return {{"J", Integer(terms.index)},
            {"W", Integer(terms.shape.size)},
            {"d", Integer(count(terms.shape.denomination))},
            {"payee", curve().exponent(terms.payee())}};
}

Digest coin_context(CoinTerms const& terms) {
    return hash_of("quid coin terms", terms);
}

zkp::Values purse_inputs(KeyGroup const& key, PurseData const& purse) {
    return {{"A", or_throw(key.group.element(purse.a))},
            {"eprime", purse.e - Integer::power_of_two(e_floor_bit)},
            {"v", purse.v},
            {"sk", purse.sk},
            {"s", purse.s},
            {"t", purse.t}};
}

OwnCoin assemble_coin(CoinTerms const& terms, Integer const& sk, zkp::Proved const& proved) {
    auto const point = [&](char const* name) { return to_point(proved.values.element(name)); };
    auto const scalar = [&](char const* name) { return to_scalar(proved.values.integer(name)); };
    auto const tau = (sk + curve().exponent(terms.payee()) * proved.values.integer("beta")).mod(curve().order());
    auto const stub = prove_stub(terms, proved.values.integer("alpha"), tau);
    return {{terms, {encode(CoinData{point("y"), point("B"), point("S"), point("T"), proved.proof})}},
            {encode_secret(EndorsementData{scalar("x1"), scalar("x2"), scalar("ry"), stub})},
            {encode_secret(OwnerData{to_scalar(sk), scalar("rB")})}};
}

Result<zkp::Values> coin_points(Coin const& coin) {
    QUID_TRY(data, about("the coin", decode<CoinData>(coin.body)));
    zkp::Values points;
    for (auto const& [name, point] : {std::pair{"y", data.y}, {"B", data.b}, {"S", data.s}, {"T", data.t}}) {
        QUID_TRY(element, about("the coin", curve().group.decode(point)));
        points.set(name, element);
    }
    return points;
}

Serial ClScheme::serial(Purse const& purse, std::uint16_t index) {
    auto const& q = curve().order();
    // The time of an inversion depends on its operand, so that is masked.
    auto const mask = Integer::random_below(q - 1) + 1;
    auto const masked = ((or_throw(decode<PurseData>(purse)).s + index) * mask).mod(q);
    return to_point<Serial>(curve().secret_power_of_g((masked.inverse_mod(q).value() * mask).mod(q)));
}

void ClScheme::prepare_offer(BankKey const& key, Purse const& purse, std::uint16_t index, EscrowKey const& arbiter) {
    auto const group = or_throw(key_group(key));
    // Only the payee is missing, and only T depends on it.
    auto const inputs = purse_inputs(*group, or_throw(decode<PurseData>(purse))).merge(coin_inputs({.index = index}));
    prepared_coins_.add(purse_place(purse, index), or_throw(group->coin.prepare(inputs)));
    prepare_escrow(arbiter);
}

OwnCoin ClScheme::make_coin(BankKey const& key, Purse const& purse, CoinTerms const& terms) {
    auto const group = or_throw(key_group(key));
    auto const data = or_throw(decode<PurseData>(purse));
    auto const inputs = purse_inputs(*group, data).merge(coin_inputs(terms));
    auto proved = group->coin.prove(inputs, coin_context(terms), zkp::SelfCheck::off,
                                    prepared_coins_.take(purse_place(purse, terms.index)));
    return assemble_coin(terms, data.sk, or_throw(std::move(proved)));
}

std::vector<Result<>> ClScheme::check_coins(std::span<KeyedCoin const> coins) {
    ProofBatch batch(&KeyGroup::coin);
    for (auto const& [key, coin] : coins) {
        batch.add(*key, coin_points(*coin).map([&terms = coin->terms, &body = coin->body](zkp::Values points) {
            return ProofBatch::Item{points.merge(coin_inputs(terms)), or_throw(decode<CoinData>(body)).proof,
                                    coin_context(terms)};
        }));
    }
    return batch.verify("the coin");
}

Result<OpenedCoin> ClScheme::open_coin(EscrowKey const& arbiter, EndorsedCoin const& coin) {
    QUID_TRY(points, coin_points(coin.coin));
    auto const* const endorsement = std::get_if<Endorsement>(&coin.opening);
    QUID_TRY(blinders, endorsement ? about("the endorsement", endorsed_blinders(points.element("y"), *endorsement))
                                   : released_blinders(arbiter, coin.coin, std::get<ReleasedEscrow>(coin.opening)));
    OpenedCoin const opened{to_point<Serial>(points.element("S") / blinders.first),
                            to_point<decltype(OpenedCoin::tag)>(points.element("T") / blinders.second),
                            coin.coin.terms.payee()};
    if (auto const stub = stub_of(coin, opened)) {
        QUID_CHECK(about("the endorsement", check_stub(*stub)));
    }
    return opened;
}

Result<AccountKey> ClScheme::identify(OpenedCoin const& first, OpenedCoin const& second) {
    auto const& c = curve();
    auto const r1 = c.exponent(first.payee);
    auto const r2 = c.exponent(second.payee);
    auto const inverse = (r2 - r1).mod(c.order()).inverse_mod(c.order());
    if (first.serial != second.serial || !inverse) {
        return fail("the two coins are not a double spend");
    }
    QUID_TRY(tag1, tag_element(first));
    QUID_TRY(tag2, tag_element(second));
    // Each tag is pk * X^R with the same X, which drops out of tag1^R2 / tag2^R1.
    auto const pk = (tag1.pow(r2) / tag2.pow(r1)).pow(*inverse);
    if (pk.is_identity()) {
        return fail("the two coins name no account");
    }
    return to_point<AccountKey>(pk);
}

RevocationProof ClScheme::prove_unrevoked(OwnCoin const& coin, std::span<AccountKey const> revoked) {
    std::vector<zkp::Proof> proofs;
    for (auto const run : in_runs(revoked)) {
        auto proved = curve()
                          .unrevoked(run.size())
                          .prove(with_accounts(owner_inputs(coin), run), hash_of("quid unrevoked", coin.coin),
                                 zkp::SelfCheck::off);
        proofs.push_back(or_throw(std::move(proved)).proof);
    }
    return {encode(proofs)};
}

Result<> ClScheme::check_unrevoked(Coin const& coin, std::span<AccountKey const> revoked,
                                   RevocationProof const& proof) {
    constexpr std::string_view what = "the proof that the buyer is not revoked";
    QUID_TRY(proofs, about(what, decode<std::vector<zkp::Proof>>(proof)));
    auto const runs = in_runs(revoked);
    if (proofs.size() != runs.size()) {
        return fail("{} is for another list", what);
    }
    for (std::size_t i = 0; i < runs.size(); ++i) {
        QUID_TRY(points, coin_points(coin));
        auto const program = curve().unrevoked(runs[i].size());
        QUID_CHECK(
            about(what, program.verify(with_accounts(points, runs[i]), proofs[i], hash_of("quid unrevoked", coin))));
    }
    return {};
}

} // namespace quid::ecash::cl
