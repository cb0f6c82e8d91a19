#include "quid/cashlib/community/pass.hpp"

#include "quid/cashlib/ecash/scheme.hpp"

namespace quid::community {

Day day_at(Instant time) {
    auto const days = std::chrono::floor<std::chrono::days>(time).time_since_epoch().count();
    return static_cast<Day>(std::clamp<std::int64_t>(days, 0, static_cast<std::int64_t>(Day::last)));
}

Instant start_of(Day day) {
    return Instant(std::chrono::days(static_cast<std::uint32_t>(day)));
}

bool is_current(Day day, Instant time) {
    return day_at(time - midnight_margin) <= day && day <= day_at(time + midnight_margin);
}

ecash::BankKey const& pass_key(Parameters const& parameters, Day day) {
    // No pass that was fetched before the rotation is for a later day.
    bool const keeps_old_key = start_of(day) < parameters.era.since + std::chrono::days(pass_days_ahead + 1);
    return keeps_old_key ? parameters.bank_keys.front() : parameters.bank_keys.back();
}

Result<> check_pass(ecash::Scheme& scheme, Charter const& charter, ShownPass const& pass, PassScope scope,
                    Digest const& context) {
    auto const* const key = charter.key(pass.key);
    if (key == nullptr) {
        return fail_for_now("the pass is under a bank key that is not known here");
    }
    return or_blame(scheme.check_pass(*key, {charter.id(), pass.day, scope, context}, pass.pseudonym, pass.proof));
}

} // namespace quid::community
