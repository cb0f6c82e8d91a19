// Swarm: a patron's round of wages.
#include "quid/p2p/trader/market.hpp"

namespace quid::p2p {

void Swarm::gather_seeders() {
    if (!wages_) {
        wages_.emplace();
        changed();
    }
}

void Swarm::pay_wages(Instant now, Payroll const& payroll) {
    if (wages_ && is_open() && !winding_down_since_) {
        wages_->pay(now, *view_, sessions_, payroll, market_.left_today().value_or(payroll.purse));
    } else if (wages_) {
        wages_->end(now, contracts_);
    }
    changed();
}

std::optional<WageReport> Swarm::wage_report() const {
    return wages_ ? std::optional(wages_->report()) : std::nullopt;
}

std::optional<WageReport> Swarm::end_wages(Instant now) {
    if (wages_) {
        wages_->end(now, contracts_);
    }
    auto report = wage_report();
    wages_.reset();
    changed();
    return report;
}

void Swarm::wage_was_paid(Counterpart const& seeder) {
    if (wages_) {
        wages_->wage_was_paid(seeder);
    }
}

} // namespace quid::p2p
