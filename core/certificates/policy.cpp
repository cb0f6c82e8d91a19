#include "quid/certificates/policy.hpp"

#include "quid/certificates/issuer.hpp"
#include "quid/certificates/x509.hpp"

namespace quid::cert {
namespace {

Result<> check_authority_itself(X509* authority) {
    if (X509_check_ca(authority) == 0) {
        return fail("it may not issue certificates");
    }
    for (auto const kind : {NID_name_constraints, NID_policy_constraints}) {
        if (X509_get_ext_by_NID(authority, kind, -1) >= 0) {
            return fail("it has {}, which proofs do not check", OBJ_nid2sn(kind));
        }
    }
    return {};
}

/// When its chain ends. Any of `others` that none of them has issued may begin it.
Result<Instant> check_chain(X509* authority, std::vector<OwnedX509> const& others, Instant now) {
    Owned<X509_STORE, X509_STORE_free> const trusted(check_openssl(X509_STORE_new()));
    Owned<OPENSSL_STACK, OPENSSL_sk_free> const between(check_openssl(OPENSSL_sk_new_null()));
    for (auto const& other : others) {
        bool const is_top = std::ranges::none_of(others, [&](OwnedX509 const& above) {
            return X509_cmp(above.get(), other.get()) != 0 && is_signed_by(other.get(), above.get());
        });
        check_openssl(is_top ? X509_STORE_add_cert(trusted.get(), other.get())
                             : OPENSSL_sk_push(between.get(), other.get()));
    }
    Owned<X509_STORE_CTX, X509_STORE_CTX_free> const context(check_openssl(X509_STORE_CTX_new()));
    check_openssl(
        X509_STORE_CTX_init(context.get(), trusted.get(), authority, reinterpret_cast<STACK_OF(X509)*>(between.get())));
    X509_STORE_CTX_set_flags(context.get(), X509_V_FLAG_PARTIAL_CHAIN);
    X509_STORE_CTX_set_time(context.get(), 0, std::chrono::system_clock::to_time_t(now));
    if (X509_verify_cert(context.get()) != 1) {
        ERR_clear_error();
        return fail("its chain is not valid: {}",
                    X509_verify_cert_error_string(X509_STORE_CTX_get_error(context.get())));
    }
    auto ends = Instant::max();
    auto* const chain = X509_STORE_CTX_get0_chain(context.get());
    for (int depth = 0; depth < sk_X509_num(chain); ++depth) {
        auto* const link = sk_X509_value(chain, depth);
        QUID_CHECK(check_authority_itself(link));
        // OpenSSL took the authority for the chain's end, and so did not count it.
        if (auto const below = X509_get_pathlen(link); below >= 0 && below < depth) {
            return fail("its chain is longer than {} allows", text_of(X509_get_subject_name(link)));
        }
        QUID_TRY(expires, instant_of(X509_get0_notAfter(link)));
        ends = std::min(ends, expires);
    }
    return ends;
}

/// In the ways of RFC 5280 and RFC 7093.
bool is_hash_of_key(ByteView id, X509 const* certificate) {
    return id.size() >= SHA_DIGEST_LENGTH &&
           std::ranges::any_of(std::array{EVP_sha1(), EVP_sha256(), EVP_sha384(), EVP_sha512()}, [&](auto const* hash) {
               Bytes digest(EVP_MD_get_size(hash));
               check_openssl(X509_pubkey_digest(certificate, hash, digest.data(), nullptr));
               return id.size() <= digest.size() && std::ranges::equal(id, ByteView(digest).first(id.size()));
           });
}

} // namespace

Result<std::vector<Authority>> issuing_authorities(std::vector<Certificate> const& chain, Instant now) {
    if (chain.size() > 2 * Policy::most_authorities) {
        return fail("a policy has at most {} authorities", Policy::most_authorities);
    }
    std::vector<OwnedX509> opened;
    for (auto const& certificate : chain) {
        QUID_TRY(one, open_certificate(certificate));
        opened.push_back(std::move(one));
    }
    std::vector<Authority> authorities;
    for (std::size_t place = 0; place < chain.size(); ++place) {
        auto* const candidate = opened[place].get();
        if (std::ranges::any_of(opened, [&](OwnedX509 const& other) {
                return X509_cmp(other.get(), candidate) != 0 && is_signed_by(other.get(), candidate);
            })) {
            continue;
        }
        auto const ends =
            Issuer::of(chain[place]).and_then([&](auto const&) { return check_chain(candidate, opened, now); });
        if (!ends) {
            return fail("{} cannot be an authority: {}", subject_of(chain[place]), ends.error().message);
        }
        authorities.push_back({chain[place], *ends});
    }
    return authorities;
}

Result<> Authority::check_known_from(std::vector<Certificate> const& own) const {
    QUID_TRY(authority, open_certificate(certificate));
    auto const* const key = X509_get0_pubkey(authority.get());
    QUID_TRY(kind, kind_of(key));
    auto const vouches = [&](Certificate const& candidate) {
        auto const opened = open_certificate(candidate);
        if (!opened) {
            return false;
        }
        auto const* const id = X509_get0_authority_key_id(opened->get());
        return EVP_PKEY_eq(X509_get0_pubkey(opened->get()), key) == 1 ||
               (id != nullptr && is_hash_of_key(view_of(id), authority.get()));
    };
    if (kind.is_rsa() || std::ranges::any_of(own, vouches)) {
        return {};
    }
    ERR_clear_error();
    return fail(
        "your certificate does not vouch for the key that the terms give for {}, and a false key could tell the "
        "bank who you are: get that authority's certificate from the authority itself, and give it with yours",
        subject_of(certificate));
}

Result<> Policy::check() const {
    if (authorities.empty() || authorities.size() > most_authorities) {
        return fail("a policy has 1 to {} authorities", most_authorities);
    }
    for (auto const& authority : authorities) {
        QUID_CHECK(Issuer::of(authority.certificate));
        QUID_TRY(opened, open_certificate(authority.certificate));
        if (form.hidden_intermediate && X509_get_pathlen(opened.get()) == 0) {
            return fail("{} may have no intermediate below it", subject_of(authority.certificate));
        }
    }
    return form.check();
}

} // namespace quid::cert
