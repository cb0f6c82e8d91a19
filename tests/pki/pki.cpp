#include "quid/tests/pki/pki.hpp"

#include "quid/base/files.hpp"
#include "quid/base/text.hpp"
#include "quid/certificates/issuer.hpp"

#include <fmt/chrono.h>
#include <openssl/pem.h>

namespace quid::test {
namespace {

using namespace std::chrono_literals;

Bytes der_integer(std::uint32_t value) {
    Owned<ASN1_INTEGER, ASN1_INTEGER_free> const number(ASN1_INTEGER_new());
    ASN1_INTEGER_set_uint64(number.get(), value);
    return cert::encoded_by(i2d_ASN1_INTEGER, number.get());
}

Bytes key_id_of(TestKey const& key) {
    // The key's bits follow the DER of its algorithm.
    return to_bytes(sha1(ByteView(key.public_der()).subspan(key.kind().is_rsa() ? 24 : 26)));
}

} // namespace

Bytes der(std::uint8_t tag, std::vector<Bytes> const& parts) {
    Bytes contents;
    for (auto const& part : parts) {
        contents.insert(contents.end(), part.begin(), part.end());
    }
    return cert::der_of(tag, contents);
}

Bytes der_text(std::uint8_t tag, std::string_view text) {
    return cert::der_of(tag, as_bytes(text));
}

Bytes der_id(std::string_view name) {
    return cert::der_of(0x06, cert::known_id(name));
}

Bytes der_time(Instant time) {
    auto const text = fmt::format("{:%Y%m%d%H%M%S}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
    return text < "2050" ? der_text(0x17, text.substr(2)) : der_text(0x18, text);
}

Bytes der_name(std::vector<std::pair<std::string, std::string>> const& attributes) {
    std::vector<Bytes> sets;
    sets.reserve(attributes.size());
    for (auto const& [type, value] : attributes) {
        sets.push_back(der(0x31, {der(0x30, {der_id(type), der_text(0x0C, value)})}));
    }
    return der(0x30, sets);
}

Bytes der_extension(std::string_view name, Bytes const& value, bool is_critical) {
    return der(0x30, {der_id(name), is_critical ? Bytes{1, 1, 0xFF} : Bytes(), der(0x04, {value})});
}

TestKey::TestKey(cert::OwnedKey key) : key_(std::move(key)) {}

TestKey& TestKey::numbered(cert::KeyKind kind, int number) {
    static std::map<std::pair<cert::KeyKind, int>, TestKey> keys;
    if (!keys.contains({kind, number})) {
        keys.emplace(std::pair(kind, number),
                     cert::OwnedKey(kind.is_rsa()
                                        ? EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", std::size_t{kind.rsa_bits})
                                        : EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")));
    }
    return keys.at({kind, number});
}

Bytes TestKey::signature_of(Digest const& digest) const {
    Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> const context(EVP_PKEY_CTX_new(get(), nullptr));
    check_openssl(EVP_PKEY_sign_init(context.get()));
    check_openssl(EVP_PKEY_CTX_set_signature_md(context.get(), EVP_sha256()));
    Bytes signature(1024);
    auto size = signature.size();
    check_openssl(EVP_PKEY_sign(context.get(), signature.data(), &size, digest.bytes.data(), digest.bytes.size()));
    signature.resize(size);
    return signature;
}

Result<SecretBytes> TestKey::sign(Digest const& digest) {
    auto const signature = signature_of(digest);
    return kind().is_rsa() ? SecretBytes(signature.begin(), signature.end()) : cert::plain_ecdsa_signature(signature);
}

std::optional<SecretBytes> TestKey::curve_secret() const {
    return cert::key_number(get(), "priv", 32);
}

Bytes TestKey::signed_der(Bytes const& body) const {
    return der(0x30, {body, cert::signature_algorithm(kind()), der(0x03, {{0}, signature_of(sha256(body))})});
}

std::string TestKey::pem() const {
    Owned<PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free> const info(EVP_PKEY2PKCS8(get()));
    return pem_of("PRIVATE KEY", cert::encoded_by(i2d_PKCS8_PRIV_KEY_INFO, info.get()));
}

Bytes Draft::body() const {
    std::vector<Bytes> listed;
    listed.reserve(extensions.size());
    for (auto const& [name, extension] : extensions) {
        listed.push_back(extension);
    }
    return der(0x30, {version, serial, algorithm, issuer, der(0x30, {not_before, not_after}), subject, key,
                      listed.empty() ? Bytes() : der(0xA3, {der(0x30, listed)}), after_extensions});
}

TestAuthority::TestAuthority(TestKey const& key, std::string const& name, TestAuthority const* parent,
                             std::function<void(Draft&)> const& change)
    : key_(key), name_(der_name({{"O", "Example University"}, {"CN", name}})) {
    auto const& signer = parent != nullptr ? *parent : *this;
    auto own = signer.draft(key, 7);
    own.subject = name_;
    own.not_before = der_time(wall_clock() - 100 * 24h);
    own.not_after = der_time(wall_clock() + 20'000 * 24h);
    own.set("basicConstraints", der(0x30, {{1, 1, 0xFF}}), true);
    own.set("keyUsage", {3, 2, 1, 6}, true);
    own.extensions.erase("extendedKeyUsage");
    own.extensions.erase("subjectAltName");
    if (change) {
        change(own);
    }
    certificate_ = signer.sign(own);
}

Draft TestAuthority::draft(TestKey const& holder, std::uint32_t serial, std::string const& person) const {
    Draft draft{.serial = der_integer(serial),
                .algorithm = cert::signature_algorithm(key_.kind()),
                .issuer = name_,
                .not_before = der_time(wall_clock() - 24h),
                .not_after = der_time(wall_clock() + 365 * 24h),
                .subject = der_name({{"C", "EE"}, {"O", "Example University"}, {"OU", "Füüsika"}, {"CN", person}}),
                .key = holder.public_der()};
    auto const uri = der_text(0x86, "http://ca.example.edu/staff.crl");
    draft.set("basicConstraints", {0x30, 0}, true);
    draft.set("keyUsage", {3, 2, 7, 0x80}, true);
    draft.set("extendedKeyUsage", der(0x30, {der_id("clientAuth"), der_id("emailProtection")}));
    draft.set("subjectAltName", der(0x30, {der_text(0x81, lower_case(person) + "@example.edu")}));
    draft.set("subjectKeyIdentifier", der(0x04, {key_id_of(holder)}));
    draft.set("authorityKeyIdentifier", der(0x30, {der(0x80, {key_id_of(key_)})}));
    draft.set("crlDistributionPoints", der(0x30, {der(0x30, {der(0xA0, {der(0xA0, {uri})})})}));
    draft.set("certificatePolicies", der(0x30, {der(0x30, {der_id("1.3.6.1.4.1.32473.1")})}));
    return draft;
}

cert::RevocationList TestAuthority::revoke(std::vector<std::uint32_t> const& serials, Instant made, Duration lasts,
                                           Bytes const& extension) const {
    auto const when = der_time(made);
    std::vector<Bytes> entries;
    entries.reserve(serials.size());
    for (auto const serial : serials) {
        entries.push_back(der(0x30, {der_integer(serial), when}));
    }
    return {key_.signed_der(der(0x30, {der_integer(1), cert::signature_algorithm(key_.kind()), name_, when,
                                       der_time(made + lasts), entries.empty() ? Bytes() : der(0x30, entries),
                                       extension.empty() ? Bytes() : der(0xA0, {der(0x30, {extension})})}))};
}

cert::Policy TestAuthority::policy(std::string_view form) const {
    return {or_throw(cert::issuing_authorities({certificate_}, wall_clock())), or_throw(cert::Template::parse(form))};
}

std::string pem_of(std::string_view label, ByteView der) {
    auto text = fmt::format("-----BEGIN {}-----\n", label);
    for (std::size_t first = 0; first < der.size(); first += 48) {
        text += to_base64(der.subspan(first, std::min<std::size_t>(48, der.size() - first))) + "\n";
    }
    return text + fmt::format("-----END {}-----\n", label);
}

std::string saved(std::filesystem::path const& path, std::string_view text) {
    or_throw(write_file(path, as_bytes(text), Readers::owner));
    return path;
}

std::string saved(std::filesystem::path const& path, cert::Certificate const& certificate) {
    return saved(path, pem_of("CERTIFICATE", certificate));
}

std::string saved(std::filesystem::path const& path, cert::RevocationList const& list) {
    return saved(path, pem_of("X509 CRL", list));
}

} // namespace quid::test
