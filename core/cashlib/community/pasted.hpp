// Text that people pass on by hand.
#pragma once

#include "quid/base/text.hpp"

namespace quid::community {

/// Drops spaces, line breaks, quotes, angle brackets and all that is not ASCII, such as a byte order mark.
[[nodiscard]] std::string without_wrapping(std::string_view pasted);

/// Hex with a checksum that also covers `about`.
[[nodiscard]] std::string to_checked_hex(ByteView payload, std::string const& about);
[[nodiscard]] Result<Bytes> from_checked_hex(std::string_view text, std::string const& about);

} // namespace quid::community
