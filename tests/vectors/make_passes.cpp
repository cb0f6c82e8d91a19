#include "forger.hpp"
#include "maker.hpp"

namespace quid::test {
namespace {

namespace cl = ecash::cl;
using ecash::Showing;
using zkp::Integer;
using zkp::Values;

constexpr Day sunday{20'002};
constexpr Day monday{20'003};

Json pass_input(ShownPass const& pass, Showing const& showing) {
    return {{"pass", to_hex(encode(pass))}, {"scope", showing.scope}, {"context", to_hex(showing.context)}};
}

ecash::Pass fetch_pass(Maker const& maker, ecash::BankKeyPair const& key, Day day) {
    auto& scheme = maker.scheme;
    auto const request = scheme.request_pass(key.key, day, maker.member);
    auto const answer = must(scheme.sign_pass(key.key, key.secret, day, scheme.account_key(maker.member), request));
    return must(scheme.accept_pass(key.key, day, maker.member, answer));
}

void add_shown_passes(VectorList& list, Maker const& maker, Showing const& usual) {
    auto const show = [&](ecash::BankKeyPair const& key, Showing const& showing) {
        return maker.scheme.show_pass(key.key, fetch_pass(maker, key, showing.day), showing);
    };
    auto const add = [&](std::string const& reason, ecash::BankKeyPair const& key, Day day, PassScope scope) {
        Showing const showing{usual.community, day, scope, usual.context};
        list.valid(reason, pass_input(show(key, showing), showing));
    };
    add("Shown to a peer on a Sunday", maker.first_key, sunday, PassScope::peer);
    add("On Saturday, under a later key: the same pseudonym", maker.second_key, Day{20'001}, PassScope::peer);
    add("On Monday: another pseudonym", maker.first_key, monday, PassScope::peer);
    add("Shown to the arbiter: another pseudonym", maker.first_key, sunday, PassScope::seller_at_arbiter);
    add("A publisher on Sunday", maker.first_key, sunday, PassScope::publisher);
    add("A publisher on Monday: the same pseudonym", maker.first_key, monday, PassScope::publisher);

    auto const pass = show(maker.first_key, usual);
    auto const with = [&](auto const& change) { return pass_input(changed(pass, change), usual); };
    auto const elsewhere = changed(usual, [](Showing& showing) { showing.community = {}; });
    list.invalid("encoding", "The day is out of range", with([](ShownPass& shown) { shown.day = Day{1 << 24}; }));
    list.invalid("key", "The key is unknown", with([](ShownPass& shown) { shown.key = {}; }));
    list.invalid("proof", "It names the bank's other key",
                 with([&](ShownPass& shown) { shown.key = ecash::id_of(maker.second_key.key); }));
    list.invalid("proof", "It names another pseudonym than its proof",
                 with([](ShownPass& shown) { shown.pseudonym = cl::to_point<Pseudonym>(cl::curve().g); }));
    list.invalid("proof", "The proof has version 2", with([](ShownPass& shown) { shown.proof.bytes.front() = 2; }));
    list.invalid("proof", "The proof's tag is changed", with([](ShownPass& shown) {
                     constexpr std::size_t elements = cl::modulus_bits / 8 + sizeof(Pseudonym);
                     shown.proof.bytes.at(1 + 2 * elements) ^= 1U;
                 }));
    list.invalid("proof", "It is replayed in another session", pass_input(pass, {.scope = usual.scope}));
    list.invalid("proof", "A peer passes it on to a tracker",
                 pass_input(pass, {.scope = PassScope::tracker, .context = usual.context}));
    list.invalid("proof", "It is made for another community", pass_input(show(maker.first_key, elsewhere), usual));
}

void add_forged_passes(VectorList& list, Maker const& maker, Showing const& usual) {
    auto const key = must(cl::key_group(maker.first_key.key, maker.first_key.secret));
    auto const& modulus = key->group.modulus();
    auto const values_of = [&](cl::PassData const& pass, Showing const& showing) {
        return computed(key->pass, cl::pass_inputs(*key, pass).merge(cl::showing_inputs(showing)));
    };
    auto const input = [&](Values const& values, Showing const& showing, Forged const& forged) {
        auto const pseudonym = cl::to_point<Pseudonym>(values.element("pseudonym"));
        return pass_input({ecash::id_of(maker.first_key.key), showing.day, pseudonym, {forged.proof.bytes}}, showing);
    };
    auto const add = [&](std::string const& reason, Values const& values, Showing const& showing,
                         Tricks const& tricks = {}) {
        list.invalid("proof", reason, input(values, showing, forge(key->pass, values, showing.digest(), tricks)));
    };
    auto const pass = must(decode<cl::PassData>(fetch_pass(maker, maker.first_key, usual.day)));
    auto honest = values_of(pass, usual);
    while ((honest.element("Aprime").number() + modulus).bits() > cl::modulus_bits) {
        honest = values_of(pass, usual);
    }
    auto const a_prime = honest.element("Aprime").number();

    auto const negated = Values(honest).set("Aprime", must(key->group.element(modulus - a_prime)));
    auto odd = forge(key->pass, negated, usual.digest());
    while (!odd.challenge.bit(0)) {
        odd = forge(key->pass, negated, usual.digest());
    }
    list.valid("Aprime is negated and the challenge is odd, so only the squares are equal", input(negated, usual, odd));

    auto const next_day = changed(usual, [](Showing& showing) { showing.day = monday; });
    add("Sunday's pass is shown for Monday", values_of(pass, next_day), next_day);
    add("The pseudonym is not the member's", shifted(honest, "pseudonym"), usual);

    auto const shape = maker.terms().shape;
    auto const purse = must(decode<cl::PurseData>(maker.withdraw(maker.first_key, shape)));
    auto const as_day = changed(usual, [&](Showing& showing) { showing.day = static_cast<Day>(shape.denomination); });
    add("A purse of coins of 8 is shown as a pass for day 8", values_of({purse.a, purse.e, purse.v, purse.sk}, as_day),
        as_day);

    auto const outsider = changed(pass, [](cl::PassData& data) { data.sk = 7; });
    add("The bank has not signed this sk", values_of(outsider, usual), usual);
    add("Aprime and the first message are 0, which would fit any sk", values_of(outsider, usual), usual,
        {.first_element = 0, .first_message = [](Integer const& /*message*/) { return Integer(0); }});
    add("N is added to Aprime", honest, usual, {.first_element = a_prime + modulus});
    add("N is added to the first message", honest, usual,
        {.first_message = [&](Integer const& message) { return message + modulus; }});

    // A multiple of the order leaves the equation true. With vprime and its nonce at 0, it is the whole response.
    auto const& order = *key->group.order();
    auto const exact =
        Values(honest)
            .set("Aprime", must(key->group.element(pass.a)) *
                               key->group.generators().back().pow(pass.v * pass.e.inverse_mod(order).value()))
            .set("vprime", Integer(0));
    constexpr std::size_t response_bits = 3721 + 257;
    Tricks longest{.padded = "vprime", .padding = order << (response_bits - order.bits())};
    list.valid("The response for vprime has all its 3978 bits",
               input(exact, usual, forge(key->pass, exact, usual.digest(), longest)));
    longest.padding = longest.padding << 1;
    add("The equations hold, but the response for vprime has 3979 bits", exact, usual, longest);
}

} // namespace

Json pass_vectors(Maker const& maker) {
    VectorList list(maker, "passes");
    Showing const usual{maker.charter.id(), sunday, PassScope::peer, maker.scheme.random<Digest>()};
    add_shown_passes(list, maker, usual);
    add_forged_passes(list, maker, usual);
    return list.json();
}

} // namespace quid::test
