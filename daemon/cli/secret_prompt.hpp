#pragma once

#include "quid/base/bytes.hpp"

namespace quid::cli {

constexpr std::size_t longest_secret = 16 << 10;

/// All of standard input or, on a terminal, the lines up to an empty one, which are not shown as they are typed.
[[nodiscard]] Result<Bytes> read_secret(std::string_view prompt);

} // namespace quid::cli
