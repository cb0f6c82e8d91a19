#include "quid/daemon/http/certificate.hpp"

#include "quid/base/hash.hpp"
#include "quid/base/openssl.hpp"
#include "quid/base/random.hpp"
#include "quid/daemon/http/url.hpp"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

namespace quid::http {
namespace {

using OwnedCertificate = Owned<X509, X509_free>;
using OwnedBio = Owned<BIO, BIO_free>;

template <class Text, class Write>
Text written_pem(Write write) {
    OwnedBio const memory(check_openssl(BIO_new(BIO_s_secmem())));
    check_openssl(write(memory.get()));
    char* text = nullptr;
    auto const size = BIO_ctrl(memory.get(), BIO_CTRL_INFO, 0, static_cast<void*>(&text));
    return Text(text, text + size);
}

OwnedCertificate self_signed(EVP_PKEY* key, std::string const& host) {
    OwnedCertificate owned(check_openssl(X509_new()));
    auto* const certificate = owned.get();
    check_openssl(X509_set_version(certificate, X509_VERSION_3));
    check_openssl(ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), SecureGenerator()()));
    check_openssl(X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, nullptr));
    // Clients trust the key, so an expiry date would only break them one day.
    check_openssl(X509_time_adj_ex(X509_getm_notAfter(certificate), 100 * 365, 0, nullptr));

    auto* const name = X509_get_subject_name(certificate);
    check_openssl(X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, as_bytes("Quid").data(), 4, -1, 0));
    check_openssl(X509_set_issuer_name(certificate, name));
    auto const names = fmt::format("{}:{},DNS:localhost,IP:127.0.0.1", is_ip_address(host) ? "IP" : "DNS", host);
    Owned<X509_EXTENSION, X509_EXTENSION_free> const extension(
        check_openssl(X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, names.c_str())));
    check_openssl(X509_add_ext(certificate, extension.get(), -1));

    check_openssl(X509_set_pubkey(certificate, key));
    check_openssl(X509_sign(certificate, key, EVP_sha256()));
    return owned;
}

OwnedCertificate first_certificate(std::string_view pem) {
    OwnedBio const text(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())));
    return OwnedCertificate(text ? PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr) : nullptr);
}

} // namespace

TlsIdentity make_tls_identity(std::string const& host) {
    Owned<EVP_PKEY, EVP_PKEY_free> const key(check_openssl(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")));
    auto const certificate = self_signed(key.get(), host);
    return {written_pem<SecretBytes>([&](BIO* out) {
                return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
            }),
            written_pem<std::string>([&](BIO* out) { return PEM_write_bio_X509(out, certificate.get()); })};
}

KeyPin key_pin(X509 const& certificate) {
    auto const* const key = X509_get_X509_PUBKEY(&certificate);
    Bytes der(std::max(i2d_X509_PUBKEY(key, nullptr), 0));
    auto* end = der.data();
    check_openssl(i2d_X509_PUBKEY(key, &end));
    return {sha256(der).bytes};
}

bool is_whole(TlsIdentity const& identity) {
    OwnedBio const text(BIO_new_mem_buf(identity.key.data(), static_cast<int>(identity.key.size())));
    Owned<EVP_PKEY, EVP_PKEY_free> const key(text ? PEM_read_bio_PrivateKey(text.get(), nullptr, nullptr, nullptr)
                                                  : nullptr);
    auto const certificate = first_certificate(identity.certificate);
    if (!key || !certificate || X509_check_private_key(certificate.get(), key.get()) != 1) {
        return false;
    }
    // That compared only the public half of the key.
    Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> const context(check_openssl(EVP_PKEY_CTX_new(key.get(), nullptr)));
    return EVP_PKEY_pairwise_check(context.get()) == 1;
}

Result<KeyPin> key_pin(std::string_view certificate) {
    auto const parsed = first_certificate(certificate);
    if (!parsed) {
        return fail("this is not a certificate in PEM");
    }
    return key_pin(*parsed);
}

} // namespace quid::http
