// Reads certificates, revocation lists and keys with OpenSSL's decoders.
#include "quid/base/files.hpp"
#include "quid/certificates/card.hpp"
#include "quid/certificates/x509.hpp"

#include <openssl/provider.h>
#include <openssl/store.h>
#include <openssl/ui.h>

namespace quid::cert {
namespace {

constexpr std::size_t longest_key_file = 1 << 20;

/// A file may need its password several times.
struct PasswordPrompt {
    std::string const& file;
    AskSecret const& ask;
    std::optional<Result<SecretBytes>> answer;

    static int give(char* out, int room, int /*is_writing*/, void* self) {
        auto& prompt = *static_cast<PasswordPrompt*>(self);
        auto& answer = prompt.answer;
        if (!answer) {
            answer = prompt.ask ? attempt([&] { return prompt.ask("The password of " + prompt.file); })
                                : fail("{} needs a password", prompt.file);
        }
        if (!*answer || std::ssize(**answer) > room) {
            return -1;
        }
        return static_cast<int>(std::ranges::copy(**answer, out).out - out);
    }
};

class FileKey final : public HolderKey {
public:
    FileKey(OwnedKey key, KeyKind kind) : key_(std::move(key)), kind_(kind) {}

    Result<SecretBytes> sign(Digest const& digest) override {
        Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> const context(check_openssl(EVP_PKEY_CTX_new(key_.get(), nullptr)));
        check_openssl(EVP_PKEY_sign_init(context.get()));
        check_openssl(EVP_PKEY_CTX_set_signature_md(context.get(), EVP_sha256()));
        SecretBytes signature(EVP_PKEY_get_size(key_.get()));
        auto size = signature.size();
        if (EVP_PKEY_sign(context.get(), signature.data(), &size, digest.bytes.data(), digest.bytes.size()) != 1) {
            return fail("the key is damaged, and cannot sign");
        }
        signature.resize(size);
        return kind_.is_rsa() ? signature : plain_ecdsa_signature(signature);
    }

    [[nodiscard]] std::optional<SecretBytes> curve_secret() const override {
        return kind_.is_rsa() ? SecretBytes() : key_number(key_.get(), "priv", 32);
    }

private:
    OwnedKey key_;
    KeyKind kind_;
};

Result<Stored> load_file(std::string const& path, int kind, AskSecret const& ask) {
    QUID_TRY(file, read_file(path, longest_key_file));
    auto stored = load_stored(file, kind, path, ask);
    wipe(file.data(), file.size());
    return stored;
}

} // namespace

Result<Stored> load_stored(ByteView file, int kind, std::string const& name, AskSecret const& ask) {
    // Windows and macOS still export PKCS #12 with RC2.
    [[maybe_unused]] static auto const* const old_ciphers = OSSL_PROVIDER_try_load(nullptr, "legacy", 1);
    PasswordPrompt prompt{name, ask};
    Owned<BIO, BIO_free> const input(BIO_new_mem_buf(file.data(), static_cast<int>(file.size())));
    Owned<UI_METHOD, UI_destroy_method> const method(UI_UTIL_wrap_read_pem_callback(PasswordPrompt::give, 0));
    Owned<OSSL_STORE_CTX, OSSL_STORE_close> const store(
        input
            ? OSSL_STORE_attach(input.get(), "file", nullptr, nullptr, method.get(), &prompt, nullptr, nullptr, nullptr)
            : nullptr);
    Stored stored;
    if (store && OSSL_STORE_expect(store.get(), kind) == 1) {
        // Each try reads on, or else it would not end.
        for (long before = -1; OSSL_STORE_eof(store.get()) == 0;) {
            Owned<OSSL_STORE_INFO, OSSL_STORE_INFO_free> const found(OSSL_STORE_load(store.get()));
            if (!found) {
                if (auto const left = BIO_ctrl(input.get(), BIO_CTRL_PENDING, 0, nullptr);
                    std::exchange(before, left) == left) {
                    break;
                }
            } else if (kind == OSSL_STORE_INFO_CERT) {
                stored.certificates.push_back({encoded_by(i2d_X509, OSSL_STORE_INFO_get0_CERT(found.get()))});
            } else if (kind == OSSL_STORE_INFO_CRL) {
                stored.lists.push_back({encoded_by(i2d_X509_CRL, OSSL_STORE_INFO_get0_CRL(found.get()))});
            } else if (!stored.key) {
                stored.key.reset(OSSL_STORE_INFO_get1_PKEY(found.get()));
            }
        }
    }
    ERR_clear_error();
    if (stored.key || !stored.certificates.empty() || !stored.lists.empty()) {
        return stored;
    }
    if (prompt.answer) {
        QUID_CHECK(*prompt.answer);
        return fail("the password of {} is wrong", name);
    }
    return fail("{} holds no {}. PEM must be saved as plain text, with each line as it was and not indented", name,
                kind == OSSL_STORE_INFO_CERT  ? "certificate in PEM, DER or PKCS #12"
                : kind == OSSL_STORE_INFO_CRL ? "CRL in PEM or DER"
                                              : "private key in PEM, DER or PKCS #12");
}

Result<std::vector<Certificate>> read_certificates(std::string const& place, AskSecret const& ask) {
    if (names_a_card(place)) {
        return certificates_on_card(place);
    }
    QUID_TRY(stored, load_file(place, OSSL_STORE_INFO_CERT, ask));
    return std::move(stored.certificates);
}

Result<std::vector<RevocationList>> parse_revocation_lists(ByteView file) {
    QUID_TRY(stored, load_stored(file, OSSL_STORE_INFO_CRL, "it", {}));
    return std::move(stored.lists);
}

Result<std::unique_ptr<HolderKey>> open_key(std::string const& place, AskSecret const& ask) {
    if (names_a_card(place)) {
        return key_on_card(place, ask);
    }
    QUID_TRY(stored, load_file(place, OSSL_STORE_INFO_PKEY, ask));
    QUID_TRY(kind, kind_of(stored.key.get()));
    return std::make_unique<FileKey>(std::move(stored.key), kind);
}

} // namespace quid::cert
