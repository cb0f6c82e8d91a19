// Feeds as sites really write them, made into what an XML parser accepts.
#pragma once

#include <string>
#include <string_view>

namespace quid::node::rss {

/// UTF-8 without a declaration. It mends a wrong encoding, HTML's entities, a bare `&` and control characters. No
/// reference to an entity of the document's own is left, so none can expand. `content_type` is the HTTP header.
[[nodiscard]] std::string mended_xml(std::string_view body, std::string_view content_type);

/// For text that was escaped once more than it should be. What is no reference stays.
[[nodiscard]] std::string without_references(std::string_view text);

} // namespace quid::node::rss
