#include "quid/certificates/circuit/p256.hpp"

namespace quid::cert {
namespace {

constexpr std::size_t scalar_bits = 256;

zkp::Integer curve_constant(std::string_view hex) {
    return or_throw(zkp::Integer::parse(hex));
}

/// y^2 = x^3 - 3x + b
struct CurveConstants {
    Element b{curve_constant("0x5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b")};
    Element base_x{curve_constant("0x6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296")};
    Element base_y{curve_constant("0x4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5")};
    zkp::Integer order = curve_constant("0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551");
};

CurveConstants const& curve() {
    static CurveConstants const constants;
    return constants;
}

/// Projective. By default it is the point at infinity.
struct Point {
    Wire x;
    Wire y = 1;
    Wire z;
};

/// The complete law of Bosma and Lenstra. It holds for equal and opposite points and for infinity, so a prover finds no
/// case in which the sum is undefined.
Point add_points(Circuit& circuit, Point const& p, Point const& q) {
    auto const xx = circuit.product(p.x, q.x);
    auto const yy = circuit.product(p.y, q.y);
    auto const zz = circuit.product(p.z, q.z);
    auto const xy = circuit.product(p.x + p.y, q.x + q.y) - xx - yy;
    auto const xz = circuit.product(p.x + p.z, q.x + q.z) - xx - zz;
    auto const yz = circuit.product(p.y + p.z, q.y + q.z) - yy - zz;
    auto const shift = (zz * curve().b - xz) * 3;
    auto const mixed = (xz * curve().b - xx - zz * 3) * 3;
    auto const slope = (xx - zz) * 3;
    std::array const parts{circuit.product(xy, yy - shift),         circuit.product(yz, mixed),
                           circuit.product(yy + shift, yy - shift), circuit.product(slope, mixed),
                           circuit.product(yz, yy + shift),         circuit.product(xy, slope)};
    return {circuit.named(parts[0] - parts[1]), circuit.named(parts[2] + parts[3]), circuit.named(parts[4] + parts[5])};
}

struct Multiple {
    WireView scalar;
    Wire x;
    Wire y;
};

Point sum_of_multiples(Circuit& circuit, std::initializer_list<Multiple> multiples) {
    Point sum;
    for (auto place = scalar_bits; place-- > 0;) {
        sum = add_points(circuit, sum, sum);
        for (auto const& [scalar, x, y] : multiples) {
            auto const& bit = scalar[place];
            Point const term{circuit.product(bit, x), select(circuit, bit, y, 1), bit};
            sum = add_points(circuit, sum, term);
        }
    }
    return sum;
}

Wire square_of_y(Circuit& circuit, Wire const& x) {
    return circuit.product(circuit.product(x, x) - 3, x) + curve().b;
}

Wires chosen_scalar(Circuit& circuit, ByteView bytes) {
    auto bits = chosen_bits(circuit, "bit of a scalar", zkp::Integer::from_bytes(bytes), scalar_bits);
    require_less(circuit, bits, constant_bits(curve().order, scalar_bits));
    require_nonzero(circuit, from_bits(bits));
    return bits;
}

} // namespace

CurveKey::CurveKey(Circuit& circuit, WireView bits) {
    for (auto const& [coordinate, first] : {std::pair(&x_, scalar_bits), std::pair(&y_, std::size_t{0})}) {
        require_less(circuit, bits.subspan(first, scalar_bits), constant_bits(Element::modulus(), scalar_bits));
        *coordinate = circuit.named(from_bits(bits.subspan(first, scalar_bits)));
    }
    circuit.require_product(y_, y_, square_of_y(circuit, x_));
}

// With R a point whose x is r, ECDSA's equation is s * R = ±(digest * G + r * key). That needs no arithmetic modulo the
// order.
void CurveKey::require_signature(Circuit& circuit, ByteView signature, WireView digest) const {
    auto const r = chosen_scalar(circuit, signature.first(signature.size() / 2));
    auto const s = chosen_scalar(circuit, signature.subspan(signature.size() / 2));
    auto const x = circuit.named(from_bits(r));
    auto const square = square_of_y(circuit, x);
    auto const root = square.value().integer().pow_mod((Element::modulus() + 1) / 4, Element::modulus());
    auto const y = circuit.wide("coordinate", Element(root));
    circuit.require_product(y, y, square);
    auto const left = sum_of_multiples(circuit, {{s, x, y}});
    auto const right = sum_of_multiples(circuit, {{digest, curve().base_x, curve().base_y}, {r, x_, y_}});
    require_nonzero(circuit, right.z);
    circuit.require_product(left.x, right.z, circuit.product(right.x, left.z));
}

Wires CurveKey::require_secret(Circuit& circuit, ByteView secret) const {
    auto bits = chosen_scalar(circuit, secret);
    auto const point = sum_of_multiples(circuit, {{bits, curve().base_x, curve().base_y}});
    circuit.require_product(x_, point.z, point.x);
    circuit.require_product(y_, point.z, point.y);
    return bits;
}

} // namespace quid::cert
