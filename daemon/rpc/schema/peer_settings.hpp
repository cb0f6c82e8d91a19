// The checks of the settings for blocklists and trackers. Each returns the usual form, or throws rpc::BadArgument.
#pragma once

#include "quid/daemon/rpc/value.hpp"

namespace quid::api {

/// An http or https URL, an absolute path, or nothing.
[[nodiscard]] std::string blocklist_source(rpc::Value const& value);
/// A URL on each line, and an empty line between tiers. URLs that share a line get a tier each.
[[nodiscard]] std::string tracker_lines(rpc::Value const& value);

} // namespace quid::api
