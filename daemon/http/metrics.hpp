// Prometheus's text format.
#pragma once

#include "quid/daemon/http/message.hpp"

#include <cstdint>
#include <map>

namespace quid::http {

/// "quid_" goes in front of the name. One that ends in "_total" is a counter.
[[nodiscard]] std::string metric(std::string_view name, std::string_view help, std::int64_t value);
/// The keys are our own words, so nothing in them is escaped.
[[nodiscard]] std::string metric(std::string_view name, std::string_view help, std::string_view label,
                                 std::map<std::string_view, std::int64_t> const& values);
[[nodiscard]] Response metrics_page(std::string metrics);

} // namespace quid::http
