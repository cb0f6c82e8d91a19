#pragma once

#include "quid/certificates/proof.hpp"
#include "quid/certificates/x509.hpp"

#include <map>

namespace quid::test {

constexpr cert::KeyKind rsa_2048{2048};
constexpr cert::KeyKind p_256{};

/// A field with these contents.
[[nodiscard]] Bytes der(std::uint8_t tag, std::vector<Bytes> const& parts);
[[nodiscard]] Bytes der_text(std::uint8_t tag, std::string_view text);
[[nodiscard]] Bytes der_id(std::string_view name);
[[nodiscard]] Bytes der_time(Instant time);
/// With UTF8Strings.
[[nodiscard]] Bytes der_name(std::vector<std::pair<std::string, std::string>> const& attributes);
[[nodiscard]] Bytes der_extension(std::string_view name, Bytes const& value, bool is_critical = false);

class TestKey final : public cert::HolderKey {
public:
    explicit TestKey(cert::OwnedKey key);
    /// The same in the whole program, since RSA keys take long to make.
    [[nodiscard]] static TestKey& numbered(cert::KeyKind kind, int number);

    [[nodiscard]] Result<SecretBytes> sign(Digest const& digest) override;
    [[nodiscard]] std::optional<SecretBytes> curve_secret() const override;

    [[nodiscard]] EVP_PKEY* get() const { return key_.get(); }
    [[nodiscard]] cert::KeyKind kind() const { return or_throw(cert::kind_of(get())); }
    [[nodiscard]] Bytes public_der() const { return cert::encoded_by(i2d_PUBKEY, get()); }
    /// As X.509 has it.
    [[nodiscard]] Bytes signature_of(Digest const& digest) const;
    /// The body, the algorithm and the signature.
    [[nodiscard]] Bytes signed_der(Bytes const& body) const;
    [[nodiscard]] std::string pem() const;

private:
    cert::OwnedKey key_;
};

/// The fields of a body, each in DER.
struct Draft {
    Bytes version = der(0xA0, {{2, 1, 2}});
    Bytes serial;
    Bytes algorithm;
    Bytes issuer;
    Bytes not_before;
    Bytes not_after;
    Bytes subject;
    Bytes key;
    /// By a name of the test's choice.
    std::map<std::string, Bytes> extensions;
    Bytes after_extensions;

    void set(std::string const& extension, Bytes const& value, bool is_critical = false) {
        extensions[extension] = der_extension(extension, value, is_critical);
    }
    [[nodiscard]] Bytes body() const;
};

class TestAuthority {
public:
    /// Without a parent it signs its own certificate, after `change` has had its draft.
    TestAuthority(TestKey const& key, std::string const& name, TestAuthority const* parent = nullptr,
                  std::function<void(Draft&)> const& change = {});

    /// A usual one for a person, valid from yesterday for a year.
    [[nodiscard]] Draft draft(TestKey const& holder, std::uint32_t serial = 0x1234,
                              std::string const& person = "Ada") const;
    [[nodiscard]] cert::Certificate sign(Bytes const& body) const { return {key_.signed_der(body)}; }
    [[nodiscard]] cert::Certificate sign(Draft const& draft) const { return sign(draft.body()); }
    [[nodiscard]] cert::RevocationList revoke(std::vector<std::uint32_t> const& serials, Instant made = wall_clock(),
                                              Duration lasts = std::chrono::days(7), Bytes const& extension = {}) const;

    [[nodiscard]] cert::Certificate const& certificate() const { return certificate_; }
    [[nodiscard]] cert::Policy policy(std::string_view form = "") const;

private:
    TestKey const& key_;
    Bytes name_;
    cert::Certificate certificate_;
};

[[nodiscard]] std::string pem_of(std::string_view label, ByteView der);
/// Returns the path.
std::string saved(std::filesystem::path const& path, std::string_view text);
std::string saved(std::filesystem::path const& path, cert::Certificate const& certificate);
std::string saved(std::filesystem::path const& path, cert::RevocationList const& list);

} // namespace quid::test
