#include "quid/daemon/catalogue/copy/copy.hpp"

#include "quid/base/random.hpp"
#include "quid/base/text.hpp"
#include "quid/daemon/catalogue/plain_text.hpp"

#include <spdlog/spdlog.h>

#include <random>

namespace quid::catalogue {
namespace {

constexpr Duration usual_reading_pause = std::chrono::minutes(4);
constexpr Duration first_reading_retry = std::chrono::milliseconds(200);
constexpr Duration longest_wait_for_echo = std::chrono::seconds(3);
/// A server cannot keep a daemon reading for ever.
constexpr int most_pages_at_once = 500;
constexpr Duration oldest_census = std::chrono::minutes(2);

/// So that the rhythm of its readings does not mark a member.
Duration roughly(Duration pause) {
    SecureGenerator generator;
    return Duration(std::uniform_int_distribution(pause.count() / 2, pause.count() * 3 / 2)(generator));
}

void log_new_notices(Profile const& before, Profile const& now) {
    for (auto const& notice : now.notices) {
        if (std::ranges::count(before.notices, notice) == 0) {
            auto line = notice.text;
            std::ranges::replace(line, '\n', ' ');
            spdlog::info("A notice from the community's operator: {}", printable(line));
        }
    }
}

} // namespace

Copy::Copy(std::filesystem::path const& folder, guests::Credentials const& credentials, Couriers couriers)
    : index_(folder / copy_file, [this] { wake(); }),
      reader_(PassScope::catalogue_reader, credentials, std::move(couriers.reading)),
      author_(index_, credentials, std::move(couriers.publishing)) {}

void Copy::start() {
    thread_ = std::thread([this] { keep_up(); });
}

void Copy::stop() {
    {
        std::scoped_lock const lock(mutex_);
        stopping_ = true;
    }
    changed_.notify_all();
    if (thread_.joinable()) {
        thread_.join();
    }
}

std::optional<Error> Copy::problem() {
    std::scoped_lock const lock(mutex_);
    return problem_;
}

std::shared_ptr<tracker::Census const> Copy::census() {
    auto census = census_ ? census_(oldest_census, {}) : nullptr;
    std::scoped_lock const lock(mutex_);
    last_census_ = census;
    return census;
}

std::shared_ptr<tracker::Census const> Copy::last_census() {
    std::scoped_lock const lock(mutex_);
    return last_census_;
}

std::uint64_t Copy::wake() {
    std::scoped_lock const lock(mutex_);
    woken_ = true;
    changed_.notify_all();
    // A round that is under way may have missed the news.
    return rounds_begun_ + 1;
}

void Copy::await(std::uint64_t round, Clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, deadline, [&] { return stopping_ || rounds_done_ >= round; });
}

void Copy::read(Duration longest_wait) {
    await(wake(), Clock::now() + longest_wait);
}

void Copy::refresh(Duration longest_wait, Duration max_age) {
    auto const now = Clock::now();
    {
        std::scoped_lock const lock(mutex_);
        if (refreshed_ && now - *refreshed_ < max_age) {
            return;
        }
        refreshed_ = now;
    }
    auto const round = wake();
    if (census_) {
        census_({}, longest_wait);
    }
    await(round, now + longest_wait);
}

void Copy::await_first_reading() {
    constexpr auto longest_reading = std::chrono::seconds(30);
    constexpr auto longest_failing = std::chrono::seconds(4);
    auto const began = Clock::now();
    while (!index_.is_whole() && parameters() && !stopping_ && Clock::now() < began + longest_reading) {
        await(wake(), began + longest_reading);
        if (auto const failure = problem()) {
            if (!failure->is_transient() || Clock::now() > began + longest_failing) {
                return;
            }
            std::this_thread::sleep_for(first_reading_retry);
        }
    }
}

void Copy::keep_up() {
    auto retry = first_reading_retry;
    std::unique_lock lock(mutex_);
    while (!stopping_) {
        woken_ = false;
        ++rounds_begun_;
        lock.unlock();
        auto const changes = author_.changes();
        auto outcome = attempt([&] { return read_to_the_end(); });
        set_problem(outcome);
        if (outcome) {
            outcome = attempt([&] { return author_.reconcile(changes); });
        }
        bool const retries = !outcome && outcome.error().is_transient();
        auto const pause = roughly(retries ? retry : usual_reading_pause);
        retry = retries ? std::min(retry * 2, usual_reading_pause) : first_reading_retry;
        lock.lock();
        ++rounds_done_;
        woken_ = woken_ || author_.changes() != changes;
        changed_.notify_all();
        changed_.wait_for(lock, pause, [&] { return stopping_ || woken_; });
    }
}

Result<> Copy::read_to_the_end() {
    auto const parameters = reader_.parameters();
    if (!parameters) {
        return {};
    }
    bool may_start_over = true;
    for (int pages = 0; pages < most_pages_at_once; ++pages) {
        if (stopping_) {
            return fail_for_now("the daemon is stopping");
        }
        QUID_TRY(news, next_news(*parameters, may_start_over));
        if (news.profile) {
            log_new_notices(index_.profile().value_or(Profile()), *news.profile);
        }
        QUID_CHECK(index_.take(news, wall_clock()));
        set_problem({});
        if (news.reaches_end) {
            return {};
        }
    }
    return fail("it is very long, so the rest is read in some minutes");
}

Result<News> Copy::next_news(community::Parameters const& parameters, bool& may_start_over) {
    for (auto bookmark = index_.bookmark(parameters.id());; bookmark.position = {}) {
        QUID_TRY(page, reader_.ask<Page>(Read{bookmark.position.length, bookmark.profile_digest}));
        QUID_TRY(news, check_page(page, bookmark, parameters.bank_feed_key));
        if (news) {
            return std::move(*news);
        }
        if (bookmark.position.length == 0 || !std::exchange(may_start_over, false)) {
            return fail("the catalogue's entries are not those that the bank has signed");
        }
        spdlog::info("The catalogue does not continue our copy, as after a restore from a backup: reading it again");
    }
}

void Copy::set_problem(Result<> const& outcome) {
    std::scoped_lock const lock(mutex_);
    if (!outcome && !stopping_ && (!problem_ || problem_->message != outcome.error().message)) {
        spdlog::log(outcome.error().is_transient() ? spdlog::level::info : spdlog::level::warn,
                    "The catalogue cannot be read: {}", outcome.error().message);
    }
    problem_ = outcome ? std::nullopt : std::optional(outcome.error());
}

Result<Publication> Copy::publish(Listing const& listing) {
    QUID_TRY(publication, author_.publish(listing));
    read(longest_wait_for_echo);
    return publication;
}

Result<> Copy::change_price(TorrentId const& torrent, Price price) {
    QUID_CHECK(author_.change_price(torrent, price));
    read(longest_wait_for_echo);
    return {};
}

Result<> Copy::withdraw(TorrentId const& torrent) {
    QUID_CHECK(author_.withdraw(torrent));
    read(longest_wait_for_echo);
    return {};
}

Result<> Copy::report(TorrentId const& torrent, std::string const& reason) {
    QUID_CHECK(check_line("the reason", reason, longest_reason));
    QUID_CHECK(reader_.ask<Done>(Report{torrent, reason}));
    return {};
}

Result<> Copy::ask_for(TorrentId const& torrent) {
    QUID_TRY(known, parameters());
    QUID_CHECK(reader_.ask<Done>(AskFor{tracker::start_of(tracker::swarm_tag(known.id(), torrent))}));
    read(longest_wait_for_echo);
    return {};
}

} // namespace quid::catalogue
