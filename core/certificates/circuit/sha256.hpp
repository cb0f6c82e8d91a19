// SHA-256 in a circuit. A digest is the 256 bits of its big-endian number.
#pragma once

#include "quid/certificates/circuit/gadgets.hpp"

namespace quid::cert {

/// Of the big-endian numbers with these bits, one after the other.
[[nodiscard]] Wires digest_of_numbers(Circuit& circuit, std::initializer_list<WireView> numbers);

/// A message whose length is hidden too. The prover gives it with its padding, and with zeros up to a fixed size.
class HiddenMessage {
public:
    [[nodiscard]] static std::size_t padded_size(std::size_t longest) { return (longest + 9 + 63) / 64 * 64; }
    /// The message must fit.
    [[nodiscard]] static Bytes pad(ByteView message, std::size_t longest);

    HiddenMessage(Circuit& circuit, ByteView padded, std::size_t longest);

    [[nodiscard]] Wires const& bytes() const { return bytes_; }
    /// Requires that all after so many bytes is their padding.
    [[nodiscard]] Wires digest(Circuit& circuit, Wire const& length) const;

private:
    /// Each byte's highest comes first.
    Wires stream_;
    Wires bytes_;
};

} // namespace quid::cert
