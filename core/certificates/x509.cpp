#include "quid/certificates/x509.hpp"

#include "quid/base/text.hpp"

#include <bit>
#include <openssl/core_names.h>

namespace quid::cert {

Result<OwnedX509> open_certificate(Certificate const& certificate) {
    auto const* start = certificate.bytes.data();
    OwnedX509 opened(d2i_X509(nullptr, &start, static_cast<long>(certificate.bytes.size())));
    if (!opened) {
        ERR_clear_error();
        return fail("a certificate is malformed");
    }
    return opened;
}

Bytes der_of(std::uint8_t tag, ByteView contents) {
    auto const size = contents.size();
    auto const length_bytes = size < 0x80 ? 0 : (std::bit_width(size) + 7) / 8;
    Bytes der{tag, static_cast<std::uint8_t>(size < 0x80 ? size : 0x80 + length_bytes)};
    der.reserve(2 + length_bytes + size);
    for (auto place = length_bytes; place-- > 0;) {
        der.push_back(static_cast<std::uint8_t>(size >> 8 * place));
    }
    der.insert(der.end(), contents.begin(), contents.end());
    return der;
}

ByteView contents_of(ByteView der) {
    auto const* start = der.data();
    long length = 0;
    int tag = 0;
    int tag_class = 0;
    constexpr int error = 0x80;
    bool const is_whole = (ASN1_get_object(&start, &length, &tag, &tag_class, std::ssize(der)) & error) == 0;
    return {start, is_whole ? static_cast<std::size_t>(length) : 0};
}

ByteView view_of(ASN1_STRING const* text) {
    return {ASN1_STRING_get0_data(text), static_cast<std::size_t>(ASN1_STRING_length(text))};
}

ObjectId id_of(ASN1_OBJECT const* object) {
    return {to_bytes({OBJ_get0_data(object), OBJ_length(object)})};
}

Result<Instant> instant_of(ASN1_TIME const* time) {
    std::tm parts{};
    if (time == nullptr || ASN1_TIME_to_tm(time, &parts) != 1) {
        return fail("a date is missing or malformed");
    }
    return Instant(std::chrono::seconds(timegm(&parts)));
}

std::string text_of(X509_NAME const* name) {
    Owned<BIO, BIO_free> const memory(check_openssl(BIO_new(BIO_s_mem())));
    X509_NAME_print_ex(memory.get(), name, 0, XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
    char* text = nullptr;
    auto const size = BIO_ctrl(memory.get(), BIO_CTRL_INFO, 0, static_cast<void*>(&text));
    return printable({text, static_cast<std::size_t>(size)});
}

Result<KeyKind> kind_of(EVP_PKEY const* key) {
    std::array<char, 64> curve{};
    if (key != nullptr && EVP_PKEY_is_a(key, "RSA") == 1) {
        KeyKind const kind{static_cast<std::uint16_t>(std::clamp(EVP_PKEY_get_bits(key), 1, 0xFFFF))};
        QUID_CHECK(kind.check());
        if (std::size_t e = 0; EVP_PKEY_get_size_t_param(key, OSSL_PKEY_PARAM_RSA_E, &e) != 1 || e != 65537) {
            return fail("an RSA key must have the exponent 65537");
        }
        return kind;
    }
    if (key != nullptr && EVP_PKEY_get_group_name(key, curve.data(), curve.size(), nullptr) == 1 &&
        std::string_view(curve.data()) == SN_X9_62_prime256v1) {
        return KeyKind();
    }
    return fail("only RSA and P-256 keys work, and this is {}", key == nullptr     ? "unknown"
                                                                : curve[0] != '\0' ? curve.data()
                                                                                   : EVP_PKEY_get0_type_name(key));
}

SecretBytes key_number(EVP_PKEY const* key, char const* name, std::size_t size) {
    BIGNUM* number = nullptr;
    check_openssl(EVP_PKEY_get_bn_param(key, name, &number));
    Owned<BIGNUM, BN_clear_free> const owned(number);
    SecretBytes bytes(size);
    check_openssl(BN_bn2binpad(number, bytes.data(), static_cast<int>(size)));
    return bytes;
}

Bytes public_numbers(EVP_PKEY const* key, KeyKind kind) {
    if (kind.is_rsa()) {
        return to_bytes(key_number(key, OSSL_PKEY_PARAM_RSA_N, kind.public_bytes()));
    }
    auto numbers = to_bytes(key_number(key, OSSL_PKEY_PARAM_EC_PUB_X, 32));
    std::ranges::copy(key_number(key, OSSL_PKEY_PARAM_EC_PUB_Y, 32), std::back_inserter(numbers));
    return numbers;
}

SecretBytes plain_ecdsa_signature(ByteView der) {
    SecretBytes plain(64);
    auto const* start = der.data();
    if (Owned<ECDSA_SIG, ECDSA_SIG_free> const signature{d2i_ECDSA_SIG(nullptr, &start, std::ssize(der))}) {
        BN_bn2binpad(ECDSA_SIG_get0_r(signature.get()), plain.data(), 32);
        BN_bn2binpad(ECDSA_SIG_get0_s(signature.get()), &plain[32], 32);
    }
    return plain;
}

ByteView signed_part(Certificate const& certificate) {
    auto const parts = contents_of(certificate);
    auto const body = contents_of(parts);
    return parts.first(body.data() + body.size() - parts.data());
}

bool is_signed_by(X509* certificate, X509* issuer) {
    bool const is_signed = X509_NAME_cmp(X509_get_issuer_name(certificate), X509_get_subject_name(issuer)) == 0 &&
                           X509_verify(certificate, X509_get0_pubkey(issuer)) == 1;
    ERR_clear_error();
    return is_signed;
}

std::string subject_of(Certificate const& certificate) {
    return text_of(X509_get_subject_name(or_throw(open_certificate(certificate)).get()));
}

} // namespace quid::cert
