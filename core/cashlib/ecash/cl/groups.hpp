// The groups of the real scheme, and the programs compiled for them.
#pragma once

#include "quid/cashlib/ecash/cl/formats.hpp"
#include "quid/cashlib/ecash/values.hpp"

namespace quid::ecash::cl {

/// P-256, and the programs that need no bank key.
struct Curve {
    Curve();

    zkp::Group group;
    Element g, h, h1, h2, f;
    zkp::Program account, escrow, release, stub;

    [[nodiscard]] zkp::Program unrevoked(std::size_t accounts) const;
    [[nodiscard]] Integer const& order() const { return *group.order(); }
    /// A uniform exponent that follows from a secret.
    [[nodiscard]] Integer exponent(ByteView secret, std::string_view label) const;
    /// `sk`.
    [[nodiscard]] Integer exponent(AccountSecret const& secret) const { return exponent(secret, "quid sk"); }
    [[nodiscard]] Integer exponent(Payee const& payee) const;
    [[nodiscard]] Element secret_power_of_g(Integer const& exponent) const;
};

[[nodiscard]] Curve const& curve();

/// A bank key's group, and the programs that use it.
struct KeyGroup {
    explicit KeyGroup(zkp::Group const& rsa);

    zkp::Group group;
    zkp::Program key, request, signature, coin, give_back, pass_request, pass;

    /// What the bank takes the e-th root of: Z / (U * (R2 * R3)^s_share * R4^W * R5^d * H^v_share).
    [[nodiscard]] Element value_to_sign(Element const& u, PurseShape const& shape, AnswerData const& shares) const;
    /// The same for a pass: Z / (U * R5^day * H^v_share).
    [[nodiscard]] Element value_to_sign(Element const& u, Day day, Integer const& v_share) const;
};

/// These are made once for each key. They refuse a modulus of the wrong size.
[[nodiscard]] Result<std::shared_ptr<KeyGroup const>> key_group(BankKey const& key);
[[nodiscard]] Result<std::shared_ptr<KeyGroup const>> key_group(BankKey const& key, BankSecret const& secret);

/// A1 and A2, with their tables.
[[nodiscard]] Result<zkp::Values> escrow_elements(EscrowKey const& key);

template <class Fixed = Point>
[[nodiscard]] Fixed to_point(Element const& element) {
    Fixed point;
    std::ranges::copy(element.bytes(), point.bytes.begin());
    return point;
}

[[nodiscard]] Scalar to_scalar(Integer const& exponent);

/// Says what was wrong in words for users, and keeps the verifier's reason.
template <class T>
[[nodiscard]] Result<T> about(std::string_view what, Result<T> result) {
    if (!result) {
        return fail_as(result.error().kind, "{} is invalid: {}", what, result.error().message);
    }
    return result;
}

} // namespace quid::ecash::cl
