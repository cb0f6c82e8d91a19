// Small parts of circuits. A flag is a wire that is known to be 0 or 1, and a number's bits begin with the lowest.
#pragma once

#include "quid/certificates/circuit/circuit.hpp"

#include <span>

namespace quid::cert {

using WireView = std::span<Wire const>;

/// So many bytes fit into one element, whatever they are.
constexpr std::size_t bytes_per_element = 31;
/// Enough for the difference of any two places in a certificate.
constexpr std::size_t bits_of_a_place = 13;

/// At most `size` wires from `first` on.
[[nodiscard]] WireView part_of(WireView wires, std::size_t first, std::size_t size);

[[nodiscard]] Wire from_bits(WireView bits);
/// Big-endian.
[[nodiscard]] Wire from_bytes(WireView bytes);
[[nodiscard]] zkp::Integer integer_of(WireView bits);
[[nodiscard]] Wires constant_bits(zkp::Integer const& value, std::size_t count);

/// The low bits of a number that the prover chooses.
[[nodiscard]] Wires chosen_bits(Circuit& circuit, std::string_view what, zkp::Integer const& value, std::size_t count);
/// Requires that the value has no more bits. `count` is below 256.
[[nodiscard]] Wires to_bits(Circuit& circuit, Wire const& value, std::size_t count);
/// Of the big-endian number.
[[nodiscard]] Wires bits_of_bytes(Circuit& circuit, WireView bytes);

[[nodiscard]] Wire is_equal(Circuit& circuit, Wire const& a, Wire const& b);
void require_nonzero(Circuit& circuit, Wire const& value);
/// These two are for values that differ by less than 2^bits.
void require_at_most(Circuit& circuit, Wire const& a, Wire const& b, std::size_t bits = bits_of_a_place);
[[nodiscard]] Wire is_at_most(Circuit& circuit, Wire const& a, Wire const& b, std::size_t bits);
/// For two numbers with as many bits each.
void require_less(Circuit& circuit, WireView a, WireView b);

[[nodiscard]] Wire select(Circuit& circuit, Wire const& flag, Wire const& if_set, Wire const& otherwise);
/// So many flags, which are set from `place` on. It requires that `place` is at most `size`.
[[nodiscard]] Wires flags_from(Circuit& circuit, Wire const& place, std::size_t size);
/// So many wires from `offset` on, with zeros past the end. Any offset up to `latest` works.
[[nodiscard]] Wires shifted(Circuit& circuit, WireView source, Wire const& offset, std::size_t latest,
                            std::size_t count);

} // namespace quid::cert
