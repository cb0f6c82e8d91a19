#pragma once

#include <string>

namespace quid::node {

class Library;

/// In Prometheus's text format. No torrent is named, so the page stays small and private.
[[nodiscard]] std::string metrics_of(Library& library);

} // namespace quid::node
