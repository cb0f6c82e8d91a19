#include "quid/daemon/http/occupancy.hpp"

#include "quid/daemon/http/server.hpp"

#include <algorithm>

namespace quid::http {
namespace {

constexpr int most_protected_seats = 16;

} // namespace

bool Occupancy::is_proxy(std::string const& subscriber) const {
    return options_.expects_local_proxy && (subscriber == "127.0.0.1" || subscriber == "::");
}

std::size_t Occupancy::seats_for_a_party(std::string const& subscriber) const {
    constexpr int usual = 48;
    return is_proxy(subscriber) ? std::max(usual, options_.max_connections / 4 * 3) : usual;
}

bool Occupancy::make_room_for(std::string const& subscriber) {
    auto const share = shares_.find(subscriber);
    int const own = share == shares_.end() ? 0 : share->second.connections;
    bool const is_full = std::ssize(seats_) >= options_.max_connections;
    if (own >= options_.max_connections_per_address && (is_full || !is_proxy(subscriber))) {
        // Many may share the address, and one of them must not keep out the rest with connections that do nothing.
        auto const oldest = std::ranges::find_if(seats_, [&](Seat const& seat) {
            return seat.subscriber == subscriber && !seat.being_served && !seat.is_vouched_for;
        });
        if (oldest == seats_.end()) {
            return false;
        }
        evict(oldest);
        return true;
    }
    if (!is_full) {
        return true;
    }
    auto const weight = [&](Seat const& seat) {
        return std::pair(seat.being_served ? 0 : shares_.at(seat.subscriber).connections, !seat.is_vouched_for);
    };
    auto const greediest = std::ranges::max_element(seats_, {}, weight);
    if (greediest == seats_.end() || weight(*greediest).first <= own + 1) {
        return false;
    }
    evict(greediest);
    return true;
}

Occupancy::Place Occupancy::enter(Seat seat) {
    ++shares_[seat.subscriber].connections;
    return seats_.insert(seats_.end(), std::move(seat));
}

void Occupancy::leave(Place place) {
    if (place->evicted) {
        evicted_.erase(place);
    } else {
        count_out(*place);
        seats_.erase(place);
    }
}

bool Occupancy::may_protect(Place place) const {
    return std::ranges::count_if(seats_, [&](Seat const& seat) {
               return (seat.being_served || seat.is_vouched_for) && seat.subscriber == place->subscriber;
           }) < most_protected_seats;
}

void Occupancy::hold(Place place, std::size_t bytes) {
    if (place->evicted) {
        return;
    }
    auto const counted = bytes > options_.small_body ? bytes : 0;
    auto const before = std::exchange(place->bytes, counted);
    shares_.at(place->subscriber).bytes += counted - before;
    bytes_ += counted - before;

    auto const weight = [&](Seat const& seat) {
        return std::pair(seat.being_served || seat.bytes == 0 ? 0 : shares_.at(seat.subscriber).bytes, seat.bytes);
    };
    // The bytes were within the limit before, so evicting this connection would always be enough.
    while (bytes_ > options_.max_large_bodies) {
        evict(std::ranges::max_element(seats_, {}, weight));
    }
}

void Occupancy::count_out(Seat& seat) {
    auto const share = shares_.find(seat.subscriber);
    bytes_ -= seat.bytes;
    share->second.bytes -= seat.bytes;
    if (--share->second.connections == 0) {
        shares_.erase(share);
    }
}

void Occupancy::evict(Place place) {
    count_out(*place);
    place->evicted = true;
    evicted_.splice(evicted_.end(), seats_, place);
    place->evict();
}

} // namespace quid::http
