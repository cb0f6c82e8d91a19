#pragma once

#include <functional>
#include <list>
#include <map>
#include <set>
#include <string>

namespace quid::http {

/// The connections that cost a server no work: those between two requests, and those whose answer is held back. When
/// it is full, the subscriber that has most loses its oldest.
class Lounge {
public:
    struct Guest {
        std::string subscriber;
        /// Closes the connection, which must leave at once.
        std::function<void()> evict;
    };
    using Place = std::list<Guest>::iterator;

    explicit Lounge(std::size_t size) : size_(size) {}

    /// `share` is the most places that this subscriber may have.
    [[nodiscard]] Place enter(Guest guest, std::size_t share);
    void leave(Place place);
    void evict_all();

private:
    void evict_one_of(std::string const& subscriber);

    std::size_t size_;
    std::size_t taken_ = 0;
    /// Oldest first. No list is empty.
    std::map<std::string, std::list<Guest>> guests_;
    std::set<std::pair<std::size_t, std::string>> by_count_;
};

} // namespace quid::http
