// Private to this library.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <string>

namespace quid::http {

struct ServerOptions;

/// Shares a server's connections and memory among its subscribers. When either runs out, the one that has most gives
/// way, so that a few cannot keep out the rest by coming first.
class Occupancy {
public:
    struct Seat {
        std::string subscriber;
        /// Closes the connection. It leaves its seat later.
        std::function<void()> evict;
        std::size_t bytes = 0;
        /// Its request is with a worker, who cannot be made to let go, or is among the first that wait for one.
        bool being_served = false;
        /// A preview has accepted its upload, so it is the last of its subscriber's to give way.
        bool is_vouched_for = false;
        bool evicted = false;
    };
    using Place = std::list<Seat>::iterator;

    explicit Occupancy(ServerOptions const& options) : options_(options) {}

    /// Whether it stands for all the clients of a local proxy.
    [[nodiscard]] bool is_proxy(std::string const& subscriber) const;
    /// How many of the subscriber's seats one party may wait in. The rest are left, so that it evicts nobody.
    [[nodiscard]] std::size_t seats_for_a_party(std::string const& subscriber) const;
    /// Whether the subscriber may have one more connection, for which another may be evicted.
    [[nodiscard]] bool make_room_for(std::string const& subscriber);
    [[nodiscard]] Place enter(Seat seat);
    void leave(Place place);
    /// Whether the seat may be set to one of the two states that protect it. Only a few of a subscriber's seats are, so
    /// that one client cannot keep out its neighbours.
    [[nodiscard]] bool may_protect(Place place) const;
    /// Says how much of a body has arrived. It may evict any connection, this one too.
    void hold(Place place, std::size_t bytes);

private:
    struct Share {
        int connections = 0;
        std::size_t bytes = 0;
    };

    void count_out(Seat& seat);
    void evict(Place place);

    ServerOptions const& options_;
    /// Oldest first.
    std::list<Seat> seats_;
    std::list<Seat> evicted_;
    std::map<std::string, Share> shares_;
    std::size_t bytes_ = 0;
};

} // namespace quid::http
