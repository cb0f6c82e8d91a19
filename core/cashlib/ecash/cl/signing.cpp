#include "quid/cashlib/ecash/cl/signing.hpp"

#include "quid/zkp/math/primes.hpp"

namespace quid::ecash::cl {
namespace {

Integer lowest_e() {
    return Integer::power_of_two(e_floor_bit);
}

Integer highest_e() {
    return lowest_e() + Integer::power_of_two(e_spread_bit);
}

/// The bank's share of v has its top bit set and the next one clear, so v has exactly `v_bits` bits.
Integer lowest_v_share() {
    return Integer::power_of_two(v_bits - 1);
}

} // namespace

Integer random_e() {
    return zkp::random_prime(lowest_e(), highest_e());
}

Integer random_v_share() {
    return lowest_v_share() + Integer::random_bits(v_bits - 2);
}

zkp::Proof take_root(KeyGroup const& factored, Element const& value, Integer const& e, Digest const& context) {
    auto proved = or_throw(factored.signature.prove({{"signed", value}, {"e", e}}, context, zkp::SelfCheck::off));
    // A root that a hardware fault spoiled could give away the factors.
    if (!(proved.values.element("A").pow(e) == value)) {
        throw std::runtime_error("the bank computed a wrong signature");
    }
    return std::move(proved.proof);
}

Result<> check_ranges(Integer const& e, Integer const& v_share, Integer const& s_share) {
    auto const fits = [](Integer const& value, std::size_t bits) { return value.sign() >= 0 && value.bits() <= bits; };
    if (!fits(s_share, share_bits) || !fits(v_share - lowest_v_share(), v_bits - 2)) {
        return fail("a share of the bank's has the wrong length");
    }
    if (e < lowest_e() || e > highest_e() || !zkp::is_prime(e)) {
        return fail("e is not a prime in its range");
    }
    return {};
}

Result<Element> check_root(KeyGroup const& key, Element const& value, Integer const& e, zkp::Proof const& proof,
                           Digest const& context) {
    QUID_TRY(carried, key.signature.verify({{"signed", value}}, proof, context));
    auto const& root = carried.element("A");
    if (!(root.pow(e) == value)) {
        return fail("the signature's equation does not hold");
    }
    return root;
}

} // namespace quid::ecash::cl
