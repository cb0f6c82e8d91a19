// The time by which a wallet tells the day of its passes.
#pragma once

#include "quid/base/time.hpp"

#include <optional>

namespace quid::wallet {

/// Our own clock, corrected by the bank's signed date within limits. The bank can sign another date for each member,
/// and would know a member's pseudonym by a day that nobody else shows.
class BankClock {
public:
    /// Covers a machine that is set to the wrong time zone.
    static constexpr Duration largest_correction = std::chrono::hours(15);

    void take_date(Instant now, Instant date) { bank_ahead_ = date - now; }
    /// Our clock has moved by this much since we last looked. If that may have put it right, the bank's date is
    /// forgotten.
    void note_step(Duration step);

    [[nodiscard]] Duration error() const { return std::chrono::abs(bank_ahead_); }
    [[nodiscard]] bool is_wrong() const;
    /// Nothing while the two clocks are too far apart.
    [[nodiscard]] std::optional<Instant> time(Instant now) const;

private:
    Duration bank_ahead_{};
};

} // namespace quid::wallet
