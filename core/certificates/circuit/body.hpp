// The signed part of a hidden certificate, which X.509 calls TBSCertificate.
#pragma once

#include "quid/certificates/circuit/extensions.hpp"
#include "quid/certificates/issuer.hpp"

#include <variant>

namespace quid::cert {

/// What a hidden intermediate's certificate says of it.
struct HiddenIssuer {
    KeyKind key_kind;
    Field name;
    Field key_id;
};

struct BodyRules {
    Template const& form;
    Role role = Role::holder;
    std::variant<Issuer, HiddenIssuer> issuer;
    KeyKind key_kind;
    /// As `date_number` gives them: the latest start that is allowed, and the time at which it must be valid.
    Wire issued_by;
    Wire now;
};

struct Body {
    /// With its header.
    Wire length;
    Wire serial;
    /// The bits of the modulus, or of x and y.
    Wires key;
    HiddenIssuer as_issuer;
    /// In the order of the template's rules.
    std::vector<Field> shown;
    std::optional<Field> identifier;
};

/// The most bytes that the template allows beside such a key.
[[nodiscard]] std::size_t longest_body(Template const& form, KeyKind key_kind);

/// Requires that the bytes begin with a body that keeps the rules. Each must be known to be below 256.
[[nodiscard]] Body read_body(Circuit& circuit, Wires const& bytes, BodyRules const& rules);

} // namespace quid::cert
