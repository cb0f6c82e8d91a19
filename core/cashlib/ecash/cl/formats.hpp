// What the opaque values hold in the real scheme.
#pragma once

#include "quid/cashlib/ecash/values.hpp"
#include "quid/zkp/program.hpp"

namespace quid::ecash::cl {

using zkp::Element;
using zkp::Integer;

constexpr std::size_t modulus_bits = 3072;
/// Of each share of a signed secret.
constexpr std::size_t share_bits = 256;
/// 128 bits more than the modulus, so that a power of H hides what it multiplies.
constexpr std::size_t blinder_bits = 3200;
constexpr std::size_t v_bits = 3720;
/// `e` lies in [2^519, 2^519 + 2^119].
constexpr std::size_t e_floor_bit = 519;
constexpr std::size_t e_spread_bit = 119;

using Point = FixedBytes<struct PointTag, 33>;
using Scalar = FixedSecret<struct ScalarTag>;

struct KeyData {
    Integer modulus;
    /// Z, R1 to R5, H.
    std::array<Integer, 7> bases;

    static auto fields(auto& self) { return std::tie(self.modulus, self.bases); }
};

struct FactorData {
    Integer p;
    Integer q;

    static auto fields(auto& self) { return std::tie(self.p, self.q); }
};

struct AnswerData {
    Integer e;
    /// Added to t too. A second answer to one request then gives a known tag only to a coin with a known serial.
    Integer s_share;
    Integer v_share;
    /// Carries A.
    zkp::Proof proof;

    static auto fields(auto& self) { return std::tie(self.e, self.s_share, self.v_share, self.proof); }
};

struct PurseData {
    Integer a;
    Integer e;
    Integer v;
    Integer sk;
    Integer s;
    Integer t;

    static auto fields(auto& self) { return std::tie(self.a, self.e, self.v, self.sk, self.s, self.t); }
};

struct PassAnswerData {
    Integer e;
    Integer v_share;
    /// Carries A.
    zkp::Proof proof;

    static auto fields(auto& self) { return std::tie(self.e, self.v_share, self.proof); }
};

struct PassData {
    Integer a;
    Integer e;
    Integer v;
    Integer sk;

    static auto fields(auto& self) { return std::tie(self.a, self.e, self.v, self.sk); }
};

/// The proof carries these points too. Here they can be read without the bank's key, which the arbiter does not have.
struct CoinData {
    Point y;
    Point b;
    Point s;
    Point t;
    zkp::Proof proof;

    static auto fields(auto& self) { return std::tie(self.y, self.b, self.s, self.t, self.proof); }
};

/// As the first release made it.
struct EndorsementDataV1 {
    Scalar x1;
    Scalar x2;
    Scalar ry;

    static auto fields(auto& self) { return std::tie(self.x1, self.x2, self.ry); }
};

struct EndorsementData {
    static constexpr FormatVersion format_version = 2;
    using Previous = EndorsementDataV1;
    [[nodiscard]] static EndorsementData upgrade(EndorsementDataV1 const& old) { return {old.x1, old.x2, old.ry}; }

    Scalar x1;
    Scalar x2;
    Scalar ry;
    /// Without one, the bank keeps the whole coin.
    StubProof stub;

    static auto fields(auto& self) { return std::tie(self.x1, self.x2, self.ry, self.stub); }
};

struct OwnerData {
    Scalar sk;
    Scalar rb;

    static auto fields(auto& self) { return std::tie(self.sk, self.rb); }
};

struct EscrowKeyData {
    Point a1;
    Point a2;

    static auto fields(auto& self) { return std::tie(self.a1, self.a2); }
};

} // namespace quid::ecash::cl
