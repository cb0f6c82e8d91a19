#include "quid/cashlib/arbiter/admission.hpp"

#include "quid/cashlib/community/pass.hpp"
#include "quid/cashlib/ecash/setup.hpp"

namespace quid::arbiter {
namespace {

/// A contract's pass is that of the day of its order, which comes before the lot and its offer.
constexpr Duration longest_order = std::chrono::days(2);

} // namespace

std::shared_ptr<community::Charter const> Admission::newest_charter() {
    auto known = [&] {
        std::scoped_lock const lock(mutex_);
        return charter_;
    }();
    for (auto page = source_(known ? known->version() : 0); !page.empty(); page = source_(known->version())) {
        auto longer = known ? *known : community::Charter(page.front().value.id(), scheme_.primitives());
        for (auto const& version : page) {
            or_throw(longer.add(version));
        }
        known = std::make_shared<community::Charter const>(std::move(longer));
    }
    std::scoped_lock const lock(mutex_);
    if (known && (!charter_ || charter_->version() < known->version())) {
        charter_ = std::move(known);
    }
    return charter_;
}

Result<std::shared_ptr<community::Charter const>>
Admission::charter(std::function<bool(community::Charter const&)> const& suffices) {
    if (std::scoped_lock const lock(mutex_); charter_ && suffices(*charter_)) {
        return charter_;
    }
    if (auto newest = newest_charter()) {
        return newest;
    }
    return fail_for_now("the arbiter does not know its community yet: its operator has to run `quid arbiter join`");
}

tl::unexpected<Error> Admission::put_off() {
    ++put_off_;
    return fail_for_now("the arbiter has not yet got the community's newest parameters from the bank");
}

Result<AdmittedSetup> Admission::check_setup(EncodedSetup const& encoded) {
    QUID_TRY(setup, decode<ecash::Setup>(encoded));
    QUID_TRY(known, charter([&](auto const& at_hand) { return setup.parameters_version <= at_hand.version(); }));
    // A version that has not reached us most likely kept the windows, and a dispute should not wait for the bank.
    bool const is_newer = setup.parameters_version > known->version();
    QUID_TRY(parameters, known->at(is_newer ? known->version() : setup.parameters_version));
    bool const has_other_windows = encode(setup.windows) != encode(parameters->windows);
    // No version changes the arbiter's keys.
    if (setup.arbiter_key != parameters->arbiter.barter_key ||
        (has_other_windows && !(is_newer && community::check_windows(setup.windows)))) {
        return fail("the setup's windows or arbiter are not the community's");
    }
    return AdmittedSetup{setup.facts(id_of(encoded)), has_other_windows};
}

Result<> Admission::check_pass(Instant now, ShownPass const& pass, PassScope scope, Claim const& claim) {
    // A contract was made no earlier than this by the calendar, however long the arbiter has been down since. Later
    // days need no limit: the bank signs only a few ahead.
    auto const offered = std::min(claim.terms.deadline - claim.windows.claim, now);
    auto const earliest = offered + docket_.store->least_lag().value_or(Duration());
    if (pass.day < community::day_at(earliest - longest_order)) {
        return fail_for_now("the pass is older than the contract");
    }
    QUID_TRY(known, charter([&](auto const& at_hand) { return at_hand.key(pass.key) != nullptr; }));
    if (known->key(pass.key) == nullptr) {
        return put_off();
    }
    return community::check_pass(scheme_, *known, pass, scope, claim_pass_context(claim.id));
}

Result<> Admission::check_room(Claim const& claim) const {
    auto const usage = docket_.store->usage_of(claim.opener);
    if (usage.undecided >= docket_.limits.quota) {
        return fail_for_now("this member has {} claims open, which is the most", usage.undecided);
    }
    auto const allowance = docket_.limits.allowance_bytes;
    bool const is_paid_for = !claim.terms.return_goods && claim.terms.price > Credits{};
    if (usage.bytes >= (is_paid_for ? allowance : allowance_for_any_claim(allowance))) {
        return fail_for_now("this member has opened as many claims as one can in a week");
    }
    return {};
}

} // namespace quid::arbiter
