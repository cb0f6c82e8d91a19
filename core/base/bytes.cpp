#include "quid/base/bytes.hpp"

#include <boost/algorithm/hex.hpp>
#include <openssl/crypto.h>

namespace quid {

void wipe(void* memory, std::size_t size) noexcept {
    OPENSSL_cleanse(memory, size);
}

bool equal_secrets(ByteView a, ByteView b) {
    return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string to_hex(ByteView bytes) {
    std::string text;
    boost::algorithm::hex_lower(bytes.begin(), bytes.end(), std::back_inserter(text));
    return text;
}

Result<Bytes> from_hex(std::string_view text) {
    try {
        Bytes bytes;
        boost::algorithm::unhex(text.begin(), text.end(), std::back_inserter(bytes));
        return bytes;
    } catch (boost::algorithm::hex_decode_error const&) {
        return fail("expected pairs of hexadecimal digits");
    }
}

} // namespace quid
