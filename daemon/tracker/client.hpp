// A daemon's side of its community's tracker.
#pragma once

#include "quid/daemon/guests/guest.hpp"
#include "quid/daemon/http/route.hpp"
#include "quid/daemon/tracker/census.hpp"
#include "quid/daemon/tracker/local_peer.hpp"

namespace quid::tracker {

/// The tracker that the community's profile names. Nothing if that is the bank's server, or if no profile has been
/// read. It is asked about once a second, from the client's threads.
using Locator = std::function<std::optional<community::Server>()>;

/// Announces the peer's torrents and introduces it to other members, from threads of its own. Safe to share between
/// threads.
class Client {
public:
    /// Announces take `peer_route`, since the tracker must see the address that peers will. The census needs no
    /// address, and takes `bank_route`. `peer` must outlive this.
    Client(guests::Credentials const& credentials, http::RouteSource peer_route, http::RouteSource bank_route,
           Locator named_tracker, LocalPeer& peer);
    ~Client();

    /// The counts of all swarms. If the copy is older than `max_age`, it has the changes read, and waits for them for
    /// `longest_wait` at most, and not at all while the tracker is known to fail. Nothing is read unless this asks.
    /// Null if the counts are unknown: none have arrived yet, or the tracker is switched off.
    [[nodiscard]] std::shared_ptr<Census const> census(Duration max_age, Duration longest_wait);

    /// Says goodbye, which takes a second at most, and calls nothing of the peer or the wallet afterwards.
    void stop();

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace quid::tracker
