#include "quid/base/hash_lanes.hpp"

#include "quid/base/hash_lanes_kernel.hpp"

#include <boost/endian/conversion.hpp>

namespace quid {
namespace {

/// A vector costs as much as five or six messages do with the processor's own SHA instructions.
bool suits_lanes(std::size_t messages, std::size_t bytes_each) {
    return messages >= 6 && bytes_each % lanes::block_bytes == 0 && lanes::kernel() != nullptr;
}

/// The lanes beyond `messages` repeat the last.
lanes::Sources sources_in(ByteView parts, std::size_t messages) {
    lanes::Sources sources{};
    for (std::size_t lane = 0; lane < hash_lanes; ++lane) {
        sources.at(lane) = parts.data() + std::min(lane, messages - 1) * (parts.size() / messages);
    }
    return sources;
}

template <std::size_t Size>
std::array<lanes::Words, Size> in_each_lane(std::array<std::uint32_t, Size> const& words) {
    std::array<lanes::Words, Size> state{};
    for (std::size_t word = 0; word < Size; ++word) {
        state.at(word).fill(words.at(word));
    }
    return state;
}

/// For messages of whole blocks, whose padding is one more.
template <std::size_t Size, class Compress, class Hash>
void finish_lanes(std::array<lanes::Words, Size>& state, Compress compress, std::size_t bytes_each,
                  std::span<Hash> hashes) {
    std::array<std::uint8_t, lanes::block_bytes> padding{0x80};
    boost::endian::store_big_u64(&padding[lanes::block_bytes - 8], 8 * std::uint64_t{bytes_each});
    compress(state, sources_in(padding, 1), 1);
    for (std::size_t lane = 0; lane < hashes.size(); ++lane) {
        std::array<std::uint8_t, 4 * Size> bytes{};
        for (std::size_t word = 0; word < Size; ++word) {
            boost::endian::store_big_u32(&bytes.at(4 * word), state.at(word).at(lane));
        }
        hashes[lane] = Hash{bytes};
    }
}

} // namespace

std::vector<Digest> sha256_of_blocks(ByteView data, std::size_t block_bytes) {
    std::vector<Digest> hashes((data.size() + block_bytes - 1) / block_bytes);
    for (std::span rest(hashes); !rest.empty();) {
        auto count = std::min(data.size() / block_bytes, hash_lanes);
        if (suits_lanes(count, block_bytes)) {
            auto state = in_each_lane(lanes::root_fractions<8>(2));
            auto* const compress = lanes::kernel()->sha256;
            compress(state, sources_in(data.first(count * block_bytes), count), block_bytes / lanes::block_bytes);
            finish_lanes(state, compress, block_bytes, rest.first(count));
        } else {
            count = 1;
            rest.front() = sha256(data.first(std::min(block_bytes, data.size())));
        }
        rest = rest.subspan(count);
        data = data.subspan(std::min(count * block_bytes, data.size()));
    }
    return hashes;
}

Sha1Lanes::Sha1Lanes(std::size_t messages, std::size_t bytes_each) : messages_(messages), bytes_each_(bytes_each) {
    if (suits_lanes(messages, bytes_each)) {
        state_ = in_each_lane<5>({0x6745'2301, 0xefcd'ab89, 0x98ba'dcfe, 0x1032'5476, 0xc3d2'e1f0});
    } else {
        std::generate_n(std::back_inserter(hashers_), messages, Hasher::sha1);
    }
}

void Sha1Lanes::add(ByteView parts) {
    auto const size = parts.size() / messages_;
    if (hashers_.empty()) {
        lanes::kernel()->sha1(state_, sources_in(parts, messages_), size / lanes::block_bytes);
    }
    for (std::size_t message = 0; message < hashers_.size(); ++message) {
        hashers_[message].add(parts.subspan(message * size, size));
    }
}

std::vector<Sha1Digest> Sha1Lanes::finish() {
    std::vector<Sha1Digest> hashes(messages_);
    if (hashers_.empty()) {
        finish_lanes(state_, lanes::kernel()->sha1, bytes_each_, std::span(hashes));
    }
    for (std::size_t message = 0; message < hashers_.size(); ++message) {
        hashers_[message].finish(hashes[message]);
    }
    return hashes;
}

} // namespace quid
