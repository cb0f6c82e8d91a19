// RSA signatures of PKCS #1 version 1.5 in a circuit, with SHA-256 and the exponent 65537.
#pragma once

#include "quid/certificates/circuit/gadgets.hpp"

namespace quid::cert {

/// A modulus, hidden or constant, whose highest bit is set.
class RsaModulus {
public:
    RsaModulus(Circuit& circuit, Wires bits);

    /// Returns the signature's bits. Whatever is congruent to a signature passes for one.
    Wires require_signature(Circuit& circuit, ByteView signature, WireView digest) const;
    /// That leaves an honest key only one signature for each message.
    void require_reduced_unit(Circuit& circuit, WireView signature) const;

private:
    /// Its limbs are the coefficients of a polynomial.
    struct Number {
        Wires limbs;
        /// The polynomial's values at 0, 1, 2 and so on, as many as fix a product of two.
        Wires at;
        zkp::Integer value;
    };

    [[nodiscard]] static Number number_of(Circuit& circuit, WireView bits);
    void require_product(Circuit& circuit, Number const& a, Number const& b, WireView remainder) const;

    Wires bits_;
    Number modulus_;
};

} // namespace quid::cert
