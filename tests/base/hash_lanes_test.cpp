#include "quid/base/hash_lanes.hpp"
#include "quid/tests/support/catch.hpp"

#include <random>

namespace quid::test {
namespace {

Bytes seeded_bytes(std::size_t size) {
    std::mt19937 dice(size);
    Bytes bytes(size);
    std::ranges::generate(bytes, [&] { return static_cast<std::uint8_t>(dice()); });
    return bytes;
}

} // namespace

TEST_CASE("Blocks that are hashed side by side get OpenSSL's hashes") {
    auto const block = GENERATE(as<std::size_t>(), 64, 100, 16 << 10);
    auto const whole_blocks = GENERATE(as<std::size_t>(), 0, 1, 5, 6, 15, 16, 17, 39);
    auto const data = seeded_bytes(whole_blocks * block + GENERATE(0, 1, 63));
    std::vector<Digest> expected;
    for (std::size_t start = 0; start < data.size(); start += block) {
        expected.push_back(sha256(ByteView(data).subspan(start, std::min(block, data.size() - start))));
    }
    CHECK((sha256_of_blocks(data, block) == expected));
}

TEST_CASE("Messages that are hashed side by side, in parts, get OpenSSL's SHA-1") {
    auto const messages = GENERATE(as<std::size_t>(), 1, 5, 6, 11, 16);
    auto const length = GENERATE(as<std::size_t>(), 64, 1000, 4160);
    auto const data = seeded_bytes(messages * length);
    Sha1Lanes lanes(messages, length);
    for (std::size_t start = 0; start < length; start += 256) {
        Bytes parts;
        for (std::size_t message = 0; message < messages; ++message) {
            std::copy_n(&data[message * length + start], std::min<std::size_t>(256, length - start),
                        back_inserter(parts));
        }
        lanes.add(parts);
    }
    auto const hashes = lanes.finish();
    REQUIRE(hashes.size() == messages);
    for (std::size_t message = 0; message < messages; ++message) {
        CHECK(hashes[message] == sha1(ByteView(data).subspan(message * length, length)));
    }
}

} // namespace quid::test
