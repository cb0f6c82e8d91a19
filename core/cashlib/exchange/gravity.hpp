#pragma once

#include <cstdint>

namespace quid {

/// How much a piece of news matters to the user.
enum class Gravity : std::uint8_t {
    /// For whoever follows the log in detail.
    routine,
    /// Trading left its usual course, and needs no help.
    notable,
    /// Something was lost, or needs the user.
    warning,
};

} // namespace quid
