#include "quid/cashlib/wallet/bank_clock.hpp"

#include "quid/cashlib/community/parameters.hpp"

namespace quid::wallet {

void BankClock::note_step(Duration step) {
    // A clock may be set in several steps, such as the date and then the hour.
    if (bank_ahead_ > Duration() ? step > bank_ahead_ / 2 : step < bank_ahead_ / 2) {
        bank_ahead_ = {};
    }
}

bool BankClock::is_wrong() const {
    return error() > community::clock_tolerance;
}

std::optional<Instant> BankClock::time(Instant now) const {
    if (error() > largest_correction) {
        return std::nullopt;
    }
    // A shift that the user is not told of moves nothing. The margin around midnight covers it.
    return is_wrong() ? now + bank_ahead_ : now;
}

} // namespace quid::wallet
