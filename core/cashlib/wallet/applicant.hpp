#pragma once

#include "quid/cashlib/community/parameters.hpp"

#include <functional>

namespace quid::wallet {

/// A wallet that asks for an account without an invite of the operator's. Its keys are the same at each try.
struct Applicant {
    /// The newest, signed by the community that the link names.
    community::Parameters parameters;
    ecash::AccountKey account;
    VerifyingKey request_key;
    ecash::AccountProof proof;
    /// It follows from the seed, and serves nothing else.
    FixedSecret<struct ApplicantSecretTag> secret;
};

/// Gets the account opened, and returns the bank's reply to the join.
using Admitter = std::function<Result<Bytes>(Applicant const&)>;

} // namespace quid::wallet
