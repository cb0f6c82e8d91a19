#pragma once

#include "quid/base/codec.hpp"

namespace quid {

using Digest = FixedBytes<struct DigestTag>;

[[nodiscard]] Digest sha256(ByteView data);
/// Only for the piece hashes of BitTorrent v1.
[[nodiscard]] std::array<std::uint8_t, 20> sha1(ByteView data);

/// The first byte of all that is hashed, and so of all that is signed or derived. Recovery phrases, accounts and coins
/// depend on it: it never changes. A hash that must change gets a new label.
constexpr std::uint8_t hash_prefix = 1;

/// SHA-256 of encoded values. Each purpose has its own label, so that no hash can stand in for another.
template <class Id = Digest, class... T>
[[nodiscard]] Id hash_of(std::string_view label, T const&... values) {
    Writer input;
    input.write(hash_prefix, std::string(label), values...);
    return Id{sha256(std::move(input).take()).bytes};
}

/// HKDF with SHA-256.
void hkdf(ByteView secret, ByteView context, MutableByteView output);

/// A FixedSecret or FixedBytes that follows from a secret, a label and any further values.
template <class Key, class... T>
[[nodiscard]] Key derive(ByteView secret, std::string_view label, T const&... values) {
    Key key;
    hkdf(secret, hash_of(label, values...), key.bytes);
    return key;
}

} // namespace quid
