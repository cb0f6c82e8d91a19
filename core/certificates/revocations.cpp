#include "quid/certificates/revocations.hpp"

#include "quid/certificates/issuer.hpp"
#include "quid/certificates/x509.hpp"

#include <fmt/chrono.h>

namespace quid::cert {
namespace {

using OwnedList = Owned<X509_CRL, X509_CRL_free>;

Result<OwnedList> open_list(RevocationList const& list, Template const& form) {
    auto const* start = list.bytes.data();
    OwnedList opened(d2i_X509_CRL(nullptr, &start, std::ssize(list.bytes)));
    if (!opened) {
        ERR_clear_error();
        return fail("a CRL is malformed");
    }
    // A delta lists only what is new, and an indirect list has other authorities' serials.
    for (int place = 0; place < X509_CRL_get_ext_count(opened.get()); ++place) {
        auto* const extension = X509_CRL_get_ext(opened.get(), place);
        auto const kind = OBJ_obj2nid(X509_EXTENSION_get_object(extension));
        if (kind == NID_issuing_distribution_point) {
            Owned<ISSUING_DIST_POINT, ISSUING_DIST_POINT_free> const point(
                static_cast<ISSUING_DIST_POINT*>(X509V3_EXT_d2i(extension)));
            if (!point || point->indirectCRL > 0) {
                return fail("an indirect CRL does not work");
            }
            if (point->onlyattr > 0 || (point->onlyCA > 0 && !form.hidden_intermediate)) {
                return fail("a CRL is only for authorities or for attribute certificates: use the one for holders");
            }
        } else if (kind == NID_delta_crl || X509_EXTENSION_get_critical(extension) != 0) {
            return fail("a CRL is only a delta, or has an unknown critical extension: use the full one");
        }
    }
    return opened;
}

bool has_signed_list(X509* signer, X509_CRL* list) {
    bool const has_signed = X509_NAME_cmp(X509_CRL_get_issuer(list), X509_get_subject_name(signer)) == 0 &&
                            X509_CRL_verify(list, X509_get0_pubkey(signer)) == 1;
    ERR_clear_error();
    return has_signed;
}

/// Whose lists count for an authority, and what stands before the serials that they list.
struct Signer {
    std::size_t authority = 0;
    OwnedX509 certificate;
    RevokedSerial mark;
};

Result<std::vector<Signer>> signers_of(Policy const& policy, std::vector<Certificate> const& intermediates) {
    std::vector<Signer> signers;
    for (std::size_t place = 0; place < policy.authorities.size(); ++place) {
        QUID_TRY(authority, open_certificate(policy.authorities[place].certificate));
        for (auto const& certificate : intermediates) {
            QUID_TRY(opened, open_certificate(certificate));
            if (auto const issuer = Issuer::of(certificate);
                issuer && policy.form.hidden_intermediate && is_signed_by(opened.get(), authority.get())) {
                RevokedSerial mark{{1}};
                std::ranges::copy(ByteView(issuer->key).last(key_bytes_in_a_mark), mark.bytes.begin() + 1);
                signers.push_back({place, std::move(opened), mark});
            }
        }
        signers.push_back({place, std::move(authority)});
    }
    return signers;
}

void add_serials(X509_CRL* list, RevokedSerial const& mark, std::vector<RevokedSerial>& serials) {
    auto const* const entries = X509_CRL_get_REVOKED(list);
    for (int place = 0; place < sk_X509_REVOKED_num(entries); ++place) {
        auto const* const number = X509_REVOKED_get0_serialNumber(sk_X509_REVOKED_value(entries, place));
        // No proof can be made with a certificate that has any other.
        if (auto const bytes = view_of(number);
            ASN1_STRING_type(number) == V_ASN1_INTEGER && bytes.size() <= longest_serial) {
            std::ranges::copy_backward(bytes, serials.emplace_back(mark).bytes.end());
        }
    }
}

std::pair<Bytes, Bytes> scope_of(X509_CRL const* list) {
    auto* const point = X509_CRL_get_ext(list, X509_CRL_get_ext_by_NID(list, NID_issuing_distribution_point, -1));
    return {encoded_by(i2d_X509_NAME, X509_CRL_get_issuer(list)),
            point != nullptr ? to_bytes(view_of(X509_EXTENSION_get_data(point))) : Bytes()};
}

tl::unexpected<Error> list_of_stranger(X509_CRL const* list) {
    return fail("a CRL from {} is not signed by any of the authorities", text_of(X509_CRL_get_issuer(list)));
}

} // namespace

Result<> Policy::require_lists(std::vector<RevocationList> const& lists) {
    QUID_TRY(signers, signers_of(*this, {}));
    for (auto const& list : lists) {
        QUID_TRY(opened, open_list(list, form));
        bool is_known = form.hidden_intermediate.has_value();
        for (auto const& signer : signers) {
            if (has_signed_list(signer.certificate.get(), opened.get())) {
                is_known = authorities[signer.authority].has_revocation_list = true;
            }
        }
        if (!is_known) {
            return list_of_stranger(opened.get());
        }
    }
    return {};
}

Result<Revocations> Revocations::read(Policy const& policy, std::vector<RevocationList> const& lists,
                                      std::vector<Certificate> const& intermediates) {
    QUID_TRY(signers, signers_of(policy, intermediates));
    Revocations revocations{std::vector<std::vector<RevokedSerial>>(policy.authorities.size())};
    std::vector<bool> has_list(policy.authorities.size());
    for (auto const& list : lists) {
        QUID_TRY(opened, open_list(list, policy.form));
        bool is_known = false;
        for (auto const& signer : signers) {
            if (has_signed_list(signer.certificate.get(), opened.get())) {
                is_known = true;
                has_list[signer.authority] = has_list[signer.authority] || signer.mark == RevokedSerial();
                add_serials(opened.get(), signer.mark, revocations.by_authority[signer.authority]);
            }
        }
        if (!is_known) {
            return list_of_stranger(opened.get());
        }
        if (revocations.count() > most_serials) {
            return fail("the CRLs list more than {} certificates", most_serials);
        }
        auto const made = instant_of(X509_CRL_get0_lastUpdate(opened.get()));
        auto const ends = instant_of(X509_CRL_get0_nextUpdate(opened.get()));
        if (!made || !ends) {
            return fail("a CRL does not say until when it holds");
        }
        revocations.scopes.insert(scope_of(opened.get()));
        revocations.made = std::min(revocations.made, *made);
        revocations.ends = std::min(revocations.ends, *ends);
    }
    for (std::size_t place = 0; place < has_list.size(); ++place) {
        if (policy.authorities[place].has_revocation_list && !has_list[place]) {
            return fail("the CRL of {} is missing", subject_of(policy.authorities[place].certificate));
        }
        auto& serials = revocations.by_authority[place];
        std::ranges::sort(serials);
        serials.erase(std::ranges::unique(serials).begin(), serials.end());
    }
    return revocations;
}

Result<> Revocations::check_fresh(Instant time) const {
    if (time >= ends) {
        return fail("a CRL ran out on {:%F %R} UTC, and a newer one is needed", fmt::gmtime(unix_time(ends)));
    }
    return {};
}

std::size_t Revocations::count() const {
    std::size_t sum = 0;
    for (auto const& serials : by_authority) {
        sum += serials.size();
    }
    return sum;
}

Result<Revocations> read_one_source(Policy policy, std::vector<RevocationList> const& lists) {
    for (auto& authority : policy.authorities) {
        authority.has_revocation_list = false;
    }
    return Revocations::read(policy, lists);
}

} // namespace quid::cert
