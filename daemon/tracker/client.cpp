#include "quid/daemon/tracker/client.hpp"

#include "quid/daemon/tracker/member/announcer.hpp"
#include "quid/daemon/tracker/member/census_reader.hpp"

namespace quid::tracker {

struct Client::Parts {
    Parts(guests::Credentials const& credentials, http::RouteSource route, Locator named_tracker, LocalPeer& peer)
        : outfit{{PassScope::tracker, credentials}, {credentials, std::move(named_tracker)}, std::move(route), peer} {}

    Outfit outfit;
    CensusReader reader{outfit};
    std::optional<Announcer> announcer{std::in_place, outfit};
    std::once_flag stopped;
};

Client::Client(guests::Credentials const& credentials, http::RouteSource route, Locator named_tracker, LocalPeer& peer)
    : parts_(std::make_unique<Parts>(credentials, std::move(route), std::move(named_tracker), peer)) {}

Client::~Client() {
    stop();
}

std::shared_ptr<Census const> Client::census(Duration max_age, Duration longest_wait) {
    return parts_->reader.get(max_age, longest_wait);
}

void Client::stop() {
    std::call_once(parts_->stopped, [this] {
        parts_->reader.stop();
        parts_->announcer.reset();
    });
}

} // namespace quid::tracker
