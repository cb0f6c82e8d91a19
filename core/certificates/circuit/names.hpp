// The names in a hidden certificate, and a template's conditions on them.
#pragma once

#include "quid/certificates/circuit/der.hpp"
#include "quid/certificates/template.hpp"

namespace quid::cert {

/// Values of the subject, or alternative names.
struct Names {
    std::vector<Field> values;
    /// For each, its attribute's `identifier_number` or its tag. Zero if it is absent.
    Wires kinds;
};

/// Only relative names with one attribute pass.
[[nodiscard]] Names read_subject(Circuit& circuit, Field const& subject, std::size_t most);
/// From the value of the extension subjectAltName.
[[nodiscard]] Names read_alternative_names(Circuit& circuit, Field const& extension, std::size_t most);

/// Requires a value that meets the rule, and returns it. Where several do, the prover may choose.
[[nodiscard]] Field require_name(Circuit& circuit, Names const& names, NameRule const& rule);
/// Requires that the subject has the attribute exactly once.
[[nodiscard]] Field only_attribute(Circuit& circuit, Names const& subject, ObjectId const& attribute);

} // namespace quid::cert
