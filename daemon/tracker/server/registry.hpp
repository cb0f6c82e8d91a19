// The tracker's rules. They do no I/O and read no clock.
#pragma once

#include "quid/daemon/tracker/server/swarms.hpp"

#include <deque>
#include <random>

namespace quid::tracker {

/// Past either of these, the member's oldest visit ends.
constexpr std::size_t max_visits_per_member = guests::max_tokens_per_member;
constexpr std::size_t max_torrents_per_member = 2 * max_torrents;

/// Daemons that have been woken and are not waiting again yet. The others' news gathers meanwhile, so a crowd that
/// arrives at once cannot cause more requests than the server has room for.
constexpr std::size_t max_awake = 128;

struct Caller {
    Pseudonym member;
    guests::GuestId guest;
    /// Of the connection.
    Address address;
};

/// Nothing in them tells of one member or one torrent.
struct Totals {
    std::size_t daemons = 0;
    std::size_t swarms = 0;
    std::size_t places = 0;
    std::uint64_t introductions = 0;
};

class Registry {
public:
    /// `seed` must be secret, and another at each start.
    explicit Registry(std::uint64_t seed, std::size_t capacity = max_places);

    /// AskAgain must be held back until the guest is among `take_rings`, or for the time that Listen names.
    [[nodiscard]] Result<Reply> answer(Moment now, Caller const& caller, Request const& request);
    /// Says whether the beacon is a visit's. Unless its source is proven, it must be that of the visit's requests.
    bool hear_beacon(BeaconId const& beacon, Socket const& source, bool source_is_proven);
    /// The answer to the guest's last Listen has left, or the guest has hung up.
    void end_hold(Moment now, guests::GuestId const& guest);
    /// Ends the visits of those who have gone. Call it about once a second.
    void expire(Moment now);

    /// The guests whose held answer must leave now. Call it after each of the above.
    [[nodiscard]] std::vector<guests::GuestId> take_rings(Moment now);
    [[nodiscard]] Totals totals() const;

private:
    Result<Reply> handle(Moment now, Caller const& caller, Hello const& hello);
    Result<Reply> handle(Moment now, Caller const& caller, Announce const& announce);
    Result<Reply> handle(Moment now, Caller const& caller, Listen const& listen);
    Result<Reply> handle(Moment now, Caller const& caller, Goodbye const& goodbye);
    Result<Reply> handle(Moment now, Caller const& caller, ReadCensus const& read);

    /// Null if there is none. A visit ends when its pseudonym does.
    Visit* visit_of(Moment now, Caller const& caller);
    Visit& begin_visit(Moment now, Caller const& caller);
    void end_visit(Moment now, Visit& visit);
    void drop_beacon(Visit const& visit);
    void apply(Moment now, Visit& visit, std::vector<Item> const& items, bool is_whole);
    void tell_of_count(Moment now, Visit const& cause, SwarmTag const& tag);
    void introduce(Moment now, Visit& asker, Item const& item, std::size_t sample);
    /// Rings when the visit has its turn.
    void wake(Visit& visit);
    void ring(Moment now, Visit& visit);
    News take_news(Visit& visit);

    std::mt19937_64 dice_;
    TagHash hash_;
    std::size_t capacity_;
    Swarms swarms_;
    std::map<Pseudonym, Member> members_;
    std::map<guests::GuestId, Visit> visits_;
    std::map<BeaconId, Visit*> beacons_;
    std::deque<guests::GuestId> to_wake_;
    /// Until when each is waited for.
    std::map<guests::GuestId, Moment> awake_;
    std::vector<guests::GuestId> rings_;
    std::uint64_t introductions_ = 0;
};

} // namespace quid::tracker
