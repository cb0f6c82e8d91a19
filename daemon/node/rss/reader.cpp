#include "quid/daemon/node/rss/reader.hpp"

#include "quid/base/ticker.hpp"
#include "quid/daemon/http/fetch.hpp"
#include "quid/daemon/node/rss/intake.hpp"
#include "quid/daemon/node/torrents/library.hpp"
#include "quid/p2p/plugin/trading.hpp"

#include <spdlog/spdlog.h>

namespace quid::node::rss {
namespace {

constexpr Duration reader_pause{250};

/// Whether it worked.
bool logging_failure(std::function<bool()> const& work) {
    try {
        return work();
    } catch (std::exception const& error) {
        spdlog::error("RSS feeds cannot be followed for now: {}", error.what());
        return false;
    }
}

} // namespace

FeedReader::FeedReader(Library& library, catalogue::Copy& copy)
    : library_(library), copy_(copy),
      web_({.route = [&library] { return library.route(); }, .max_body = max_metainfo_size}) {
    // Before any request, which might remove a torrent whose adding was cut short.
    logging_failure([&] {
        if (has_records()) {
            open_records();
        }
        return true;
    });
    thread_ = repeat(reader_pause, [this] {
        work();
        return is_open_ ? reader_pause : idle_pause;
    });
}

void FeedReader::stop() {
    is_stopping_ = true;
    web_.cancel();
}

bool FeedReader::has_records() const {
    return is_open_ || exists(library_.folder() / rss_file);
}

RssStore& FeedReader::open_records() {
    if (is_open_) {
        return *records_;
    }
    std::scoped_lock const lock(mutex_);
    if (!records_) {
        RssStore opened(or_throw(store::Database::open(library_.folder() / rss_file, rss_schema)));
        finish_adding(opened);
        rulebook_ = Rulebook(opened.rules());
        for (auto const& feed : opened.feeds()) {
            if (feed.is_enabled) {
                timetable_.ask_for(feed.id);
            }
        }
        records_ = std::move(opened);
        is_open_ = true;
    }
    return *records_;
}

void FeedReader::work() {
    if (!is_open_ || is_stopping_) {
        return;
    }
    auto const interval = [&] {
        auto const lock = library_.enter_quietly();
        return std::chrono::minutes(library_.settings().rss_interval_minutes);
    }();
    if (auto const feed = timetable_.begin_reading(std::chrono::steady_clock::now(), interval)) {
        timetable_.end_reading(*feed, logging_failure([&] { return read(*feed); }));
    }
    logging_failure([&] {
        settle_charges();
        if (timetable_.begin_review()) {
            review(std::nullopt);
        }
        return true;
    });
    timetable_.end_review();
}

bool FeedReader::read(std::int64_t id) {
    auto const asked = records_->feed(id);
    if (!asked) {
        return true;
    }
    auto const fetched = http::fetch(web_, asked->url, {.cookies = asked->cookies, .max_body = max_feed_bytes});
    auto document = fetched.and_then([](http::Fetched const& page) {
        return parse_feed(page.response.body, http::header(page.response.headers, "Content-Type"));
    });
    std::unique_lock lock(mutex_);
    auto feed = records_->feed(id);
    if (!feed || feed->url != asked->url || is_stopping_) {
        return true;
    }
    if (!document) {
        if (std::exchange(feed->problem, document.error().message) != document.error().message) {
            spdlog::warn("The RSS feed {} cannot be read: {}", feed->shown_name(), feed->problem);
            records_->save(*feed);
        }
        return false;
    }
    take_in(*records_, *feed, std::move(*document), fetched->url, rulebook_, wall_clock());
    lock.unlock();
    review(id);
    return true;
}

/// A torrent's whole budget counts against the cap for as long as it can spend, so that no period sees more than that.
void FeedReader::settle_charges() {
    std::scoped_lock const lock(mutex_);
    for (auto const& charge : records_->open_charges()) {
        auto library_lock = library_.enter_quietly();
        auto const* const torrent = library_.torrents().find(charge.hash);
        if (is_stopping_ || (torrent != nullptr && !torrent->is_complete())) {
            continue;
        }
        // What a removed torrent has spent is not known any more.
        auto const spent =
            torrent == nullptr ? charge.credits : library_.trading().status(torrent->record.key).tally.spent;
        library_lock.unlock();
        if (spent < charge.credits) {
            timetable_.ask_for_review();
        }
        records_->settle(charge.item, std::min(spent, charge.credits), wall_clock());
    }
}

} // namespace quid::node::rss
