#include "quid/daemon/node/scrapes/scraper.hpp"

#include "quid/daemon/http/fetch.hpp"
#include "quid/daemon/node/torrents/library.hpp"

#include <libtorrent/announce_entry.hpp>
#include <spdlog/spdlog.h>

#include <ranges>

namespace quid::node {
namespace {

constexpr auto scrape_tick = std::chrono::seconds(1);
/// This keeps the library's lock short.
constexpr std::size_t torrents_looked_at_in_a_tick = 500;
constexpr int most_scrapes_in_a_tick = 2;
/// So that a few dead trackers hold up no other.
constexpr std::size_t most_scrapes_under_way = 4;
constexpr Duration scrape_connect_timeout = std::chrono::seconds(10);
constexpr std::size_t largest_scrape_answer = 256 << 10;

void scrape_by_udp(lt::torrent_handle const& torrent, std::string const& url) {
    auto const entries = torrent.trackers();
    if (auto const entry = std::ranges::find(entries, url, &lt::announce_entry::url); entry != entries.end()) {
        torrent.scrape_tracker(static_cast<int>(entry - entries.begin()));
    }
}

} // namespace

Scraper::Scraper(Library& library)
    : library_(library), web_({.route = [&library] { return library.route(); },
                               .connect_timeout = scrape_connect_timeout,
                               .timeout = 3 * scrape_connect_timeout,
                               .max_body = largest_scrape_answer}),
      thread_([this](std::stop_token const& stop) { run(stop); }) {}

Scraper::~Scraper() {
    thread_ = {};
    web_.cancel();
}

void Scraper::run(std::stop_token const& stop) {
    std::mutex mutex;
    std::condition_variable_any never;
    for (std::unique_lock sleeping(mutex);
         !never.wait_for(sleeping, stop, scrape_tick, [&] { return stop.stop_requested(); });) {
        auto const lock = library_.enter_quietly();
        requests_.remove_if([&](Request& request) {
            bool const has_ended = request.outcome.wait_for(Duration()) == std::future_status::ready;
            if (has_ended) {
                take_in(request);
            }
            return has_ended;
        });
        look_at_some_torrents();
        for (int i = 0; i < most_scrapes_in_a_tick && requests_.size() < most_scrapes_under_way; ++i) {
            if (auto const batch = agenda_.take(Clock::now())) {
                start(*batch);
            }
        }
    }
}

void Scraper::look_at_some_torrents() {
    auto& torrents = library_.torrents();
    auto const& queue = torrents.queue();
    if (place_ >= queue.size()) {
        place_ = 0;
        library_.scrapes().forget_if([&](std::int64_t id) { return torrents.find(id) == nullptr; });
        std::erase_if(headcounts_, [&](auto const& entry) { return torrents.find(entry.first) == nullptr; });
    }
    for (auto const end = std::min(place_ + torrents_looked_at_in_a_tick, queue.size()); place_ < end; ++place_) {
        look_at(*queue[place_]);
    }
}

void Scraper::look_at(Torrent& torrent) {
    if (torrent.members) {
        auto const counted = torrent.members->headcount();
        torrent.touched = std::exchange(headcounts_[torrent.id], counted) != counted ? wall_clock() : torrent.touched;
    }
    auto page = library_.scrapes().page(torrent.id);
    for (auto const& tracker : torrent.record.trackers | std::views::take(most_scraped_trackers)) {
        auto const& last = page[tracker.url];
        if (last.phase != Scrape::Phase::queued && last.due <= Clock::now() &&
            next_scrape(torrent, library_.settings(), tracker.url, last) &&
            route_allows(library_.network().route, tracker.url)) {
            // A torrent that runs has counts from its announces.
            agenda_.add(tracker.url, torrent.id, !torrent.is_running());
            library_.scrapes().edit(torrent.id, tracker.url, [](Scrape& next) { next.phase = Scrape::Phase::queued; });
        }
    }
}

void Scraper::start(ScrapeAgenda::Batch const& batch) {
    auto const& url = batch.url;
    Request request{{url}};
    for (auto const id : batch.torrents) {
        auto const* const torrent = library_.torrents().find(id);
        bool is_wanted = torrent != nullptr && std::ranges::count(torrent->record.trackers, url, &Tracker::url) > 0 &&
                         route_allows(library_.network().route, url);
        library_.scrapes().edit(id, url, [&](Scrape& scrape) {
            scrape.phase = Scrape::Phase::resting;
            is_wanted = is_wanted && next_scrape(*torrent, library_.settings(), url, scrape);
            if (is_wanted) {
                scrape.begin();
            }
        });
        if (is_wanted && is_udp_tracker(url)) {
            scrape_by_udp(*torrent->handle, url);
        } else if (is_wanted) {
            request.batch.torrents.push_back(id);
            request.hashes.push_back(torrent->hash());
        }
    }
    if (request.hashes.empty()) {
        return agenda_.finish(url, true, Clock::now());
    }
    try {
        request.outcome = std::async(std::launch::async, &Scraper::ask, this, url, request.hashes);
        requests_.push_back(std::move(request));
    } catch (std::system_error const& no_thread) {
        spdlog::warn("Cannot scrape just now: {}", no_thread.what());
        agenda_.finish(url, false, Clock::now());
    }
}

Scraper::Outcome Scraper::ask(std::string const& url, std::vector<std::string> const& hashes) {
    auto const began = Clock::now();
    auto const fetched = attempt(
        [&] { return http::fetch(web_, scrape_request(url, hashes), {.may_be_local = has_usual_tracker_path(url)}); });
    if (!fetched) {
        return {tl::unexpected(fetched.error()), Clock::now() - began >= scrape_connect_timeout};
    }
    return {parse_scrape_answer(fetched->response.body)};
}

void Scraper::take_in(Request& request) {
    auto const outcome = request.outcome.get();
    auto const& answer = outcome.answer;
    auto const& [url, torrents] = request.batch;
    bool const was_reached = answer || !answer.error().is_transient();
    agenda_.finish(url, was_reached, Clock::now());
    // Some trackers refuse a request for several torrents, and others answer for only one of them.
    bool const may_take_only_one = was_reached && torrents.size() > 1 && (!answer || answer->swarms.size() <= 1);
    ScrapeAgenda::Batch again{url};
    for (std::size_t i = 0; i < torrents.size(); ++i) {
        library_.scrapes().edit(torrents[i], request.batch.url, [&](Scrape& scrape) {
            if (answer && answer->swarms.contains(request.hashes[i])) {
                scrape.succeed(answer->swarms.at(request.hashes[i]), answer->least_pause);
            } else if (may_take_only_one) {
                scrape.phase = Scrape::Phase::queued;
                again.torrents.push_back(request.batch.torrents[i]);
            } else {
                scrape.fail(answer ? Error{"the tracker does not know this torrent", ErrorKind::try_again}
                                   : answer.error(),
                            outcome.timed_out);
            }
        });
        if (auto* const torrent = library_.torrents().find(torrents[i])) {
            torrent->touched = wall_clock();
        }
    }
    if (!again.torrents.empty()) {
        agenda_.repeat_singly(again);
    }
}

} // namespace quid::node
