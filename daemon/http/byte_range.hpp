#pragma once

#include <cstdint>
#include <string_view>

namespace quid::http {

/// The part of a body that a request's Range header asks for.
struct ByteRange {
    enum class Kind { whole, part, past_the_end };
    Kind kind = Kind::whole;
    std::int64_t begin = 0;
    std::int64_t end = 0;

    /// A header that is malformed, or names several ranges, gets the whole body, as RFC 9110 allows.
    [[nodiscard]] static ByteRange asked_by(std::string_view header, std::int64_t size);
    bool operator==(ByteRange const&) const = default;
};

} // namespace quid::http
