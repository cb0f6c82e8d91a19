#include "quid/cashlib/community/pasted.hpp"

#include "quid/base/hash.hpp"

namespace quid::community {
namespace {

constexpr std::size_t checksum_bytes = 4;

Bytes checksum_of(ByteView payload, std::string const& about) {
    auto const digest = hash_of("quid checksum", about, to_bytes(payload));
    return to_bytes(ByteView(digest).first(checksum_bytes));
}

} // namespace

std::string without_wrapping(std::string_view pasted) {
    std::string text(pasted);
    std::erase_if(text, [](char letter) {
        return letter <= ' ' || letter > '~' || std::string_view("\"'`<>").find(letter) != std::string_view::npos;
    });
    return text;
}

std::string to_checked_hex(ByteView payload, std::string const& about) {
    return to_hex(payload) + to_hex(checksum_of(payload, about));
}

Result<Bytes> from_checked_hex(std::string_view text, std::string const& about) {
    QUID_TRY(bytes, from_hex(text));
    auto const payload = ByteView(bytes).first(bytes.size() - std::min(bytes.size(), checksum_bytes));
    if (!std::ranges::equal(ByteView(bytes).subspan(payload.size()), checksum_of(payload, about))) {
        return fail("the checksum is wrong");
    }
    return to_bytes(payload);
}

} // namespace quid::community
