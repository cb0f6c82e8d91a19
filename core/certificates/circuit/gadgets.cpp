#include "quid/certificates/circuit/gadgets.hpp"

#include <bit>
#include <ranges>

namespace quid::cert {

WireView part_of(WireView wires, std::size_t first, std::size_t size) {
    auto const rest = wires.subspan(std::min(first, wires.size()));
    return rest.first(std::min(size, rest.size()));
}

Wire from_bits(WireView bits) {
    Wire sum;
    for (std::size_t place = 0; place < bits.size(); ++place) {
        sum.add(bits[place], Element::power_of_two(place));
    }
    return sum;
}

Wire from_bytes(WireView bytes) {
    Wire sum;
    for (std::size_t place = 0; place < bytes.size(); ++place) {
        sum.add(bytes[place], Element::power_of_two(8 * (bytes.size() - 1 - place)));
    }
    return sum;
}

zkp::Integer integer_of(WireView bits) {
    SecretBytes bytes((bits.size() + 7) / 8);
    for (std::size_t place = 0; place < bits.size(); ++place) {
        bytes[bytes.size() - 1 - place / 8] |= static_cast<std::uint8_t>((bits[place].value().low() & 1U) << place % 8);
    }
    return zkp::Integer::from_bytes(bytes);
}

Wires constant_bits(zkp::Integer const& value, std::size_t count) {
    Wires bits;
    for (std::size_t place = 0; place < count; ++place) {
        bits.emplace_back(value.bit(place));
    }
    return bits;
}

Wires chosen_bits(Circuit& circuit, std::string_view what, zkp::Integer const& value, std::size_t count) {
    Wires bits;
    bits.reserve(count);
    for (std::size_t place = 0; place < count; ++place) {
        bits.push_back(circuit.bit(what, value.bit(place)));
    }
    return bits;
}

Wires to_bits(Circuit& circuit, Wire const& value, std::size_t count) {
    auto const limbs = value.value().limbs();
    Wires bits;
    bits.reserve(count);
    for (std::size_t place = 0; place < count; ++place) {
        bool const is_set = (limbs.at(place / 64) >> place % 64 & 1U) != 0;
        bits.push_back(value.is_constant() ? Wire(is_set) : circuit.bit("bit of a value", is_set));
    }
    circuit.require_equal(from_bits(bits), value);
    return bits;
}

Wires bits_of_bytes(Circuit& circuit, WireView bytes) {
    Wires bits;
    for (auto const& byte : bytes | std::views::reverse) {
        std::ranges::move(to_bits(circuit, byte, 8), std::back_inserter(bits));
    }
    return bits;
}

Wire is_equal(Circuit& circuit, Wire const& a, Wire const& b) {
    auto const difference = a - b;
    auto flag = circuit.unchecked_bit("equality", a.value() == b.value());
    auto const inverse = circuit.wide("inverse", difference.value().inverse());
    circuit.require_product(difference, inverse, 1 - flag);
    circuit.require_product(difference, flag, {});
    // Not needed for the flag, but it leaves the prover no value that is free.
    circuit.require_product(inverse, flag, {});
    return flag;
}

void require_nonzero(Circuit& circuit, Wire const& value) {
    circuit.require_product(value, circuit.wide("inverse", value.value().inverse()), 1);
}

void require_at_most(Circuit& circuit, Wire const& a, Wire const& b, std::size_t bits) {
    std::ignore = to_bits(circuit, b - a, bits);
}

Wire is_at_most(Circuit& circuit, Wire const& a, Wire const& b, std::size_t bits) {
    return to_bits(circuit, b - a + Element::power_of_two(bits), bits + 1).back();
}

void require_less(Circuit& circuit, WireView a, WireView b) {
    constexpr std::size_t width = 240;
    auto const gap = chosen_bits(circuit, "gap", integer_of(b) - integer_of(a) - 1, a.size());
    Wire carry = 1;
    for (std::size_t first = 0; first < a.size(); first += width) {
        auto const excess = from_bits(part_of(a, first, width)) + from_bits(part_of(gap, first, width)) + carry -
                            from_bits(part_of(b, first, width));
        carry = first + width < a.size() ? circuit.bit("carry", excess.value() != Element()) : Wire();
        circuit.require_equal(excess, carry * Element::power_of_two(width));
    }
}

Wire select(Circuit& circuit, Wire const& flag, Wire const& if_set, Wire const& otherwise) {
    auto const difference = if_set - otherwise;
    if (flag.is_constant() || difference.is_constant()) {
        return otherwise + circuit.product(flag, difference);
    }
    auto result = circuit.wide("selection", otherwise.value() + flag.value() * difference.value());
    circuit.require_product(flag, difference, result - otherwise);
    return result;
}

Wires flags_from(Circuit& circuit, Wire const& place, std::size_t size) {
    auto const first_set = place.value().low();
    Wires flags;
    flags.reserve(size);
    Wire previous;
    Wire set;
    for (std::size_t index = 0; index < size; ++index) {
        auto const& flag = flags.emplace_back(circuit.unchecked_bit("flag of a place", index >= first_set));
        // It is set, or the same as the one before.
        circuit.require_product(flag - previous, flag - 1, {});
        previous = flag;
        set += flag;
    }
    circuit.require_equal(set + place, size);
    return flags;
}

Wires shifted(Circuit& circuit, WireView source, Wire const& offset, std::size_t latest, std::size_t count) {
    auto const steps = to_bits(circuit, offset, std::bit_width(latest));
    // The longest step comes first, since each leaves fewer wires that can still reach the result.
    auto const start = part_of(source, 0, count + (std::size_t{1} << steps.size()) - 1);
    Wires wires(start.begin(), start.end());
    for (auto place = steps.size(); place-- > 0;) {
        auto const step = std::size_t{1} << place;
        auto const kept = std::min(wires.size(), count + step - 1);
        for (std::size_t index = 0; index < kept; ++index) {
            auto const& later = index + step < wires.size() ? wires[index + step] : Wire();
            wires[index] = steps[place].is_constant() ? (steps[place].value() == Element() ? wires[index] : later)
                                                      : select(circuit, steps[place], later, wires[index]);
        }
        wires.resize(kept);
    }
    wires.resize(count);
    return wires;
}

} // namespace quid::cert
