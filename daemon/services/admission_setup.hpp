// How the operator sets the terms for holders of certificates.
#pragma once

#include "quid/cashlib/bank/gate.hpp"
#include "quid/daemon/admission/terms.hpp"

namespace quid::http {
class Client;
}

namespace quid::services {

/// What the bank keeps beside its terms. The key outlives them, so that no invite is lost.
struct AdmissionSettings {
    std::optional<admission::InviteSecret> invite_secret;

    static auto fields(auto& self) { return std::tie(self.invite_secret); }
};

/// Both are stored, and keep a holder from a second account.
[[nodiscard]] Digest pseudonym_kind_of(cert::Template const& form);
[[nodiscard]] bank::AdmissionToken token_of(community::InviteCode const& blind_invite);

using ListsOfSource = std::vector<cert::RevocationList>;

[[nodiscard]] bool is_web_address(std::string_view source);
/// From a file, or from an http or https URL.
[[nodiscard]] Result<ListsOfSource> fetch_revocation_lists(http::Client& client, std::string const& source);

/// The bank reads its `sources` of CRLs again for as long as the terms stand.
[[nodiscard]] Result<> admit_holders(bank::Bank& bank, Instant now, admission::Terms terms,
                                     std::vector<std::string> const& sources, std::optional<SigningKey> const& root);

/// The terms in force, with all that follows from them.
struct OpenOffer {
    admission::Terms terms;
    AdmissionSettings settings;
    bank::RevocationLists sources;
    cert::Revocations revocations;
    Bytes encoded;
    Digest digest;

    /// Null while the bank admits nobody.
    [[nodiscard]] static std::shared_ptr<OpenOffer const> load(bank::Gate gate);
    /// Refuses lists that are not all signed by the authorities, or that make the offer too long.
    [[nodiscard]] static Result<OpenOffer> of(bank::Admission const& admission, bank::RevocationLists sources);
};

} // namespace quid::services
