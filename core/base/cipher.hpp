// X25519, AES-256-GCM and AES-256-CTR.
#pragma once

#include "quid/base/bytes.hpp"

namespace quid {

/// Any 32 bytes: make one with `random_value` or `derive`.
using AgreementSecret = FixedSecret<struct AgreementSecretTag>;
using AgreementKey = FixedBytes<struct AgreementKeyTag>;
using SharedSecret = FixedSecret<struct SharedSecretTag>;

[[nodiscard]] AgreementKey agreement_key(AgreementSecret const& secret);
/// Refuses the keys of small order, which would fix the result.
[[nodiscard]] Result<SharedSecret> agree(AgreementSecret const& ours, AgreementKey const& theirs);

using SealingKey = FixedSecret<struct SealingKeyTag>;

/// Authenticated encryption. A key must never seal twice under one `number`.
[[nodiscard]] Bytes seal(SealingKey const& key, std::uint64_t number, ByteView plaintext);
[[nodiscard]] Result<SecretBytes> unseal(SealingKey const& key, std::uint64_t number, ByteView sealed);

using StreamKey = FixedSecret<struct StreamKeyTag>;

/// Encrypts or decrypts with stream number `stream` of a key. `output` is as long as `input`, and may be the same.
void apply_stream(StreamKey const& key, std::uint64_t stream, ByteView input, MutableByteView output);

} // namespace quid
