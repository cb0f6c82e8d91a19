// Derives a template from a certificate.
#include "quid/certificates/x509.hpp"

namespace quid::cert {
namespace {

/// With room for holders whose names are longer, and for a few more.
void make_room(std::uint16_t& limit, std::size_t found, std::size_t spare) {
    limit = static_cast<std::uint16_t>(std::min<std::size_t>(found + spare, UINT16_MAX));
}

NameRule mail_rule(NamePlace place, ObjectId attribute, std::string_view address) {
    auto const domain = address.substr(address.rfind('@') + 1);
    return {place, std::move(attribute), {}, {std::string(domain)}};
}

void add_once(Template& form, NameRule rule) {
    if (std::ranges::count(form.names, rule.name(), &NameRule::name) == 0) {
        form.names.push_back(std::move(rule));
    }
}

void derive_subject(X509_NAME const* subject, Template& form) {
    for (int place = 0; place < X509_NAME_entry_count(subject); ++place) {
        auto const* const entry = X509_NAME_get_entry(subject, place);
        auto const* const type = X509_NAME_ENTRY_get_object(entry);
        std::string const value(as_text(view_of(X509_NAME_ENTRY_get_data(entry))));
        auto const kind = OBJ_obj2nid(type);
        NameRule rule{NamePlace::subject, id_of(type)};
        if (kind == NID_countryName || kind == NID_organizationName) {
            rule.values = {value};
        }
        add_once(form, kind == NID_pkcs9_emailAddress ? mail_rule(rule.place, rule.attribute, value) : rule);
    }
    make_room(form.limits.attributes, X509_NAME_entry_count(subject), 2);
    make_room(form.limits.subject_bytes, encoded_by(i2d_X509_NAME, subject).size(), 128);
}

void derive_other_names(X509 const* sample, Template& form) {
    Owned<GENERAL_NAMES, GENERAL_NAMES_free> const names(
        static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(sample, NID_subject_alt_name, nullptr, nullptr)));
    auto const count = std::max(sk_GENERAL_NAME_num(names.get()), 0);
    for (int place = 0; place < count; ++place) {
        auto const* const name = sk_GENERAL_NAME_value(names.get(), place);
        if (name->type == GEN_EMAIL) {
            add_once(form, mail_rule(NamePlace::email, {}, as_text(view_of(name->d.rfc822Name))));
        } else if (name->type == GEN_DNS) {
            add_once(form, {NamePlace::host});
        }
    }
    make_room(form.limits.names, count, 2);
}

void derive_usage(X509* sample, Template& form) {
    if ((X509_get_extension_flags(sample) & EXFLAG_KUSAGE) != 0) {
        auto const flags = X509_get_key_usage(sample);
        form.needed_usage = static_cast<KeyUsage>(flags & 0xFFU);
        form.forbidden_usage = static_cast<KeyUsage>(~flags & 0xFFU);
    }
    Owned<EXTENDED_KEY_USAGE, EXTENDED_KEY_USAGE_free> const purposes(
        static_cast<EXTENDED_KEY_USAGE*>(X509_get_ext_d2i(sample, NID_ext_key_usage, nullptr, nullptr)));
    for (int place = 0; place < sk_ASN1_OBJECT_num(purposes.get()); ++place) {
        form.purposes.push_back(id_of(sk_ASN1_OBJECT_value(purposes.get(), place)));
    }
}

void derive_extensions(X509 const* sample, Template& form) {
    for (int place = 0; place < X509_get_ext_count(sample); ++place) {
        auto* const extension = X509_get_ext(sample, place);
        auto const* const type = X509_EXTENSION_get_object(extension);
        auto& rule = form.extensions.emplace_back(ExtensionRule{id_of(type)});
        if (OBJ_obj2nid(type) == NID_certificate_policies ||
            (X509_EXTENSION_get_critical(extension) != 0 && X509_supported_extension(extension) == 0)) {
            rule.value = to_bytes(view_of(X509_EXTENSION_get_data(extension)));
        }
    }
    make_room(form.limits.extensions, form.extensions.size(), 2);
}

} // namespace

Result<Template> derive_template(Certificate const& sample) {
    QUID_TRY(opened, open_certificate(sample));
    if ((X509_get_extension_flags(opened.get()) & EXFLAG_CA) != 0) {
        return fail("the sample is an authority's certificate: give a holder's");
    }
    QUID_TRY(kind, kind_of(X509_get0_pubkey(opened.get())));
    Template form{.keys = {kind}};
    derive_subject(X509_get_subject_name(opened.get()), form);
    derive_other_names(opened.get(), form);
    derive_usage(opened.get(), form);
    derive_extensions(opened.get(), form);
    make_room(form.limits.bytes, signed_part(sample).size() - kind.public_bytes(), 192);
    QUID_CHECK(form.check());
    // That puts its lists in order.
    return Template::parse(form.text());
}

} // namespace quid::cert
