// The recorded system itself: that the values meet it, that it binds each of them, and that it is always the same.
#include "trial.hpp"

namespace quid::test {
namespace {

using cert::Element;

/// Evaluates the sums as the prover reads them, and so shares nothing with the circuit's own check.
class SystemAudit {
public:
    explicit SystemAudit(cert::ConstraintSystem const& system)
        : system_(system), is_bound_(4 * std::max(system.bits.size(), system.wide.size())) {
        for (std::span<std::uint32_t const> words = system.sums; !words.empty();) {
            take_constraint(words);
        }
    }

    std::size_t broken = 0;

    /// The values that can be changed alone, a bit to the other and any other by one, with no constraint broken.
    [[nodiscard]] std::size_t free_values() const {
        std::size_t count = 0;
        for (std::size_t number = 0; 4 * number < is_bound_.size(); ++number) {
            count += number < system_.bits.size() && !is_bound_[4 * number + 2] ? 1 : 0;
            count += number < system_.wide.size() && !is_bound_[4 * number + 3] ? 1 : 0;
        }
        return count;
    }

private:
    [[nodiscard]] Element value_of(std::uint32_t name) const {
        switch (static_cast<cert::VariableKind>(name % 4)) {
        case cert::VariableKind::shown:
            return system_.shown[name / 4];
        case cert::VariableKind::bit:
            return bit_values_[system_.bits[name / 4]];
        case cert::VariableKind::wide:
            return system_.wide[name / 4];
        case cert::VariableKind::one:
            break;
        }
        return bit_values_[1];
    }

    void take_constraint(std::span<std::uint32_t const>& words) {
        std::array<Element, 3> sums;
        std::map<std::uint32_t, std::array<Element, 3>> factors;
        for (std::size_t side = 0; side < sums.size(); ++side) {
            auto const count = std::size_t{words[0]};
            for (std::size_t term = 0; term < count; ++term) {
                auto const name = words[1 + 2 * term];
                auto const& factor = system_.factors[words[2 + 2 * term]];
                sums[side] = sums[side] + factor * value_of(name);
                if (name % 4 >= 2 && !is_bound_[name]) {
                    factors[name][side] = factor;
                }
            }
            words = words.subspan(1 + 2 * count);
        }
        broken += sums[0] * sums[1] != sums[2] ? 1 : 0;
        for (auto const& [name, factor] : factors) {
            auto const step = name % 4 == 2 ? bit_values_[1] - value_of(name) - value_of(name) : bit_values_[1];
            is_bound_[name] = (sums[0] + factor[0] * step) * (sums[1] + factor[1] * step) != sums[2] + factor[2] * step;
        }
    }

    cert::ConstraintSystem const& system_;
    std::array<Element, 2> bit_values_{0, 1};
    std::vector<bool> is_bound_;
};

Digest digest_of_shape(cert::ConstraintSystem const& system) {
    Writer out;
    for (auto const& factor : system.factors) {
        out.write(factor.limbs());
    }
    out.write(system.shown.size(), system.bits.size(), system.wide.size(),
              sha256({reinterpret_cast<std::uint8_t const*>(system.sums.data()), 4 * system.sums.size()}));
    return sha256(std::move(out).take());
}

/// Notes each kind of value that the prover chooses, and the last of that kind.
class ListingCircuit final : public cert::Circuit {
public:
    ListingCircuit() : Circuit(Purpose::checking) {}

    std::map<std::string, std::pair<std::size_t, Element>, std::less<>> last;

private:
    Element choose(std::string_view what, Element const& honest) override {
        auto const known = last.find(what);
        known == last.end() ? void(last.emplace(what, std::pair(0, honest)))
                            : void(known->second = {known->second.first + 1, honest});
        return honest;
    }
};

constexpr std::string_view rich_template = R"(
    [usage]
    purposes = "clientAuth"
    [subject]
    O = { is = ["Another", "Example University"] }
    OU = "shown"
    [names]
    email = { domain = "example.edu" }
    [extensions]
    certificatePolicies = { hex = "300d300b06092b0601040181fd5901" })";

} // namespace

TEST_CASE("Every value of the prover's is bound, and the system does not depend on any") {
    auto const [authority_kind, holder_kind, head] =
        GENERATE(std::tuple(p_256, rsa_2048, ""), std::tuple(rsa_2048, p_256, ""),
                 std::tuple(p_256, p_256, "pseudonym = 'subject.CN'\nhidden-intermediate = 'p-256'"));
    TestAuthority const root(TestKey::numbered(authority_kind, 0), "Root");
    TestAuthority const below(TestKey::numbered(p_256, 5), "Staff", &root);
    auto& key = TestKey::numbered(holder_kind, 1);
    auto const policy = root.policy(head + std::string(rich_template));
    auto const& issuer = policy.form.hidden_intermediate ? below : root;
    Trial trial(policy, issuer.sign(issuer.draft(key)), key, {below.certificate()});
    trial.revocations = must(cert::Revocations::read(policy, {root.revoke({1, 2, 3})}));

    cert::Circuit circuit(Purpose::recording);
    auto const disclosure = cert::constrain_all(circuit, trial.statement(), trial.holding.witness);
    REQUIRE(circuit.first_complaint().value_or("").empty());
    CHECK(disclosure.names == std::vector<std::string>{"Füüsika"});
    CHECK(circuit.system().shown == cert::shown_values(policy, trial.claim, disclosure));
    SystemAudit const audit(circuit.system());
    CHECK(audit.broken == 0);
    CHECK(audit.free_values() == 0);

    cert::Circuit verifiers(Purpose::recording);
    cert::constrain_all(verifiers, {policy, trial.revocations, trial.holding.variant, {}}, {});
    CHECK(digest_of_shape(verifiers.system()) == digest_of_shape(circuit.system()));
}

TEST_CASE("The search for free values finds one, and a constraint that is broken") {
    cert::Circuit circuit(Purpose::recording);
    auto const zero = circuit.bit("bound", false);
    circuit.require_equal(zero, 0);
    circuit.require_product(zero, circuit.wide("free", 5), {});
    std::ignore = circuit.bit("only a bit", true);
    CHECK(SystemAudit(circuit.system()).free_values() == 2);
    circuit.require_equal(zero, 1);
    CHECK(SystemAudit(circuit.system()).broken == 1);
}

TEST_CASE("A prover that changes a value of any class, and goes on from there, breaks a constraint") {
    TestAuthority const authority(TestKey::numbered(p_256, 0), "Root");
    auto& key = TestKey::numbered(rsa_2048, 1);
    Trial const trial(authority.policy("guards = false" + std::string(rich_template)),
                      authority.sign(authority.draft(key)), key);
    ListingCircuit listing;
    cert::constrain_all(listing, trial.statement(), trial.holding.witness);
    REQUIRE(listing.last.size() >= 20);
    for (auto const& [what, last] : listing.last) {
        CAPTURE(what);
        auto const& [number, honest] = last;
        CHECK_FALSE(trial.complaint(CheatingCircuit(Purpose::checking, what, {{number, honest + 1}})).empty());
    }
}

// A change here voids every proof between two versions of Quid, so it needs a new format for proofs.
TEST_CASE("The circuits are those that other builds make") {
    auto const [kind, expected] =
        GENERATE(std::pair(rsa_2048, "7ae9dc5c7c23b29fa2b19588e062214007021c38b0e8ec191543e6ac198551bf"),
                 std::pair(p_256, "39e4064a1cf855c2224e309eaa854d7d141da7b801189f647cf66f075e12ea54"));
    // Only the authority's public key and name count, so its signature can be left out.
    auto const numbers = kind.is_rsa()
                             ? Bytes(256, 0xC5)
                             : must(from_hex("6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296"
                                             "4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5"));
    auto const [before, after] = cert::key_wrapping(kind);
    auto const wrapped = to_bytes(cert::contents_of(der(0, {before, numbers, after})));
    TestAuthority const authority(TestKey::numbered(p_256, 0), "Root", nullptr, [&](Draft& draft) {
        draft.key = wrapped;
        draft.set("subjectKeyIdentifier", {4, 1, 9});
    });
    cert::Policy const policy{{{authority.certificate()}}, must(cert::Template::parse(rich_template))};
    cert::Revocations const revocations{{{cert::RevokedSerial{{0, 1}}}}};
    cert::Circuit circuit(Purpose::recording);
    cert::constrain_all(circuit, {policy, revocations, {0, kind}, {}}, {});
    CHECK(to_hex(digest_of_shape(circuit.system())) == expected);
}

} // namespace quid::test
