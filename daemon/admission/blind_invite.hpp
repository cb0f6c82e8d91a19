// Invites that the bank signs without seeing them: Chaum's blind RSA signatures, with a full-domain hash.
#pragma once

#include "quid/base/codec.hpp"

namespace quid::admission {

/// The private key in DER.
using InviteSecret = Opaque<struct InviteSecretTag, SecretBytes>;
using BlindedInvite = Opaque<struct BlindedInviteTag>;
using BlindSignature = Opaque<struct BlindSignatureTag>;

struct InviteKey {
    Bytes modulus;
    /// Signatures on fixed values. With a modulus under which not every value has one, blinding would leave a mark.
    std::array<Bytes, 8> samples;

    [[nodiscard]] Result<> check() const;

    /// The same `blinder` always gives the same.
    [[nodiscard]] Result<BlindedInvite> blind(ByteView code, ByteView blinder) const;
    /// The signature on the code.
    [[nodiscard]] Result<Bytes> unblind(ByteView code, ByteView blinder, BlindSignature const& answer) const;
    [[nodiscard]] bool has_signed(ByteView code, ByteView signature) const;

    static auto fields(auto& self) { return std::tie(self.modulus, self.samples); }
};

[[nodiscard]] InviteSecret make_invite_secret();
[[nodiscard]] InviteKey public_key_of(InviteSecret const& secret);
[[nodiscard]] Result<BlindSignature> sign_blindly(InviteSecret const& secret, BlindedInvite const& blinded);

} // namespace quid::admission
