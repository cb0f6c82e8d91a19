// A setup and its payment as the exchanges and the arbiter see them. Only the e-cash looks inside.
#pragma once

#include "quid/base/cipher.hpp"
#include "quid/base/signature.hpp"
#include "quid/cashlib/values.hpp"

namespace quid {

/// A buyer's fresh signing key, and coins with their tickets and revocation proofs.
using EncodedSetup = Opaque<struct EncodedSetupTag>;
/// What lets the arbiter make a setup's coins good. They leave only with a signed contract.
using Escrows = Opaque<struct EscrowsTag>;
/// Handing these over pays the seller.
using Endorsements = Opaque<struct EndorsementsTag, SecretBytes>;
/// The arbiter's stand-in for the endorsements of a setup.
using Releases = Opaque<struct ReleasesTag>;

/// What the arbiter gives a seller whose claim has won. The seller may never have seen the escrows.
struct Award {
    Escrows escrows;
    Releases releases;

    static auto fields(auto& self) { return std::tie(self.escrows, self.releases); }
};

/// A setup of the first release has its escrows inside. Refused for any other.
[[nodiscard]] Result<Escrows> escrows_inside(EncodedSetup const& setup);

[[nodiscard]] inline SetupId id_of(EncodedSetup const& setup) {
    return hash_of<SetupId>("quid setup", setup);
}

struct SetupFacts {
    SetupId id;
    VerifyingKey buyer_key;
    Credits value{};
    /// These two come from the version of the parameters that the setup names.
    DisputeWindows windows;
    AgreementKey arbiter_key;

    static auto fields(auto& self) {
        return std::tie(self.id, self.buyer_key, self.value, self.windows, self.arbiter_key);
    }
};

/// What the arbiter needs of the e-cash.
class EscrowKeeper {
public:
    virtual ~EscrowKeeper() = default;

    /// Checks each escrow's proof and label.
    [[nodiscard]] virtual Result<SetupFacts> check_escrows(EncodedSetup const& setup, Escrows const& escrows) = 0;
    /// Checks the escrows, decrypts them and proves that it did so correctly.
    [[nodiscard]] virtual Result<Releases> release(EncodedSetup const& setup, Escrows const& escrows) = 0;
};

} // namespace quid
