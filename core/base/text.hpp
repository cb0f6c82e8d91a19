// Text that users type, and text that they are shown.
#pragma once

#include "quid/base/bytes.hpp"
#include "quid/base/time.hpp"

namespace quid {

[[nodiscard]] std::string_view trim(std::string_view text);
/// Changes ASCII letters only.
[[nodiscard]] std::string lower_case(std::string_view text);
/// The parts between separators, empty ones included.
[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);

[[nodiscard]] Result<std::int64_t> parse_integer(std::string_view text, std::int64_t least, std::int64_t most);
/// Bytes, as in "65536", "64K" or "4 MiB". Units are powers of 1024.
[[nodiscard]] Result<std::int64_t> parse_size(std::string_view text);
/// As in "500ms", "30s", "10m", "1h" or "7d".
[[nodiscard]] Result<Duration> parse_duration(std::string_view text);

/// "1.5 MiB"
[[nodiscard]] std::string format_size(std::int64_t bytes);
/// "2h 5m"
[[nodiscard]] std::string format_duration(Duration duration);

/// Text from a stranger, made fit for one line of a terminal or a log. Control characters, marks that reorder text
/// and broken UTF-8 each become U+FFFD.
[[nodiscard]] std::string printable(std::string_view text);

[[nodiscard]] std::string to_base64(ByteView bytes);
/// Skips line breaks.
[[nodiscard]] Result<Bytes> from_base64(std::string_view text);

} // namespace quid
