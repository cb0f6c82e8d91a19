// Hashing many messages of one length at once. With AVX-512 that is several times faster than one after another.
#pragma once

#include "quid/base/hash.hpp"
#include "quid/base/streaming.hpp"

namespace quid {

constexpr std::size_t hash_lanes = 16;
using Sha1Digest = std::array<std::uint8_t, 20>;

/// SHA-256 of each block. The last may be shorter.
[[nodiscard]] std::vector<Digest> sha256_of_blocks(ByteView data, std::size_t block_bytes);

/// SHA-1 of up to `hash_lanes` messages that arrive in parts.
class Sha1Lanes {
public:
    Sha1Lanes(std::size_t messages, std::size_t bytes_each);

    /// The next part of each message, in a row and all of one length. That is a multiple of 64, but for the last.
    void add(ByteView parts);
    [[nodiscard]] std::vector<Sha1Digest> finish();

private:
    std::size_t messages_;
    std::size_t bytes_each_;
    /// Empty if the lanes are used.
    std::vector<Hasher> hashers_;
    std::array<std::array<std::uint32_t, hash_lanes>, 5> state_{};
};

} // namespace quid
