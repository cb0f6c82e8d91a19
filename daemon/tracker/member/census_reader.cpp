#include "quid/daemon/tracker/member/census_reader.hpp"

#include <spdlog/spdlog.h>

namespace quid::tracker {
namespace {

constexpr Duration page_timeout = std::chrono::seconds(60);
/// Enough for a full tracker whose every swarm has emptied and been replaced.
constexpr std::size_t most_census_pages = 2 * max_places / census_page_rows + 1;
/// While the tracker fails, counts that are older than this are unknown.
constexpr Duration longest_staleness = std::chrono::minutes(10);

} // namespace

CensusReader::CensusReader(Outfit& outfit)
    : outfit_(outfit), thread_([this](std::stop_token const& stop) { run(stop); }) {}

std::shared_ptr<Census const> CensusReader::get(Duration max_age, Duration longest_wait) {
    auto const asked = Uptime::now();
    std::unique_lock lock(mutex_);
    if (is_stopped_ || !outfit_.peer.presence()) {
        return nullptr;
    }
    auto const is_fresh = [&] { return census_ && asked - as_of_ <= max_age; };
    if (!is_fresh() && asked >= next_try_.value_or(asked)) {
        is_wanted_ = true;
        changed_.notify_all();
        changed_.wait_for(lock, longest_wait,
                          [&, failures = failures_] { return is_stopped_ || failures_ != failures || is_fresh(); });
    }
    return next_try_ && asked - as_of_ > longest_staleness ? nullptr : census_;
}

void CensusReader::stop() {
    std::unique_lock lock(mutex_);
    is_stopped_ = true;
    changed_.notify_all();
    auto const ending = std::move(thread_);
    lock.unlock();
}

void CensusReader::run(std::stop_token const& stop) {
    Backoff backoff;
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return std::exchange(is_wanted_, false); }) && !stop.stop_requested()) {
        auto const began = Uptime::now();
        auto const known = census_;
        if (next_try_) {
            next_try_ = Moment::max(); // one caller's wait for a tracker that has failed is enough
        }
        lock.unlock();
        auto const fresh = attempt([&] { return read(known, stop); });
        lock.lock();
        if (fresh) {
            census_ = *fresh;
            as_of_ = began;
            next_try_.reset();
            backoff.reset();
        } else {
            spdlog::debug("Cannot read the tracker's counts: {}", fresh.error().message);
            ++failures_;
            is_wanted_ = false;
            next_try_ = Uptime::now() + backoff.next();
        }
        changed_.notify_all();
    }
}

Result<std::shared_ptr<Census const>> CensusReader::read(std::shared_ptr<Census const> known,
                                                         std::stop_token const& stop) {
    auto bookmark = bookmark_;
    std::vector<CensusRow> changes;
    for (std::size_t pages = 0; pages < most_census_pages; ++pages) {
        auto const destination = outfit_.bearings.current();
        if (!destination) {
            return fail_for_now("this folder has joined no community");
        }
        if (!line_ || line_->tracker() != destination->tracker) {
            line_.emplace(outfit_, destination->tracker, page_timeout, stop);
        }
        auto const page = line_->ask_for<CensusPage>(ReadCensus{bookmark});
        if (!page && outfit_.bearings.current() != destination) {
            continue;
        }
        if (!page) {
            outfit_.bearings.doubt(destination->tracker);
            return tl::unexpected(page.error());
        }
        if (page->starts_anew || !known) {
            known = std::make_shared<Census const>();
            changes.clear();
        }
        changes.insert(changes.end(), page->rows.begin(), page->rows.end());
        bookmark = page->next;
        if (!page->has_more) {
            known = changes.empty() ? known : std::make_shared<Census const>(known->with(std::move(changes)));
            bookmark_ = known->size() <= max_places ? bookmark : Bookmark();
            return known->size() <= max_places ? Result<std::shared_ptr<Census const>>(known)
                                               : fail_for_now("the tracker's counts are too many");
        }
    }
    return fail_for_now("the tracker's counts have no end");
}

} // namespace quid::tracker
