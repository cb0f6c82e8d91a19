#pragma once

#include "quid/cashlib/community/parameters.hpp"

#include <functional>

namespace quid::wallet {

/// It serves nothing else.
using ApplicantSecret = FixedSecret<struct ApplicantSecretTag>;
[[nodiscard]] ApplicantSecret applicant_secret(ByteView seed, CommunityId const& community);

/// A wallet that asks for an account without an invite of the operator's. Its keys are the same at each try.
struct Applicant {
    /// The newest, signed by the community that the link names.
    community::Parameters parameters;
    ecash::AccountKey account;
    VerifyingKey request_key;
    ecash::AccountProof proof;
    ApplicantSecret secret;
};

/// Gets the account opened, and returns the bank's reply to the join.
using Admitter = std::function<Result<Bytes>(Applicant const&)>;

} // namespace quid::wallet
