// The tracker and its client measure only lengths of time, so neither minds how a machine's clock is set.
#pragma once

#include "quid/base/time.hpp"
#include "quid/base/token_bucket.hpp"
#include "quid/base/uptime.hpp"

namespace quid::tracker {

using Moment = Uptime::time_point;

} // namespace quid::tracker
