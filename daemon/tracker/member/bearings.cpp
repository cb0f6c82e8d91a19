#include "quid/daemon/tracker/member/bearings.hpp"

namespace quid::tracker {

std::optional<Destination> Bearings::current() {
    std::scoped_lock const lock(mutex_);
    if (auto const now = Uptime::now(); now >= next_look_ || !named_) {
        next_look_ = now + std::chrono::seconds(1);
        auto const parameters = credentials_.parameters();
        if (!parameters) {
            named_.reset();
            return std::nullopt;
        }
        bank_ = parameters->bank;
        Destination const named{parameters->id(), named_tracker_().value_or(bank_)};
        if (std::exchange(named_, named) != named) {
            redirected_.reset();
        }
    }
    return Destination{named_->community, redirected_.value_or(named_->tracker)};
}

void Bearings::redirect(community::Server const& from, community::Server const& to) {
    std::scoped_lock const lock(mutex_);
    if (from == bank_ && community::clean_url(to.url).value_or("?") == to.url) {
        redirected_ = to;
    }
}

void Bearings::doubt(community::Server const& tracker) {
    std::scoped_lock const lock(mutex_);
    if (redirected_ == tracker) {
        redirected_.reset();
    }
}

} // namespace quid::tracker
