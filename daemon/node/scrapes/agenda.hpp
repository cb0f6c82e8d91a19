#pragma once

#include "quid/base/time.hpp"

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace quid::node {

/// The scrapes that are due, and the pace at which each host is asked: ten requests at first, and then one in ten
/// seconds. It does no I/O and reads no clock.
class ScrapeAgenda {
public:
    using Time = std::chrono::steady_clock::time_point;

    /// One request. `url` is the tracker's, for announces.
    struct Batch {
        std::string url;
        std::vector<std::int64_t> torrents;
    };

    void add(std::string const& url, std::int64_t torrent, bool goes_first);
    /// Its host gets no other until it is finished.
    [[nodiscard]] std::optional<Batch> take(Time now);
    /// A host that was not reached rests, for longer each time.
    void finish(std::string const& url, bool was_reached, Time now);
    /// For a tracker that takes one torrent in a request. That holds until all of its host's scrapes are done.
    void repeat_singly(Batch const& batch);

private:
    struct Host {
        std::deque<std::pair<std::string, std::int64_t>> waiting;
        /// By when its requests so far would have been made at the steady pace.
        Time booked_until;
        Duration rest{};
        bool is_busy = false;
        bool takes_batches = true;
    };

    std::map<std::string, Host> hosts_;
};

} // namespace quid::node
