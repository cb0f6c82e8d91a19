#include "quid/certificates/template.hpp"

#include "quid/base/text.hpp"
#include "quid/certificates/circuit/der.hpp"
#include "quid/certificates/x509.hpp"

#include <fmt/ranges.h>

namespace quid::cert {
namespace {

using OwnedObject = Owned<ASN1_OBJECT, ASN1_OBJECT_free>;

OwnedObject object_of(ObjectId const& id) {
    auto const der = der_of(0x06, id);
    auto const* start = der.data();
    return OwnedObject(d2i_ASN1_OBJECT(nullptr, &start, static_cast<long>(der.size())));
}

OwnedObject object_in_any_case(std::string const& lower) {
    // OpenSSL numbers the objects that it knows from 1, with gaps.
    constexpr int beyond_last = 2000;
    for (int number = 1; number < beyond_last; ++number) {
        for (auto const* const name : {OBJ_nid2sn(number), OBJ_nid2ln(number)}) {
            if (name != nullptr && lower_case(name) == lower) {
                return OwnedObject(OBJ_nid2obj(number));
            }
        }
    }
    return nullptr;
}

Result<> check_id(ObjectId const& id) {
    if (id.bytes.size() > longest_identifier || !object_of(id)) {
        return fail("an object identifier is malformed, or longer than {} bytes", longest_identifier);
    }
    return {};
}

Result<> check_rule(NameRule const& rule) {
    if (rule.place == NamePlace::subject) {
        QUID_CHECK(check_id(rule.attribute));
    } else if (rule.place != NamePlace::email && rule.place != NamePlace::host) {
        return fail("a rule is about an unknown kind of name");
    }
    for (auto const* const texts : {&rule.values, &rule.domains}) {
        if (texts->size() > 16 || std::ranges::any_of(*texts, [](std::string const& text) {
                return text.empty() || text.size() > longest_name;
            })) {
            return fail("{} can have 16 values and 16 domains, each of 1 to {} bytes", rule.name(), longest_name);
        }
    }
    return {};
}

Result<> check_limits(Limits const& limits) {
    for (auto const& [name, value, least, most] :
         {std::tuple("bytes", limits.bytes, 200, 4096), std::tuple("subject-bytes", limits.subject_bytes, 32, 1024),
          std::tuple("attributes", limits.attributes, 1, 24), std::tuple("extensions", limits.extensions, 1, 32),
          std::tuple("names", limits.names, 1, 64)}) {
        if (value < least || value > most) {
            return fail("the limit `{}` must lie between {} and {}", name, least, most);
        }
    }
    return {};
}

} // namespace

Result<ObjectId> parse_object_id(std::string_view text) {
    std::string const name(trim(text));
    OwnedObject object(OBJ_txt2obj(name.c_str(), 0));
    object = object ? std::move(object) : object_in_any_case(lower_case(name));
    ERR_clear_error();
    if (!object || OBJ_length(object.get()) == 0) {
        return fail("\"{}\" is no name that OpenSSL knows, and no object identifier such as 2.5.4.3", printable(text));
    }
    return id_of(object.get());
}

ObjectId known_id(std::string_view name) {
    return or_throw(parse_object_id(name));
}

std::string name_of(ObjectId const& id) {
    auto const object = object_of(id);
    if (auto const number = OBJ_obj2nid(object.get()); number != NID_undef) {
        return OBJ_nid2sn(number);
    }
    std::array<char, 128> dotted{};
    OBJ_obj2txt(dotted.data(), dotted.size(), object.get(), 1);
    return dotted.data();
}

Result<KeyKind> KeyKind::parse(std::string_view text) {
    auto name = lower_case(text);
    std::erase_if(name, [](char letter) { return letter == '-' || letter == ' '; });
    if (name == "p256") {
        return KeyKind();
    }
    auto const bits = parse_integer(name.starts_with("rsa") ? name.substr(3) : "", 1, UINT16_MAX);
    if (!bits) {
        return fail("\"{}\" is no kind of key: write p-256, or rsa-2048 up to rsa-4096", printable(text));
    }
    KeyKind const kind{static_cast<std::uint16_t>(*bits)};
    QUID_CHECK(kind.check());
    return kind;
}

std::string KeyKind::name() const {
    return is_rsa() ? fmt::format("RSA-{}", rsa_bits) : "P-256";
}

Result<> KeyKind::check() const {
    if (is_rsa() && (rsa_bits < 2048 || rsa_bits > 4096 || rsa_bits % 8 != 0)) {
        return fail("{} does not work: an RSA key must have 2048 to 4096 bits, in whole bytes", name());
    }
    return {};
}

std::vector<std::string> names_of(KeyUsage set) {
    std::vector<std::string> names;
    for (unsigned flag = 0x80;
         auto const* const name : {"digitalSignature", "nonRepudiation", "keyEncipherment", "dataEncipherment",
                                   "keyAgreement", "keyCertSign", "cRLSign", "encipherOnly"}) {
        if (includes(set, static_cast<KeyUsage>(std::exchange(flag, flag / 2)))) {
            names.emplace_back(name);
        }
    }
    return names;
}

std::string NameRule::name() const {
    return place == NamePlace::subject ? name_of(attribute) : place == NamePlace::email ? "email" : "dns";
}

std::string NameRule::condition() const {
    std::vector<std::string> choices;
    for (auto const& value : values) {
        choices.push_back(fmt::format(" \"{}\"", printable(value)));
    }
    for (auto const& domain : domains) {
        choices.push_back(" in the domain " + printable(domain));
    }
    return fmt::format("{} {}{}", place == NamePlace::subject ? "a subject with" : "an alternative name of the kind",
                       name(), fmt::join(choices, " or"));
}

Result<> Template::check() const {
    if (keys.empty() || keys.size() > 8 || purposes.size() > 6 || names.size() > 16 || extensions.size() > 32) {
        return fail("a template has 1 to 8 kinds of key, and at most 6 purposes, 16 names and 32 extensions");
    }
    for (auto const& key : keys) {
        QUID_CHECK(key.check());
    }
    QUID_CHECK(hidden_intermediate.value_or(KeyKind()).check());
    if (pseudonym == PseudonymKind::attribute) {
        QUID_CHECK(check_id(identifier));
    }
    if ((static_cast<unsigned>(needed_usage) & static_cast<unsigned>(forbidden_usage)) != 0 ||
        includes(needed_usage, KeyUsage::certificate_signing)) {
        return fail("a key usage is both needed and forbidden; keyCertSign is always forbidden");
    }
    for (auto const& purpose : purposes) {
        QUID_CHECK(check_id(purpose));
    }
    for (auto const& rule : names) {
        QUID_CHECK(check_rule(rule));
    }
    QUID_CHECK(check_limits(limits));
    std::size_t fixed_bytes = 0;
    for (auto const& rule : extensions) {
        QUID_CHECK(check_id(rule.id));
        fixed_bytes += rule.value.value_or(Bytes()).size();
    }
    if (fixed_bytes > limits.bytes || extensions.size() > limits.extensions) {
        return fail("the template asks for more extensions than its limits allow");
    }
    return {};
}

std::vector<NameRule> Template::shown_names() const {
    std::vector<NameRule> shown;
    std::ranges::copy_if(names, std::back_inserter(shown), &NameRule::is_shown);
    return shown;
}

} // namespace quid::cert
