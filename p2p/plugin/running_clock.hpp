#pragma once

#include "quid/base/time.hpp"

namespace quid::p2p {

/// Trading's `now`. Setting the machine's clock does not move it, and it goes on while the machine sleeps, as the
/// clocks of other members do. It means nothing to users or to another process.
[[nodiscard]] Instant running_clock();

} // namespace quid::p2p
