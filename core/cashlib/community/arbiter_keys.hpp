// An arbiter's keys, and the public description of it that a bank puts in its parameters.
#pragma once

#include "quid/base/cipher.hpp"
#include "quid/cashlib/community/server.hpp"
#include "quid/cashlib/ecash/scheme.hpp"

namespace quid::community {

struct ArbiterDescription {
    Server server;
    ecash::EscrowKey escrow_key;
    /// Barter keys are encrypted to this.
    AgreementKey barter_key;
    VerifyingKey feed_key;

    static auto fields(auto& self) { return std::tie(self.server, self.escrow_key, self.barter_key, self.feed_key); }
};

struct ArbiterSecrets {
    ecash::EscrowSecret escrow;
    AgreementSecret barter;
    SigningKey feed;

    [[nodiscard]] static ArbiterSecrets generate(ecash::Scheme& scheme = ecash::cl_scheme());
    [[nodiscard]] ArbiterDescription describe(Server server, ecash::Scheme& scheme = ecash::cl_scheme()) const;
    static auto fields(auto& self) { return std::tie(self.escrow, self.barter, self.feed); }
};

/// The file for `quid bank init --arbiter`: text with a checksum, which survives mail and editors.
[[nodiscard]] std::string to_text(ArbiterDescription const& arbiter);
[[nodiscard]] Result<ArbiterDescription> parse_arbiter_description(std::string_view text);

} // namespace quid::community
