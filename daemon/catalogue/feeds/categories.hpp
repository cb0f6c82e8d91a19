// Newznab's standard categories, as far as an entry's tags and name can tell them apart.
#pragma once

#include "quid/daemon/catalogue/copy/media.hpp"

namespace quid::catalogue {

/// Any, if none is asked for.
[[nodiscard]] Media media_in_categories(std::vector<std::int64_t> const& asked);
/// Prowlarr drops a result that has no category, or none of those that it asked for. So these include the asked ones
/// that the entry may belong to.
[[nodiscard]] std::vector<std::int64_t> categories_of(Media media, std::vector<std::int64_t> const& asked);
/// As the capabilities list them.
[[nodiscard]] std::string categories_as_xml();

} // namespace quid::catalogue
