#include "quid/certificates/circuit/extensions.hpp"

namespace quid::cert {
namespace {

constexpr std::array may_be_critical{
    "basicConstraints",      "keyUsage",  "extendedKeyUsage", "subjectAltName", "certificatePolicies",
    "crlDistributionPoints", "nsCertType"};
/// Each would narrow a certificate or its chain in a way that the circuit does not follow.
constexpr std::array never_allowed{"nameConstraints", "policyConstraints", "policyMappings",       "inhibitAnyPolicy",
                                   "proxyCertInfo",   "sbgp-ipAddrBlock",  "sbgp-autonomousSysNum"};

/// The bits of a BIT STRING of one byte. All are clear if it is absent.
Wires flags_in(Circuit& circuit, Field const& value) {
    DerReader reader(circuit, value);
    auto const bytes = reader.take_bytes(4);
    reader.finish();
    circuit.require_equal_if(value.present, from_bytes(part_of(bytes, 0, 2)), 0x0302);
    auto const is_used = flags_from(circuit, circuit.product(value.present, bytes[2]), 7);
    auto flags = to_bits(circuit, circuit.product(value.present, bytes[3]), 8);
    for (std::size_t place = 0; place < is_used.size(); ++place) {
        circuit.require_equal_if(flags[place], is_used[place], 1);
    }
    return flags;
}

void require_usage(Circuit& circuit, Field const& value, KeyUsage needed, KeyUsage forbidden) {
    circuit.or_else("its key usage is malformed");
    auto const flags = flags_in(circuit, value);
    for (std::size_t place = 0; place < flags.size(); ++place) {
        auto const usage = static_cast<KeyUsage>(1U << place);
        if (includes(needed, usage)) {
            circuit.or_else(fmt::format("its key usage lacks {}", names_of(usage).at(0)));
            circuit.require_equal(flags[place], value.present);
        } else if (includes(forbidden, usage)) {
            circuit.or_else(fmt::format("its key usage includes {}, which the policy refuses", names_of(usage).at(0)));
            circuit.require_equal(flags[place], 0);
        }
    }
}

void require_constraints(Circuit& circuit, Field const& value, Role role) {
    if (role == Role::holder) {
        circuit.or_else("it is an authority's certificate, and no holder's");
        circuit.require_equal_if(value.present, value.is_one_of(circuit, {{0x30, 0}, {0x30, 3, 1, 1, 0}}), 1);
        return;
    }
    circuit.or_else("its basic constraints do not let it issue certificates");
    circuit.require_equal(value.present, 1);
    DerReader reader(circuit, only_field(circuit, value, {Tag::sequence, 6, 6}));
    reader.expect(Bytes{1, 1, 0xFF});
    auto const path_length = reader.take_if_more({Tag::integer, 1, 1});
    reader.finish();
    circuit.require_equal(path_length.length, path_length.present);
    require_at_most(circuit, circuit.product(path_length.present, path_length.head[0]), 0x7F);
}

void require_purposes(Circuit& circuit, Field const& value, std::vector<ObjectId> const& needed, Role role) {
    constexpr std::size_t most_purposes = 6;
    constexpr std::size_t longest = 2 + most_purposes * 14;
    circuit.or_else(fmt::format("its extended key usage is malformed, or has more than {} purposes", most_purposes));
    auto const list = only_field(circuit, value.narrowed(circuit, longest), {Tag::sequence});
    Wires ids;
    for (auto const& field : DerReader(circuit, list).take_rest(identifier_shape, most_purposes)) {
        ids.push_back(identifier_number(circuit, field));
    }
    require_nonzero(circuit, ids[0] + 1 - value.present);
    for (auto const& purpose : needed) {
        circuit.or_else(fmt::format("its extended key usage lacks {}", name_of(purpose)));
        // An intermediate that lists no purposes allows all.
        auto is_missing = role == Role::holder ? Wire(1) : value.present;
        for (auto const& id : ids) {
            is_missing = circuit.product(is_missing, id - identifier_number(purpose));
        }
        circuit.require_equal(is_missing, 0);
    }
}

void require_distribution_points(Circuit& circuit, Field const& value) {
    constexpr std::size_t longest = 400;
    circuit.or_else("its CRL distribution points are not a few URIs: the template can give their value instead");
    auto const list = only_field(circuit, value.narrowed(circuit, longest), {Tag::sequence});
    for (auto const& point : DerReader(circuit, list).take_rest({Tag::sequence, SIZE_MAX, 12}, 3)) {
        auto const name = only_field(circuit, point, {Tag::first_choice, SIZE_MAX, 8});
        auto const uris = only_field(circuit, name, {Tag::first_choice, SIZE_MAX, 4});
        std::ignore = DerReader(circuit, uris).take_rest({Tag::uri}, 2);
    }
}

} // namespace

Extensions::Extensions(Circuit& circuit, Field const& field, std::size_t most) {
    constexpr std::size_t before_value = 2 + longest_identifier + 3 + 4;
    circuit.or_else(fmt::format("it has more than {} extensions", most));
    auto const list = only_field(circuit, field, {Tag::sequence});
    for (auto const& extension : DerReader(circuit, list).take_rest({Tag::sequence, SIZE_MAX, before_value}, most)) {
        circuit.or_else("one of its extensions is malformed");
        DerReader reader(circuit, extension);
        auto const id = identifier_number(circuit, reader.take(identifier_shape));
        auto const flag = reader.take_if_there({Tag::boolean, 1, 1});
        circuit.require_equal(flag.length, flag.present);
        is_critical_.push_back(1 - is_equal(circuit, circuit.product(flag.present, flag.head[0]), 0));
        values_.push_back(reader.take({Tag::octets}));
        reader.finish();
        circuit.or_else("it has an extension twice");
        for (auto const& earlier : ids_) {
            require_nonzero(circuit, id - earlier + 1 - extension.present);
        }
        ids_.push_back(id);
    }
}

Wires Extensions::flags_of(Circuit& circuit, ObjectId const& id) const {
    Wires flags;
    for (auto const& found : ids_) {
        flags.push_back(is_equal(circuit, found, identifier_number(id)));
    }
    return flags;
}

Field Extensions::find(Circuit& circuit, ObjectId const& id) const {
    return select_field(circuit, values_, flags_of(circuit, id));
}

void Extensions::require_understood(Circuit& circuit, std::vector<ExtensionRule> const& rules) const {
    for (auto const* const name : never_allowed) {
        circuit.or_else(fmt::format("it has the extension {}, which proofs do not check", name));
        for (auto const& id : ids_) {
            require_nonzero(circuit, id - identifier_number(known_id(name)));
        }
    }
    std::vector<ObjectId> understood;
    std::ranges::transform(may_be_critical, std::back_inserter(understood), known_id);
    for (auto const& rule : rules) {
        if (rule.value) {
            understood.push_back(rule.id);
        }
    }
    circuit.or_else("it has a critical extension that the policy does not know");
    for (std::size_t place = 0; place < ids_.size(); ++place) {
        auto is_unknown = is_critical_[place];
        for (auto const& id : understood) {
            is_unknown = circuit.product(is_unknown, ids_[place] - identifier_number(id));
        }
        circuit.require_equal(is_unknown, 0);
    }
}

void Extensions::require(Circuit& circuit, Template const& form, Role role) const {
    bool const is_holder = role == Role::holder;
    auto const rules = is_holder ? form.extensions : decltype(form.extensions)();
    require_understood(circuit, rules);
    require_constraints(circuit, find(circuit, "basicConstraints"), role);
    require_usage(circuit, find(circuit, "keyUsage"), is_holder ? form.needed_usage : KeyUsage::certificate_signing,
                  is_holder ? form.forbidden_usage | KeyUsage::certificate_signing : KeyUsage::none);
    require_purposes(circuit, find(circuit, "extendedKeyUsage"), form.purposes, role);
    circuit.or_else("its Netscape certificate type is malformed");
    std::ignore = flags_in(circuit, find(circuit, "nsCertType"));

    auto const points = known_id("crlDistributionPoints");
    bool are_points_fixed = false;
    for (auto const& rule : rules) {
        circuit.or_else(fmt::format("it lacks the extension {}", name_of(rule.id)));
        auto const value = find(circuit, rule.id);
        circuit.require_equal(value.present, 1);
        if (rule.value) {
            circuit.or_else(fmt::format("its extension {} has another value than the policy's", name_of(rule.id)));
            circuit.require_equal(value.is_one_of(circuit, {*rule.value}), 1);
            are_points_fixed = are_points_fixed || rule.id.bytes == points.bytes;
        }
    }
    if (!are_points_fixed) {
        require_distribution_points(circuit, find(circuit, points));
    }
}

} // namespace quid::cert
