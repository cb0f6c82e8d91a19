#include "quid/certificates/circuit/body.hpp"

#include "quid/certificates/circuit/dates.hpp"
#include "quid/certificates/circuit/names.hpp"

namespace quid::cert {
namespace {

constexpr std::size_t longest_key_id = 32;

Wire take_serial(Circuit& circuit, DerReader& reader) {
    circuit.or_else(fmt::format("its serial number is negative, or longer than {} bytes", longest_serial));
    auto const field = reader.take({Tag::integer, longest_serial, longest_serial});
    auto const is_past = flags_from(circuit, field.length, longest_serial);
    circuit.require_equal(is_past[0], 0);
    require_at_most(circuit, field.head[0], 0x7F);
    // A zero comes first only before a byte that would look negative.
    auto const needs_zero = is_at_most(circuit, 0x80, field.head[1], 7);
    require_nonzero(circuit, field.head[0] + needs_zero + is_past[1]);
    Wire serial;
    for (std::size_t place = 0; place < longest_serial; ++place) {
        serial = select(circuit, is_past[place], serial, serial * 0x100 + field.head[place]);
    }
    return serial;
}

Wire are_same(Circuit& circuit, Field const& a, Field const& b, std::size_t longest) {
    std::array const bytes{a.padded(circuit, longest), b.padded(circuit, longest)};
    auto is_same = is_equal(circuit, a.length, b.length);
    for (std::size_t first = 0; first < longest; first += bytes_per_element) {
        auto const is_part_same = is_equal(circuit, from_bytes(part_of(bytes[0], first, bytes_per_element)),
                                           from_bytes(part_of(bytes[1], first, bytes_per_element)));
        is_same = circuit.product(is_same, is_part_same);
    }
    return is_same;
}

Wire is_issuers_name(Circuit& circuit, Field const& name, BodyRules const& rules) {
    auto const* const known = std::get_if<Issuer>(&rules.issuer);
    return known != nullptr
               ? name.is_one_of(circuit, {known->name})
               : are_same(circuit, name, std::get<HiddenIssuer>(rules.issuer).name, rules.form.limits.subject_bytes);
}

void take_validity(Circuit& circuit, DerReader& reader, BodyRules const& rules) {
    constexpr std::size_t longest = 34;
    circuit.or_else("its dates are malformed");
    DerReader dates(circuit, reader.take({Tag::sequence, longest, longest}));
    auto const start = take_date(circuit, dates);
    auto const end = take_date(circuit, dates);
    dates.finish();
    circuit.or_else("it is not valid yet");
    require_at_most(circuit, start, rules.now, bits_of_a_date);
    circuit.or_else("it was issued after the policy's last day");
    require_at_most(circuit, start, rules.issued_by, bits_of_a_date);
    circuit.or_else("it has expired");
    require_at_most(circuit, rules.now + 1, end, bits_of_a_date);
}

Wires take_key(Circuit& circuit, DerReader& reader, KeyKind kind) {
    auto const [before, after] = key_wrapping(kind);
    circuit.or_else(kind.is_rsa() ? fmt::format("its key is not {} with the exponent 65537", kind.name())
                                  : "its key is no uncompressed point on the named curve P-256");
    auto const size = before.size() + kind.public_bytes() + after.size();
    DerReader parts(
        circuit, {.length = size, .longest = size, .source = std::make_shared<Wires const>(reader.take_bytes(size))});
    parts.expect(before);
    auto bits = bits_of_bytes(circuit, parts.take_bytes(kind.public_bytes()));
    parts.expect(after);
    if (kind.is_rsa()) {
        circuit.require_product(bits.front(), bits.back(), 1);
    }
    return bits;
}

void require_issuers_key_id(Circuit& circuit, Field const& value, BodyRules const& rules) {
    circuit.or_else("it names another key of its authority");
    if (auto const* const known = std::get_if<Issuer>(&rules.issuer)) {
        return circuit.require_equal_if(value.present, value.is_one_of(circuit, known->key_ids), 1);
    }
    constexpr Tag key_identifier{0x80};
    auto const list = only_field(circuit, value, {Tag::sequence, longest_key_id + 2, longest_key_id + 2});
    auto const id = only_field(circuit, list, {key_identifier, longest_key_id, longest_key_id});
    auto const is_same = are_same(circuit, id, std::get<HiddenIssuer>(rules.issuer).key_id, longest_key_id);
    circuit.require_equal_if(value.present, is_same, 1);
}

} // namespace

std::size_t longest_body(Template const& form, KeyKind key_kind) {
    return form.limits.bytes + key_kind.public_bytes();
}

Body read_body(Circuit& circuit, Wires const& bytes, BodyRules const& rules) {
    auto const& limits = rules.form.limits;
    Body body;
    circuit.or_else("it is malformed");
    Field const all{.longest = bytes.size(), .source = std::make_shared<Wires const>(bytes)};
    auto const contents = DerReader(circuit, all).take({Tag::sequence});
    body.length = contents.start + contents.length;
    require_at_most(circuit, body.length, longest_body(rules.form, rules.key_kind));
    DerReader reader(circuit, contents);

    circuit.or_else("it is neither of version 1 nor of version 3");
    auto const version = reader.take_if_there({Tag::first_choice, 3, 3});
    circuit.require_equal_if(version.present, version.is_one_of(circuit, {{2, 1, 2}}), 1);
    body.serial = take_serial(circuit, reader);
    circuit.or_else("it is not signed with SHA-256, by ECDSA or by RSA as in PKCS #1 version 1.5");
    reader.expect(signature_algorithm(std::visit([](auto const& issuer) { return issuer.key_kind; }, rules.issuer)));
    circuit.or_else("it comes from another authority");
    auto const* const known = std::get_if<Issuer>(&rules.issuer);
    auto const issuer = reader.take({Tag::sequence, known != nullptr ? known->name.size() : limits.subject_bytes});
    circuit.require_equal(is_issuers_name(circuit, issuer, rules), 1);
    take_validity(circuit, reader, rules);

    circuit.or_else(fmt::format("its subject is longer than {} bytes", limits.subject_bytes));
    auto const subject = reader.take({Tag::sequence, limits.subject_bytes}).narrowed(circuit, limits.subject_bytes);
    circuit.or_else("it has the name of its own authority");
    circuit.require_equal(is_issuers_name(circuit, subject, rules), 0);
    auto const attributes = read_subject(circuit, subject, limits.attributes);
    body.key = take_key(circuit, reader, rules.key_kind);

    circuit.or_else("it has something else than extensions after its key");
    auto const listed = reader.take_if_more({Tag::extensions, SIZE_MAX, 4});
    circuit.require_equal_if(listed.present, version.present, 1);
    reader.finish();
    Extensions const extensions(circuit, listed, limits.extensions);
    extensions.require(circuit, rules.form, rules.role);
    require_issuers_key_id(circuit, extensions.find(circuit, "authorityKeyIdentifier"), rules);
    circuit.or_else("its key identifier is malformed");
    body.as_issuer = {rules.key_kind, subject,
                      only_field(circuit, extensions.find(circuit, "subjectKeyIdentifier"),
                                 {Tag::octets, longest_key_id, longest_key_id})};
    auto const others = read_alternative_names(circuit, extensions.find(circuit, "subjectAltName"), limits.names);
    if (rules.role == Role::intermediate) {
        return body;
    }

    for (auto const& rule : rules.form.names) {
        auto value = require_name(circuit, rule.place == NamePlace::subject ? attributes : others, rule);
        if (rule.is_shown) {
            body.shown.push_back(std::move(value));
        }
    }
    if (rules.form.pseudonym == PseudonymKind::attribute) {
        body.identifier = only_attribute(circuit, attributes, rules.form.identifier);
    }
    return body;
}

} // namespace quid::cert
