// The extensions of a hidden certificate. Those that OpenSSL decodes when it checks a chain are held to their grammar.
#pragma once

#include "quid/certificates/circuit/der.hpp"
#include "quid/certificates/template.hpp"

namespace quid::cert {

enum class Role : std::uint8_t { holder, intermediate };

class Extensions {
public:
    /// Takes the field [3] of a certificate, which may be absent. No extension may come twice.
    Extensions(Circuit& circuit, Field const& field, std::size_t most);

    /// Its value, which is absent if the certificate lacks it.
    [[nodiscard]] Field find(Circuit& circuit, std::string_view name) const { return find(circuit, known_id(name)); }
    /// Checks all but the alternative names and the two key identifiers.
    void require(Circuit& circuit, Template const& form, Role role) const;

private:
    [[nodiscard]] Wires flags_of(Circuit& circuit, ObjectId const& id) const;
    [[nodiscard]] Field find(Circuit& circuit, ObjectId const& id) const;
    void require_understood(Circuit& circuit, std::vector<ExtensionRule> const& rules) const;

    Wires ids_;
    Wires is_critical_;
    std::vector<Field> values_;
};

} // namespace quid::cert
