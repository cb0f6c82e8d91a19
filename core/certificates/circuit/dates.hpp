#pragma once

#include "quid/base/time.hpp"
#include "quid/certificates/circuit/der.hpp"

namespace quid::cert {

/// Dates are compared as the decimal numbers YYYYMMDDhhmmss, which have fewer bits than this.
constexpr std::size_t bits_of_a_date = 47;

[[nodiscard]] Element date_number(Instant time);
/// Takes a UTCTime or a GeneralizedTime, and requires that the calendar has it.
[[nodiscard]] Wire take_date(Circuit& circuit, DerReader& reader);

} // namespace quid::cert
