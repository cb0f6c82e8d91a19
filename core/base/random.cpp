#include "quid/base/random.hpp"

#include "quid/base/openssl.hpp"

#include <openssl/rand.h>

#include <bit>

namespace quid {

void fill_random(MutableByteView output) {
    check_openssl(RAND_priv_bytes_ex(nullptr, output.data(), output.size(), 0));
}

SecureGenerator::result_type SecureGenerator::operator()() const {
    std::array<std::uint8_t, sizeof(result_type)> raw{};
    fill_random(raw);
    return std::bit_cast<result_type>(raw);
}

} // namespace quid
