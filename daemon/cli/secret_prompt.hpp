#pragma once

#include "quid/base/bytes.hpp"

namespace quid::cli {

constexpr std::size_t longest_secret = 16 << 10;

enum class SecretEnd : std::uint8_t { empty_line, first_line };

/// Its first line, or else all of standard input, which on a terminal ends at an empty line. Typing is not shown.
[[nodiscard]] Result<Bytes> read_secret(std::string_view prompt, SecretEnd end = SecretEnd::empty_line);

} // namespace quid::cli
