#pragma once

#include <optional>
#include <string_view>

namespace quid::node {

/// By the end of its name, and only for video and sound. No type is named in which a browser would run a script.
[[nodiscard]] std::optional<std::string_view> media_type_of(std::string_view file_name);

} // namespace quid::node
