#include "forger.hpp"
#include "maker.hpp"

namespace quid::test {
namespace {

namespace cl = ecash::cl;
using ecash::CoinTerms;
using zkp::Integer;
using zkp::Values;

Json coin_input(ecash::Coin const& coin, Json const& more = Json::object()) {
    Json input{{"coin", to_hex(encode(coin))}};
    input.update(more);
    return input;
}

void add_terms(VectorList& list, Maker const& maker) {
    auto const with = [&](auto const& change) { return coin_input(maker.coin(changed(maker.terms(), change)).coin); };
    list.valid("The first coin of a purse", with([](CoinTerms& terms) { terms.index = 0; }));
    list.valid("The last of 64 coins of the largest denomination, under a later key", with([&](CoinTerms& terms) {
                   terms.parameters_version = 3;
                   terms.shape = {ecash::id_of(maker.second_key.key), 64, Credits{1 << 30}};
                   terms.index = 63;
               }));
    auto const add = [&](std::string const& what, auto const& change) {
        list.invalid("terms", "A true proof, but " + what, with(change));
    };
    add("of a fifth coin in a purse of four", [](CoinTerms& terms) { terms.index = 4; });
    add("for another community", [](CoinTerms& terms) { terms.community = {}; });
    add("for an unknown version of the parameters", [](CoinTerms& terms) { terms.parameters_version = 4; });
    add("under a key that its version no longer lists", [](CoinTerms& terms) { terms.parameters_version = 3; });
    add("of a purse size that is not listed", [](CoinTerms& terms) { terms.shape.size = 5; });
    add("of a coin of 3 credits", [](CoinTerms& terms) { terms.shape.denomination = Credits{3}; });
    add("of too large a coin", [](CoinTerms& terms) { terms.shape.denomination = Credits{std::int64_t{1} << 31}; });
}

void add_altered_coins(VectorList& list, ecash::Coin const& coin) {
    auto const with_terms = [&](auto const& change) { return coin_input({changed(coin.terms, change), coin.body}); };
    auto const with_body = [&](auto const& change) {
        return coin_input({coin.terms, {encode(changed(must(decode<cl::CoinData>(coin.body)), change))}});
    };
    list.invalid("encoding", "A byte follows the coin", {{"coin", to_hex(encode(coin)) + "00"}});
    list.invalid("encoding", "The date is out of range",
                 with_terms([](CoinTerms& terms) { terms.date = Instant::max(); }));
    list.invalid("proof", "A thief puts in its own ticket", with_terms([](CoinTerms& terms) { terms.ticket = {}; }));
    list.invalid("proof", "The date, which is in no equation, is changed",
                 with_terms([](CoinTerms& terms) { terms.date = Instant(); }));
    list.invalid("proof", "The body has another S than the proof", with_body([](auto& body) { body.s = body.t; }));
    list.invalid("proof", "A byte follows the proof", with_body([](auto& body) { body.proof.bytes.push_back(0); }));
    list.invalid("proof", "The proof lacks its last byte", with_body([](auto& body) { body.proof.bytes.pop_back(); }));
}

/// Each of these has a right challenge, and at most one false equation.
void add_forged_coins(VectorList& list, Maker const& maker) {
    auto const& curve = cl::curve();
    auto const key = must(cl::key_group(maker.first_key.key));
    auto const terms = maker.terms();
    auto const purse = must(decode<cl::PurseData>(maker.withdraw(maker.first_key, terms.shape)));
    auto const inputs = cl::purse_inputs(*key, purse).merge(cl::coin_inputs(terms));
    auto const honest = computed(key->coin, inputs);
    auto const forged = [&](CoinTerms const& claimed, Values const& values, Tricks const& tricks = {}) {
        auto const proof = forge(key->coin, values, cl::coin_context(claimed), tricks).proof;
        auto const point = [&](char const* name) { return cl::to_point(values.element(name)); };
        return coin_input({claimed, {encode(cl::CoinData{point("y"), point("B"), point("S"), point("T"), proof})}});
    };
    auto const add = [&](std::string const& reason, Values const& values) {
        list.invalid("proof", reason, forged(terms, values));
    };
    auto const from_another = [&](char const* seed) {
        return computed(key->coin, Values(inputs).set(seed, Integer(7))).set(seed, inputs.integer(seed));
    };
    auto const& g = curve.g;
    auto const& x1 = honest.integer("x1");
    auto const unblinded = Values(honest).set("rB", Integer(0)).set("B", g.pow(purse.sk));
    auto const dearer = changed(terms, [](CoinTerms& claimed) { claimed.shape.denomination = Credits{1024}; });

    list.valid("The blinder rB and its response are 0", forged(terms, unblinded, {.padded = "rB"}));
    list.invalid("proof", "The response for rB is q in place of 0",
                 forged(terms, unblinded, {.padded = "rB", .padding = curve.order()}));
    list.invalid("proof", "A coin of 8 credits claims to be worth 1024",
                 forged(dearer, Values(honest).merge(cl::coin_inputs(dearer))));
    add("y does not commit to the endorsement", shifted(honest, "y"));
    add("B hides another account, to escape a revocation", shifted(honest, "B"));
    add("The serial comes from a seed that the bank did not sign", from_another("s"));
    add("The tag comes from a seed that the bank did not sign", from_another("t"));
    add("alpha is freely chosen, for a fresh serial", Values(honest).set("alpha", Integer(7)).set("S", g.pow(x1 + 7)));
    add("beta is 0, so the tag is the same for each payee",
        Values(honest).set("beta", Integer(0)).set("T", g.pow(purse.sk + honest.integer("x2"))));
    add("S hides another serial", shifted(honest, "S"));
    add("T would name another account", shifted(honest, "T"));
}

void add_revocations(VectorList& list, Maker const& maker, ecash::OwnCoin const& own) {
    auto& scheme = maker.scheme;
    using Accounts = std::vector<ecash::AccountKey>;
    auto const input = [&](Accounts const& revoked, ByteView proof) {
        auto accounts = Json::array();
        for (auto const& account : revoked) {
            accounts.push_back(to_hex(account));
        }
        return coin_input(own.coin, {{"revoked", accounts}, {"unrevoked", to_hex(proof)}});
    };
    Accounts others(33);
    std::ranges::generate(others, [&] { return scheme.account_key(scheme.random<ecash::AccountSecret>()); });
    Accounts const other{others.front()};
    Accounts const owner{scheme.account_key(maker.member)};
    list.valid("Nobody is revoked", input({}, scheme.prove_unrevoked(own, {})));
    list.valid("33 others are revoked, which takes two proofs", input(others, scheme.prove_unrevoked(own, others)));

    auto const add = [&](std::string const& what, ByteView proof) {
        list.invalid("unrevoked", "A revoked owner " + what, input(owner, proof));
    };
    add("gives no proof", scheme.prove_unrevoked(own, {}));
    add("gives a proof for another list", scheme.prove_unrevoked(own, other));

    auto const program = cl::curve().unrevoked(1);
    auto const secrets = must(decode<cl::OwnerData>(own.owner));
    auto const honest = computed(program, must(cl::coin_points(own.coin))
                                              .set("pk_1", must(cl::curve().group.decode(owner.front())))
                                              .set("sk", Integer::from_bytes(secrets.sk))
                                              .set("rB", Integer::from_bytes(secrets.rb)));
    auto const forged = [&](Values const& values) {
        return encode(std::vector{forge(program, values, hash_of("quid unrevoked", own.coin)).proof});
    };
    add("sends the identity as C", forged(honest));
    add("sends another point as C", forged(shifted(honest, "C_1")));
    add("chooses mu to fit another C", forged(shifted(honest, "C_1").set("mu_1", honest.integer("mu_1") + 1)));
}

void add_endorsements(VectorList& list, Maker const& maker, ecash::OwnCoin const& own) {
    auto const honest = must(decode<cl::EndorsementData>(own.endorsement));
    auto const input = [&](auto const& data) { return coin_input(own.coin, {{"endorsement", to_hex(encode(data))}}); };
    list.valid("An endorsed coin", input(honest));
    list.valid("An endorsement of version 1, with no stub",
               input(cl::EndorsementDataV1{honest.x1, honest.x2, honest.ry}));
    list.invalid("opening", "The endorsement would uncover another serial",
                 input(cl::EndorsementData{honest.x2, honest.x2, honest.ry}));

    // A stub needs the logarithms of the serial and the tag, which only the purse gives.
    auto const& curve = cl::curve();
    auto const terms = maker.terms();
    auto const purse = maker.withdraw(maker.first_key, terms.shape);
    auto const seeds = must(decode<cl::PurseData>(purse));
    auto const paid = maker.scheme.make_coin(maker.first_key.key, purse, terms);
    auto const inverse = [&](Integer const& seed) { return (seed + terms.index).inverse_mod(curve.order()).value(); };
    auto const alpha = inverse(seeds.s);
    auto const tau = (seeds.sk + curve.exponent(terms.payee()) * inverse(seeds.t)).mod(curve.order());
    Values const logarithms{{"alpha", alpha}, {"tau", tau}, {"serial", curve.g.pow(alpha)}, {"tag", curve.g.pow(tau)}};
    auto const with_stub = [&](Values const& values, ecash::Payee const& payee) {
        auto data = must(decode<cl::EndorsementData>(paid.endorsement));
        data.stub = {forge(curve.stub, values, hash_of("quid coin stub", terms.shape, payee)).proof.bytes};
        return coin_input(paid.coin, {{"endorsement", to_hex(encode(data))}});
    };
    list.valid("Another endorsed coin", with_stub(logarithms, terms.payee()));
    list.invalid("opening", "The stub is for another payee", with_stub(logarithms, {}));
    list.invalid("opening", "The stub's maker lacks the serial's logarithm",
                 with_stub(Values(logarithms).set("alpha", Integer(7)), terms.payee()));
    list.invalid("opening", "The stub's maker lacks the tag's logarithm",
                 with_stub(Values(logarithms).set("tau", Integer(7)), terms.payee()));
}

void add_releases(VectorList& list, Maker const& maker, ecash::OwnCoin const& own) {
    auto const& curve = cl::curve();
    auto const buyer = verifying_key(maker.scheme.random<SigningKey>());
    auto const escrow = maker.scheme.make_escrow(maker.arbiter, own, buyer);
    auto const release = must(maker.scheme.release(vectors_escrow_secret, own.coin, buyer, escrow));
    auto const input = [&](ecash::ReleasedEscrow const& released) {
        return coin_input(own.coin, {{"release", to_hex(encode(released))}});
    };
    list.valid("A release, which uncovers what the endorsement does", input({buyer, escrow, release}));
    list.invalid("opening", "The release names another buyer", input({{}, escrow, release}));

    auto const inputs = must(cl::escrow_elements(maker.arbiter))
                            .merge(must(curve.escrow.carried_elements(escrow)))
                            .set("a1", curve.exponent(vectors_escrow_secret, "quid escrow a1"))
                            .set("a2", curve.exponent(vectors_escrow_secret, "quid escrow a2"));
    auto const forged = [&](Values const& values) {
        return input({buyer, escrow, {forge(curve.release, values, hash_of("quid release", escrow)).proof.bytes}});
    };
    list.valid("A second release of that escrow", forged(computed(curve.release, inputs)));
    for (std::string const number : {"1", "2"}) {
        list.invalid("opening", "The arbiter sends a false mask M" + number,
                     forged(shifted(computed(curve.release, inputs), "M" + number)));
        list.invalid("opening", "The arbiter decrypts with a false a" + number,
                     forged(computed(curve.release, Values(inputs).set("a" + number, Integer(7)))));
    }
}

} // namespace

Json coin_vectors(Maker const& maker) {
    VectorList list(maker, "coins");
    auto const own = maker.coin(maker.terms());
    add_terms(list, maker);
    add_altered_coins(list, own.coin);
    add_forged_coins(list, maker);
    add_revocations(list, maker, own);
    add_endorsements(list, maker, own);
    add_releases(list, maker, own);
    return list.json();
}

} // namespace quid::test
