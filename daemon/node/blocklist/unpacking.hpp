#pragma once

#include "quid/base/result.hpp"

#include <string_view>

namespace quid::node {

/// The text of a list that may be gzip, and may have been saved as UTF-16. Only its ASCII letters are kept intact.
[[nodiscard]] Result<std::string> unpack_list(std::string_view contents, std::size_t limit);

} // namespace quid::node
