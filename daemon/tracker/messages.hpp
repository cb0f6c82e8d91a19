// What a daemon and its community's tracker say to each other. Requests travel in a guest's envelope.
//
// A daemon's *visit* begins with Hello and a whole Announce, and lasts for as long as it keeps a Listen waiting.
#pragma once

#include "quid/cashlib/community/server.hpp"
#include "quid/daemon/tracker/address.hpp"
#include "quid/daemon/tracker/census.hpp"
#include "quid/daemon/tracker/local_peer.hpp"

namespace quid::tracker {

using BeaconId = decltype(Beacon::id);

/// Carries a guest's envelope, and its reply.
constexpr std::string_view request_path = "/tracker";

/// For one daemon. They fit one request.
constexpr std::size_t max_torrents = 20'000;
constexpr std::size_t max_request_bytes = std::size_t{400} << 10;
constexpr std::size_t max_reply_bytes = std::size_t{1} << 20;
/// In one reply.
constexpr std::size_t max_introductions = 4096;
constexpr std::size_t census_page_rows = 32'768;
/// The torrents of all daemons together.
constexpr std::size_t max_places = 4'000'000;
constexpr Duration longest_hold = std::chrono::minutes(4);

/// Answered with a Greeting. Repeating it asks for another probe.
struct Hello {
    std::uint16_t port = 0;
    std::optional<Address> local_address;
    bool speaks_utp = false;
    BeaconId beacon;

    static auto fields(auto& self) { return std::tie(self.port, self.local_address, self.speaks_utp, self.beacon); }
};

enum class Need : std::uint8_t {
    nothing,
    peers,
    /// The last introductions led nowhere, so the less likely ways are tried too.
    peers_by_any_way,
    last = peers_by_any_way
};

struct Item {
    SwarmTag swarm;
    /// Nothing leaves the swarm.
    std::optional<Role> role;
    Need need = Need::nothing;
    /// A patron meets those who offer the torrent, though it does not want it.
    bool seeks_seeders = false;

    static auto fields(auto& self) { return std::tie(self.swarm, self.role, self.need, self.seeks_seeders); }
};

/// Answered with News.
struct Announce {
    /// One more than that of the last, unless this is whole. So one that was lost or overtaken is noticed.
    std::uint64_t number = 0;
    /// If so, the daemon leaves every swarm that is not listed.
    bool is_whole = false;
    /// It has noticed a probe.
    bool is_reachable = false;
    BoundedList<Item, max_torrents> items;

    static auto fields(auto& self) { return std::tie(self.number, self.is_whole, self.is_reachable, self.items); }
};

/// Answered with News if there is any. If not, the answer is AskAgain, and is held back until there is, or for `hold`.
struct Listen {
    Duration hold{};

    static auto fields(auto& self) { return std::tie(self.hold); }
};

/// Answered with empty News.
struct Goodbye {
    static auto fields(auto& /*self*/) { return std::tie(); }
};

/// How far a reader has come. Each change of a count has the next version.
struct Bookmark {
    /// Differs at each start of a tracker, and is never zero.
    std::uint64_t run = 0;
    /// The newest version when the reader began. It has no swarm that had emptied by then.
    std::uint64_t began = 0;
    std::uint64_t version = 0;

    static auto fields(auto& self) { return std::tie(self.run, self.began, self.version); }
};

/// Answered with a CensusPage. It needs no visit, and alone may come under PassScope::catalogue_reader.
struct ReadCensus {
    Bookmark from;

    static auto fields(auto& self) { return std::tie(self.from); }
};

using Request = std::variant<Hello, Announce, Listen, Goodbye, ReadCensus>;

struct Greeting {
    /// Where the request came from.
    Address seen_at;
    /// The tracker is about to connect to the port. It never says what came of that.
    bool will_probe = false;
    /// For a daemon without a port, which is behind a proxy and looks up no name.
    std::optional<Address> tracker_at;

    static auto fields(auto& self) { return std::tie(self.seen_at, self.will_probe, self.tracker_at); }
};

struct Dial {
    /// Nothing stands for the tracker's own address.
    std::optional<Address> address;
    std::uint16_t port = 0;
    Way way = Way::tcp;

    bool operator==(Dial const&) const = default;
    static auto fields(auto& self) { return std::tie(self.address, self.port, self.way); }
};

struct Introduction {
    TagStart swarm{};
    Dial dial;

    static auto fields(auto& self) { return std::tie(self.swarm, self.dial); }
};

struct News {
    BoundedList<Introduction, max_introductions> introductions;
    /// Of the daemon's own swarms.
    BoundedList<CensusRow, max_torrents> counts;
    /// Of the census. Replies on two connections may overtake each other.
    std::uint64_t version = 0;
    bool hears_beacon = false;

    static auto fields(auto& self) {
        return std::tie(self.introductions, self.counts, self.version, self.hears_beacon);
    }
};

struct AskAgain {
    static auto fields(auto& /*self*/) { return std::tie(); }
};

struct CensusPage {
    /// The reader must drop what it has.
    bool starts_anew = false;
    BoundedList<CensusRow, census_page_rows> rows;
    Bookmark next;
    bool has_more = false;

    static auto fields(auto& self) { return std::tie(self.starts_anew, self.rows, self.next, self.has_more); }
};

/// The tracker has no such visit, as after a restart. The daemon begins another.
struct Forgotten {
    static auto fields(auto& /*self*/) { return std::tie(); }
};

/// The answer of a bank's server to every request, while the community's tracker runs apart.
struct Elsewhere {
    community::Server tracker;

    static auto fields(auto& self) { return std::tie(self.tracker); }
};

using Reply = std::variant<Greeting, News, AskAgain, CensusPage, Forgotten, Elsewhere>;

} // namespace quid::tracker
