// A log that a lasting fault cannot flood.
#pragma once

#include <memory>

namespace spdlog::sinks {
class sink;
}

namespace quid::services {

/// Passes each warning or error on to `log` once a minute at most, and then says how often it was held back.
[[nodiscard]] std::shared_ptr<spdlog::sinks::sink> without_repeats(std::shared_ptr<spdlog::sinks::sink> log);

} // namespace quid::services
