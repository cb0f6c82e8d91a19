// The community's rules for passes: which keys and which days count.
#pragma once

#include "quid/cashlib/community/parameters.hpp"
#include "quid/cashlib/ecash/pass.hpp"

namespace quid::community {

/// Wallets hold passes for this many days after today, so that trade outlasts a bank that is down.
constexpr int pass_days_ahead = 3;
/// This close to midnight, a pass of the day on its other side is good too.
constexpr Duration midnight_margin = std::chrono::hours(2);

/// Days begin at midnight UTC.
[[nodiscard]] Day day_at(Instant time);
[[nodiscard]] Instant start_of(Day day);
/// Whether a pass of this day is good at this time.
[[nodiscard]] bool is_current(Day day, Instant time);

/// The key under which every member shows this day's pass. A shown pass names its key, so one that differed from the
/// others' would tell the bank whose it is.
[[nodiscard]] ecash::BankKey const& pass_key(Parameters const& parameters, Day day);

/// Accepts any key that some version of the parameters lists, and leaves the day to the caller. A false proof is the
/// peer's fault. An unknown key is worth another try, since the charter may be behind.
[[nodiscard]] Result<> check_pass(ecash::Scheme& scheme, Charter const& charter, ShownPass const& pass, PassScope scope,
                                  Digest const& context);

} // namespace quid::community
