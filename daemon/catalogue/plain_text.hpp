// The rules for text that one member writes and all others see. `what` names the text in a refusal.
#pragma once

#include "quid/base/result.hpp"

namespace quid::catalogue {

/// Refuses a blank line, one of more than `longest` bytes, and one that `printable` would change.
[[nodiscard]] Result<> check_line(std::string_view what, std::string_view text, std::size_t longest);
/// The same for any number of lines, which may be blank.
[[nodiscard]] Result<> check_lines(std::string_view what, std::string_view text, std::size_t longest);

/// Text as users type or paste it, with one kind of line end, spaces for tabs, and no space around it.
[[nodiscard]] std::string tidy_text(std::string_view typed);

} // namespace quid::catalogue
