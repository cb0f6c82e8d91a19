#include "quid/daemon/tracker/client.hpp"

#include "quid/daemon/tracker/member/announcer.hpp"
#include "quid/daemon/tracker/member/census_reader.hpp"

namespace quid::tracker {

struct Client::Parts {
    Parts(guests::Credentials const& credentials, http::RouteSource peer_route, http::RouteSource bank_route,
          Locator named_tracker, LocalPeer& peer)
        : bearings(credentials, std::move(named_tracker)),
          for_announces{{PassScope::tracker, credentials}, bearings, std::move(peer_route), peer},
          for_census{{PassScope::catalogue_reader, credentials}, bearings, std::move(bank_route), peer} {}

    Bearings bearings;
    /// Under two pseudonyms, so that the tracker cannot tell whose the reads are that come through Tor.
    Outfit for_announces;
    Outfit for_census;
    CensusReader reader{for_census};
    std::optional<Announcer> announcer{std::in_place, for_announces, for_census.route};
    std::once_flag stopped;
};

Client::Client(guests::Credentials const& credentials, http::RouteSource peer_route, http::RouteSource bank_route,
               Locator named_tracker, LocalPeer& peer)
    : parts_(std::make_unique<Parts>(credentials, std::move(peer_route), std::move(bank_route),
                                     std::move(named_tracker), peer)) {}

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
