#include "quid/daemon/http/lounge.hpp"

namespace quid::http {

Lounge::Place Lounge::enter(Guest guest, std::size_t share) {
    if (auto const own = guests_.find(guest.subscriber); own != guests_.end() && own->second.size() >= share) {
        evict_one_of(guest.subscriber);
    } else if (taken_ >= size_) {
        evict_one_of(by_count_.rbegin()->second);
    }
    auto& own = guests_[guest.subscriber];
    by_count_.erase({own.size(), guest.subscriber});
    by_count_.emplace(own.size() + 1, guest.subscriber);
    ++taken_;
    return own.insert(own.end(), std::move(guest));
}

void Lounge::leave(Place place) {
    auto const own = guests_.find(place->subscriber);
    auto& [subscriber, guests] = *own;
    by_count_.erase({guests.size(), subscriber});
    guests.erase(place);
    --taken_;
    if (guests.empty()) {
        guests_.erase(own);
    } else {
        by_count_.emplace(guests.size(), subscriber);
    }
}

void Lounge::evict_all() {
    while (!guests_.empty()) {
        evict_one_of(guests_.begin()->first);
    }
}

void Lounge::evict_one_of(std::string const& subscriber) {
    // Leaving destroys the guest's own copy.
    auto const evict = std::move(guests_.at(subscriber).front().evict);
    evict();
}

} // namespace quid::http
