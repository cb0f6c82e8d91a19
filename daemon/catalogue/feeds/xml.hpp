#pragma once

#include <string>

namespace quid::catalogue {

/// Any bytes, as the text of an element or of an attribute in double quotes. What XML forbids becomes U+FFFD.
[[nodiscard]] std::string as_xml(std::string_view text);

} // namespace quid::catalogue
