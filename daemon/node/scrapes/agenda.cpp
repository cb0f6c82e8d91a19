#include "quid/daemon/node/scrapes/agenda.hpp"

#include "quid/daemon/node/scrapes/messages.hpp"

#include <algorithm>

namespace quid::node {
namespace {

constexpr Duration scrape_gap = std::chrono::seconds(10);
constexpr Duration scrape_head_start = 9 * scrape_gap;
constexpr Duration shortest_host_rest = std::chrono::minutes(1);
constexpr Duration longest_host_rest = std::chrono::hours(1);
/// Their URL stays under 4 KiB, which web servers take by default.
constexpr std::size_t most_scraped_at_once = 50;

} // namespace

void ScrapeAgenda::add(std::string const& url, std::int64_t torrent, bool goes_first) {
    auto& waiting = hosts_[tracker_host(url)].waiting;
    waiting.emplace(goes_first ? waiting.begin() : waiting.end(), url, torrent);
}

std::optional<ScrapeAgenda::Batch> ScrapeAgenda::take(Time now) {
    std::erase_if(hosts_, [&](auto const& entry) {
        return entry.second.waiting.empty() && !entry.second.is_busy && entry.second.booked_until <= now;
    });
    Host* next = nullptr;
    for (auto& [name, host] : hosts_) {
        if (!host.is_busy && !host.waiting.empty() && host.booked_until <= now + scrape_head_start &&
            (next == nullptr || host.booked_until < next->booked_until)) {
            next = &host;
        }
    }
    if (next == nullptr) {
        return std::nullopt;
    }
    next->is_busy = true;
    next->booked_until = std::max(next->booked_until, now) + scrape_gap;
    Batch batch{next->waiting.front().first};
    auto const most = next->takes_batches && !is_udp_tracker(batch.url) ? most_scraped_at_once : 1;
    for (auto job = next->waiting.begin(); job != next->waiting.end() && batch.torrents.size() < most;) {
        if (job->first == batch.url) {
            batch.torrents.push_back(job->second);
            job = next->waiting.erase(job);
        } else {
            ++job;
        }
    }
    return batch;
}

void ScrapeAgenda::finish(std::string const& url, bool was_reached, Time now) {
    auto& host = hosts_[tracker_host(url)];
    host.is_busy = false;
    host.rest = was_reached ? Duration() : std::clamp(2 * host.rest, shortest_host_rest, longest_host_rest);
    if (!was_reached) {
        host.booked_until = now + scrape_head_start + host.rest;
    }
}

void ScrapeAgenda::repeat_singly(Batch const& batch) {
    hosts_[tracker_host(batch.url)].takes_batches = false;
    for (auto const torrent : batch.torrents) {
        add(batch.url, torrent, true);
    }
}

} // namespace quid::node
