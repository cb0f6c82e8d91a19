#pragma once

#include "quid/daemon/node/scrapes/messages.hpp"
#include "quid/daemon/node/torrents/torrent.hpp"

#include <mutex>

namespace quid::node {

/// Of each torrent. Some list hundreds.
constexpr std::size_t most_scraped_trackers = 20;

/// How one torrent stands with one tracker.
struct Scrape {
    using Clock = std::chrono::steady_clock;
    enum class Phase { resting, queued, under_way };

    Phase phase = Phase::resting;
    Clock::time_point due;
    Instant started;
    std::optional<Instant> ended;
    SwarmCounts counts;
    /// Empty if the last one worked.
    std::string problem;
    bool timed_out = false;

    void begin();
    void succeed(SwarmCounts const& answer, Duration least_pause = {});
    void fail(Error const& error, bool has_timed_out = false);
    [[nodiscard]] bool has_succeeded() const { return ended && problem.empty(); }
};

/// When the tracker is to be scraped next, if it is. That never tells it of a torrent that the user has not started.
[[nodiscard]] std::optional<Scrape::Clock::time_point> next_scrape(Torrent const& torrent, Settings const& settings,
                                                                   std::string const& url, Scrape const& last);

/// The scrapes of all torrents. They are kept apart from the torrents, which each listing copies. Any thread may call
/// it.
class ScrapeBook {
public:
    /// By the tracker's URL.
    using Page = std::map<std::string, Scrape>;

    [[nodiscard]] Page page(std::int64_t torrent) const;
    void edit(std::int64_t torrent, std::string const& url, std::function<void(Scrape&)> const& change);
    void forget_if(std::function<bool(std::int64_t torrent)> const& is_gone);

private:
    mutable std::mutex mutex_;
    std::map<std::int64_t, Page> pages_;
};

} // namespace quid::node
