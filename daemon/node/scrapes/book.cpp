#include "quid/daemon/node/scrapes/book.hpp"

namespace quid::node {
namespace {

constexpr Duration scrape_interval = std::chrono::minutes(30);
constexpr Duration interval_after_refused_scrape = std::chrono::hours(3);
/// libtorrent answers for a scrape by UDP within two minutes, unless the torrent leaves it meanwhile.
constexpr Duration longest_scrape = std::chrono::minutes(5);

} // namespace

void Scrape::begin() {
    phase = Phase::under_way;
    started = wall_clock();
    due = Clock::now() + longest_scrape;
}

void Scrape::succeed(SwarmCounts const& answer, Duration least_pause) {
    phase = Phase::resting;
    ended = wall_clock();
    due = Clock::now() + std::max(scrape_interval, least_pause);
    counts = answer;
    problem.clear();
    timed_out = false;
}

void Scrape::fail(Error const& error, bool has_timed_out) {
    phase = Phase::resting;
    ended = wall_clock();
    due = Clock::now() + (error.is_transient() ? scrape_interval : interval_after_refused_scrape);
    counts = {};
    problem = error.message;
    timed_out = has_timed_out;
}

std::optional<Scrape::Clock::time_point> next_scrape(Torrent const& torrent, Settings const& settings,
                                                     std::string const& url, Scrape const& last) {
    bool const may_tell = torrent.is_wanted_running() || (torrent.totals.has_run && settings.scrape_paused_torrents);
    // By UDP each torrent costs a request of its own, and announces bring the same counts.
    bool const is_needless = is_udp_tracker(url) && (!torrent.handle || (torrent.is_running() && last.ended));
    if (!may_tell || is_needless || torrent.offline || scrape_url(url).empty()) {
        return std::nullopt;
    }
    return last.due;
}

ScrapeBook::Page ScrapeBook::page(std::int64_t torrent) const {
    std::scoped_lock const lock(mutex_);
    auto const found = pages_.find(torrent);
    return found != pages_.end() ? found->second : Page();
}

void ScrapeBook::edit(std::int64_t torrent, std::string const& url, std::function<void(Scrape&)> const& change) {
    std::scoped_lock const lock(mutex_);
    change(pages_[torrent][url]);
}

void ScrapeBook::forget_if(std::function<bool(std::int64_t)> const& is_gone) {
    std::scoped_lock const lock(mutex_);
    std::erase_if(pages_, [&](auto const& entry) { return is_gone(entry.first); });
}

} // namespace quid::node
