// The ways to forge money that the published listings of these proofs leave open.
#include "mint.hpp"

#include "quid/base/files.hpp"

namespace quid::ecash::testing {
namespace {

using Edits = std::vector<std::pair<std::string, std::string>>;

/// Whether a prover convinces the verifier after edits to a program. Both run the edited program, so a cheat in the
/// computation block is refused only if the proof block really rules it out.
bool convinces(char const* name, Edits const& edits, zkp::Groups const& groups, zkp::Values const& inputs,
               zkp::Values const& known) {
    std::string text(as_text(must(read_file(std::filesystem::path(QUID_CASH_PROGRAMS) / name, 1 << 16))));
    for (auto const& [honest, cheat] : edits) {
        auto const place = text.find(honest);
        REQUIRE(place != std::string::npos);
        text.replace(place, honest.size(), cheat);
    }
    auto const program = must(zkp::Program::compile({name, text}, groups, {{"n", 1}}));
    auto const proved = program.prove(zkp::Values(inputs).merge(known), {}, zkp::SelfCheck::off);
    return proved && program.verify(known, proved->proof, {});
}

zkp::Group curve_with(std::ptrdiff_t generators) {
    auto const& all = cl::curve().group.generators();
    return cl::curve().group.with_generators({all.begin(), all.begin() + generators});
}

struct Forger : Mint {
    cl::PurseData purse = must(decode<cl::PurseData>(withdraw()));
    CoinTerms offered = terms();

    [[nodiscard]] bool coin_convinces(Edits const& edits) const {
        return convinces("coin.zkp", edits, {{"G", curve_with(5)}, {"Q", group->group}},
                         cl::purse_inputs(*group, purse), cl::coin_inputs(offered));
    }
    /// Runs the real program with one public input of the forger's choice.
    [[nodiscard]] Result<> check_coin_with(char const* name, Integer const& value) const {
        auto inputs = cl::purse_inputs(*group, purse).merge(cl::coin_inputs(offered)).set(name, value);
        auto const proved = must(group->coin.prove(inputs, cl::coin_context(offered), zkp::SelfCheck::off));
        return scheme.check_coin(bank.key, cl::assemble_coin(offered, purse.sk, proved).coin);
    }
};

} // namespace

TEST_CASE_METHOD(Forger, "the prover does not choose R, J, W or d") {
    must(check_coin_with("J", offered.index));
    require_refused(check_coin_with("payee", 7), "the coin is invalid");
    require_refused(check_coin_with("J", offered.shape.size + 5), "the coin is invalid");

    offered.shape.denomination = Credits{1024};
    require_refused(check_coin_with("d", count(shape.denomination)), "the coin is invalid");
    require_refused(check_coin_with("d", 1024), "the coin is invalid");
    offered.shape = {shape.key, 64, shape.denomination};
    require_refused(check_coin_with("W", shape.size), "the coin is invalid");
    require_refused(check_coin_with("W", 64), "the coin is invalid");
}

TEST_CASE_METHOD(Forger, "e = 1 does not prove a signature that was never issued") {
    auto const& base = group->group.generators();
    purse.e = 1;
    purse.a = (base[0] / group->group.product({{base[1], purse.sk},
                                               {base[2], purse.s},
                                               {base[3], purse.t},
                                               {base[4], shape.size},
                                               {base[5], count(shape.denomination)},
                                               {base[6], purse.v}}))
                  .number();
    Edits::value_type const unbound{"length 120: eprime", "length 520: eprime"};
    // The forgery is good, if both blocks bound only e itself.
    REQUIRE(coin_convinces({unbound, unbound}));
    REQUIRE_FALSE(coin_convinces({unbound}));
    REQUIRE_FALSE(coin_convinces({}));
}

TEST_CASE_METHOD(Forger, "A' = 0 does not verify") {
    auto forged = scheme.make_coin(bank.key, {encode_secret(purse)}, offered).coin;
    auto body = must(decode<cl::CoinData>(forged.body));
    auto const a_prime = must(group->coin.carried_elements(body.proof)).element("Aprime").bytes();
    auto const place = std::ranges::search(body.proof.bytes, a_prime);
    REQUIRE(place.size() == a_prime.size());
    std::ranges::fill(place, 0);
    REQUIRE_FALSE(group->coin.carried_elements(body.proof));
    require_refused(scheme.check_coin(bank.key, {offered, {encode(body)}}), "the coin is invalid");
}

TEST_CASE_METHOD(Forger, "no part of a coin is taken on the prover's word") {
    REQUIRE(coin_convinces({}));
    std::vector<Edits> const cheats{
        // A fresh serial for an old coin.
        {{"S := g^(alpha + x1)", "S := g^(alpha + x1 + 1)"}},
        {{"alpha := 1 / (s + J)", "alpha := 1 / (s + J + 1)"}},
        {{"alpha := 1 / (s + J)", "alpha := 1 / (s + J + 1)"}, {"C := g^s", "C := g^(s + 1)"}},
        // A tag that names nobody.
        {{"T := g^(sk + payee", "T := g^(payee"}},
        {{"payee * beta + x2)", "(payee + 1) * beta + x2)"}},
        {{"beta := 1 / (t + J)", "beta := 1 / (t + J + 1)"}},
        {{"beta := 1 / (t + J)", "beta := 1 / (t + J + 1)"}, {"D := g^t", "D := g^(t + 1)"}},
        // Another owner for revocations and returns, and an endorsement that opens to another serial.
        {{"B := g^sk", "B := g^(sk + 1)"}},
        {{"y := h1^x1", "y := h1^(x1 + 1)"}},
        {{"h2^x2 * f^ry", "h2^(x2 + 1) * f^ry"}},
    };
    for (auto const& cheat : cheats) {
        INFO(cheat.back().second);
        REQUIRE_FALSE(coin_convinces(cheat));
    }
}

TEST_CASE_METHOD(Mint, "no part of a pass is taken on the prover's word") {
    Showing const showing{.day = Day{20'000}};
    auto const request = scheme.request_pass(bank.key, showing.day, holder.secret);
    auto const answer = must(scheme.sign_pass(bank.key, bank.secret, showing.day, holder.account, request));
    auto pass = must(decode<cl::PassData>(must(scheme.accept_pass(bank.key, showing.day, holder.secret, answer))));
    auto const pass_convinces = [&](Edits const& edits) {
        return convinces("pass.zkp", edits, {{"G", curve_with(1)}, {"Q", group->group}}, cl::pass_inputs(*group, pass),
                         cl::showing_inputs(showing));
    };
    REQUIRE(pass_convinces({}));
    // A second name, and the one name that all members could share.
    REQUIRE_FALSE(pass_convinces({{"pseudonym := scope^sk", "pseudonym := scope^(sk + 1)"}}));
    REQUIRE_FALSE(pass_convinces({{"pseudonym := scope^sk", "pseudonym := g^sk"}}));
    REQUIRE_FALSE(pass_convinces({{"pseudonym := scope^sk", "pseudonym := scope^sk / scope^sk"}}));

    pass.e = 1;
    pass.a = group->value_to_sign(group->group.generator(1).pow(pass.sk), showing.day, pass.v).number();
    Edits::value_type const unbound{"length 120: eprime", "length 520: eprime"};
    REQUIRE(pass_convinces({unbound, unbound}));
    REQUIRE_FALSE(pass_convinces({unbound}));
}

TEST_CASE_METHOD(Mint, "no request can change the size or the day that the bank signs") {
    auto const request_convinces = [&](char const* name, Edits const& edits) {
        return convinces(name, edits, {{"G", curve_with(1)}, {"Q", group->group}},
                         {{"sk", Integer(3)}, {"s", Integer(5)}, {"t", Integer(7)}, {"v", Integer(11)}},
                         {{"pk", cl::curve().g.pow(3)}});
    };
    for (auto const* const name : {"pass_request.zkp", "purse_request.zkp"}) {
        REQUIRE(request_convinces(name, {}));
        for (std::string const extra : {"R_4", "R_4^(-1)", "R_5"}) {
            INFO(name << " with " << extra);
            REQUIRE_FALSE(request_convinces(name, {{"U := R_1^sk", "U := " + extra + " * R_1^sk"}}));
        }
    }
}

TEST_CASE_METHOD(Mint, "no part of an escrow or a release is taken on the prover's word") {
    auto const& c = cl::curve();
    zkp::Values const secrets{
        {"x1", Integer(2)}, {"x2", Integer(3)}, {"ry", Integer(5)}, {"a1", Integer(7)}, {"a2", Integer(11)}};
    zkp::Values const keys{{"A1", c.g.pow(7)}, {"A2", c.g.pow(11)}};

    auto const escrow_convinces = [&](Edits const& edits) {
        return convinces("escrow.zkp", edits, {{"G", c.group}}, secrets,
                         zkp::Values(keys).set("y", c.h1.pow(2) * c.h2.pow(3) * c.f.pow(5)));
    };
    REQUIRE(escrow_convinces({}));
    REQUIRE_FALSE(escrow_convinces({{"U := g^k", "U := g^(k + 1)"}}));
    REQUIRE_FALSE(escrow_convinces({{"Uprime := gprime^k", "Uprime := gprime^(k + 1)"}}));
    REQUIRE_FALSE(escrow_convinces({{"E1 := g^x1", "E1 := g^(x1 + 1)"}}));
    REQUIRE_FALSE(escrow_convinces({{"E2 := g^x2", "E2 := g^(x2 + 1)"}}));

    auto const release_convinces = [&](Edits const& edits) {
        return convinces("release.zkp", edits, {{"G", curve_with(1)}}, secrets, zkp::Values(keys).set("U", c.h));
    };
    REQUIRE(release_convinces({}));
    REQUIRE_FALSE(release_convinces({{"M1 := U^a1", "M1 := U^(a1 + 1)"}}));
    REQUIRE_FALSE(release_convinces({{"M2 := U^a2", "M2 := U^(a2 + 1)"}}));
}

TEST_CASE("a revoked spender cannot pass off another number as the product sk * rho") {
    auto const& c = cl::curve();
    auto const convinces_as = [&](int revoked, Edits const& edits) {
        return convinces("unrevoked.zkp", edits, {{"G", curve_with(2)}}, {{"sk", Integer(3)}, {"rB", Integer(5)}},
                         {{"B", c.g.pow(3) * c.h.pow(5)}, {"pk_1", c.g.pow(revoked)}});
    };
    REQUIRE(convinces_as(4, {}));
    REQUIRE_FALSE(convinces_as(3, {}));
    REQUIRE_FALSE(convinces_as(3, {{"mu_i := sk * rho_i", "mu_i := sk * rho_i + 1"}}));
    REQUIRE_FALSE(convinces_as(3, {{"C_i := g^mu_i", "C_i := g^(mu_i + 1)"}}));
}

TEST_CASE_METHOD(Mint, "a buyer who chooses x1 = x2 = 0 does not spoil the arbiter's release") {
    auto const& c = cl::curve();
    auto const point = cl::to_point(c.g.pow(9));
    cl::CoinData const body{cl::to_point(c.f.pow(5)), point, point, point, {}};
    OwnCoin const own{{terms(), {encode(body)}}, {encode_secret(cl::EndorsementData{{}, {}, cl::to_scalar(5)})}, {}};
    auto const escrow = scheme.make_escrow(arbiter, own, buyer_key);
    auto const release = must(scheme.release(arbiter_secret, own.coin, buyer_key, escrow));
    REQUIRE(must(scheme.open_coin(arbiter, {own.coin, ReleasedEscrow{buyer_key, escrow, release}})).serial.bytes ==
            point.bytes);
}

TEST_CASE_METHOD(Mint, "a double spender who makes one tag the identity is still named") {
    auto const& c = cl::curve();
    OpenedCoin const first{{}, {}, terms().payee()};
    OpenedCoin second{{}, {}, terms().payee()};
    auto const pk = must(c.group.decode(holder.account));
    auto const x = pk.pow(-*c.exponent(first.payee).inverse_mod(c.order()));
    second.tag = cl::to_point<decltype(second.tag)>(pk * x.pow(c.exponent(second.payee)));
    REQUIRE(must(scheme.identify(first, second)) == holder.account);
}

} // namespace quid::ecash::testing
