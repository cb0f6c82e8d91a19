// What the tracker's client needs of the BitTorrent client beside it.
#pragma once

#include "quid/daemon/http/url.hpp"
#include "quid/daemon/tracker/swarm.hpp"

#include <map>
#include <memory>
#include <optional>
#include <stop_token>

namespace quid::tracker {

enum class Role : std::uint8_t {
    wanting,
    /// It has all that it wants, and not the whole torrent.
    partial,
    seeding,
    last = seeding
};

struct Presence {
    /// Zero if it takes no connections, as behind a proxy.
    std::uint16_t port = 0;
    /// On its own network, for members behind the same router. It may be empty.
    std::string local_address;
    bool speaks_utp = true;
    /// How many TCP connections have come from the addresses given to `expect_probe`.
    std::uint64_t probes_heard = 0;
    /// The paid torrents that are running.
    std::map<TorrentId, Role> torrents;
    /// Those of them that want peers now: they have none, or the user has asked.
    std::vector<TorrentId> lonely;
    /// Grows each time that the user asks, which may be for a torrent that was lonely already.
    std::uint64_t reannounces = 0;
    /// Those of `torrents` in which a patron is looking for the seeders.
    std::vector<TorrentId> seeking;
};

enum class Way : std::uint8_t { tcp, utp, last = utp };

struct Contact {
    /// With an IP address.
    http::Endpoint endpoint;
    /// With uTP, the peer is behind a NAT, and has been told to dial us at the same time.
    Way way = Way::tcp;
};

/// Announces under a random hash by BEP 15, from the socket that carries uTP. So the tracker sees which port a NAT has
/// given that socket, on IPv4 and IPv6.
struct Beacon {
    http::Endpoint tracker;
    FixedBytes<struct BeaconIdTag, 20> id;

    bool operator==(Beacon const&) const = default;
};

/// Whether other members can connect to this one.
enum class Reach : std::uint8_t {
    unknown,
    direct,
    /// The tracker knows its port for uTP, and has both sides dial.
    through_nat,
    /// It meets only members whom it can dial.
    outgoing_only,
    last = outgoing_only
};

struct Status {
    Reach reach = Reach::unknown;
    /// Of the tracker. Empty while none is used.
    std::string url;
    /// Why the last request failed, in words for the user.
    std::string problem;
    std::optional<Instant> last_announce;
    /// For the torrents that were announced.
    std::map<TorrentId, Headcount> counts;
};

/// The client calls these from its own threads.
class LocalPeer {
public:
    virtual ~LocalPeer() = default;

    /// Null while the user has switched the tracker off. It gives the same object until something changes.
    [[nodiscard]] virtual std::shared_ptr<Presence const> presence() = 0;
    /// Returns after that time, or sooner if the presence may have changed since it was last asked for.
    virtual void await_change(Duration longest, std::stop_token const& stop) = 0;
    virtual void meet(TorrentId const& torrent, std::vector<Contact> const& contacts) = 0;
    /// Announces at once, and then often enough to keep a NAT's mapping. Nothing stops it.
    virtual void aim_beacon(std::optional<Beacon> const& beacon) = 0;
    /// The tracker is about to connect from one of these addresses, and to hang up at once.
    virtual void expect_probe(std::vector<std::string> const& addresses) = 0;
    virtual void report(Status status) = 0;
};

} // namespace quid::tracker
