// Keys on the curve P-256 in a circuit, whose field is that of their coordinates.
#pragma once

#include "quid/certificates/circuit/gadgets.hpp"

namespace quid::cert {

class CurveKey {
public:
    /// From the 512 bits of the number that x and y make. It requires that they are a point, in its one encoding.
    CurveKey(Circuit& circuit, WireView bits);

    /// ECDSA. The signature is r and s, of 32 bytes each.
    void require_signature(Circuit& circuit, ByteView signature, WireView digest) const;
    /// Returns the bits of the private key, of which there is exactly one.
    [[nodiscard]] Wires require_secret(Circuit& circuit, ByteView secret) const;

private:
    Wire x_;
    Wire y_;
};

} // namespace quid::cert
