#include "quid/certificates/circuit/rsa.hpp"

#include <bit>

namespace quid::cert {
namespace {

/// With these, three coefficients of a product and their carries stay below 2^250, so no sum wraps around the field.
constexpr std::size_t limb_bits = 60;
constexpr std::size_t limbs_per_carry = 3;

Wire polynomial_at(WireView coefficients, std::size_t point) {
    Element const x = static_cast<std::int64_t>(point);
    Element power = 1;
    Wire sum;
    for (auto const& coefficient : coefficients) {
        sum.add(coefficient, power);
        power = power * x;
    }
    return sum;
}

Wires limbs_of(Circuit& circuit, WireView bits) {
    Wires limbs;
    for (std::size_t first = 0; first < bits.size(); first += limb_bits) {
        limbs.push_back(circuit.named(from_bits(part_of(bits, first, limb_bits))));
    }
    return limbs;
}

/// Requires that these signed coefficients, each a sum of so many products of limbs, make the number zero.
void require_zero_number(Circuit& circuit, WireView coefficients, std::size_t products) {
    constexpr auto step = limb_bits * limbs_per_carry;
    static auto const inverse_step = Element::power_of_two(step).inverse();
    auto const carry_bits = limb_bits + std::bit_width(products + 1);
    Wire carry;
    for (std::size_t first = 0; first < coefficients.size(); first += limbs_per_carry) {
        auto sum = carry;
        for (std::size_t place = 0; auto const& coefficient : part_of(coefficients, first, limbs_per_carry)) {
            sum.add(coefficient, Element::power_of_two(limb_bits * place++));
        }
        carry = {};
        if (first + limbs_per_carry < coefficients.size()) {
            carry = circuit.wide("carry of a product", sum.value() * inverse_step);
            std::ignore = to_bits(circuit, carry + Element::power_of_two(carry_bits), carry_bits + 1);
        }
        circuit.require_equal(sum, carry * Element::power_of_two(step));
    }
}

/// 00 01 FF .. FF 00, the name of SHA-256, and the digest.
Wires signed_block(WireView digest, std::size_t bits) {
    static auto const name_of_hash = or_throw(from_hex("003031300d060960864801650304020105000420"));
    Bytes prefix((bits - digest.size()) / 8 - name_of_hash.size(), 0xFF);
    prefix[0] = 0;
    prefix[1] = 1;
    prefix.insert(prefix.end(), name_of_hash.begin(), name_of_hash.end());
    auto block = constant_bits(zkp::Integer::from_bytes(prefix), bits - digest.size());
    block.insert(block.begin(), digest.begin(), digest.end());
    return block;
}

} // namespace

RsaModulus::RsaModulus(Circuit& circuit, Wires bits) : bits_(std::move(bits)), modulus_(number_of(circuit, bits_)) {
    // A verifier has no value for a hidden modulus, and a cheat may give any.
    modulus_.value = std::max(modulus_.value, zkp::Integer(2));
}

RsaModulus::Number RsaModulus::number_of(Circuit& circuit, WireView bits) {
    Number number{limbs_of(circuit, bits), {}, integer_of(bits)};
    for (std::size_t point = 0; point < 2 * number.limbs.size() - 1; ++point) {
        number.at.push_back(circuit.named(polynomial_at(number.limbs, point)));
    }
    return number;
}

// a * b - quotient * modulus is a polynomial, whose coefficients the prover gives and the points confirm.
void RsaModulus::require_product(Circuit& circuit, Number const& a, Number const& b, WireView remainder) const {
    auto const quotient =
        limbs_of(circuit, chosen_bits(circuit, "bit of a quotient", a.value * b.value / modulus_.value, bits_.size()));
    std::vector<Element, WipingAllocator<Element>> values(a.at.size());
    for (std::size_t i = 0; i < quotient.size(); ++i) {
        for (std::size_t j = 0; j < quotient.size(); ++j) {
            values[i + j] = values[i + j] + a.limbs[i].value() * b.limbs[j].value() -
                            quotient[i].value() * modulus_.limbs[j].value();
        }
    }
    Wires coefficients;
    for (auto const& value : values) {
        coefficients.push_back(circuit.wide("coefficient of a product", value));
    }
    for (std::size_t point = 0; point < a.at.size(); ++point) {
        auto const multiple = circuit.product(polynomial_at(quotient, point), modulus_.at[point]);
        circuit.require_product(a.at[point], b.at[point], multiple + polynomial_at(coefficients, point));
    }
    for (std::size_t place = 0; place < remainder.size(); ++place) {
        coefficients[place] -= remainder[place];
    }
    require_zero_number(circuit, coefficients, quotient.size());
}

Wires RsaModulus::require_signature(Circuit& circuit, ByteView signature, WireView digest) const {
    constexpr int squarings = 16;
    auto bits = chosen_bits(circuit, "bit of a signature", zkp::Integer::from_bytes(signature), bits_.size());
    auto const base = number_of(circuit, bits);
    auto power = base;
    for (int done = 0; done < squarings; ++done) {
        auto const value = (power.value * power.value).mod(modulus_.value);
        auto square = number_of(circuit, chosen_bits(circuit, "bit of a remainder", value, bits_.size()));
        require_product(circuit, power, power, square.limbs);
        power = std::move(square);
    }
    require_product(circuit, power, base, limbs_of(circuit, signed_block(digest, bits_.size())));
    return bits;
}

void RsaModulus::require_reduced_unit(Circuit& circuit, WireView signature) const {
    require_less(circuit, signature, bits_);
    auto const number = number_of(circuit, signature);
    auto const value = number.value.inverse_mod(modulus_.value).value_or(0);
    auto const inverse = number_of(circuit, chosen_bits(circuit, "bit of an inverse", value, bits_.size()));
    require_product(circuit, number, inverse, Wires{1});
}

} // namespace quid::cert
