#include "quid/daemon/tracker/member/announcer.hpp"

#include "quid/base/random.hpp"

#include <spdlog/spdlog.h>

namespace quid::tracker {
namespace {

constexpr Duration step_interval = std::chrono::milliseconds(100);
constexpr Duration resting_interval = std::chrono::seconds(2);
/// A step that is this late means that the machine has slept, and its connections are dead.
constexpr Duration sign_of_sleep = std::chrono::seconds(15);
constexpr Duration announce_timeout = std::chrono::seconds(45);
constexpr Duration goodbye_timeout = std::chrono::milliseconds(400);
constexpr Duration shortest_hold = std::chrono::minutes(1);
/// After a visit that has lasted this long, the pauses start short again.
constexpr Duration steady_stay = std::chrono::seconds(30);
/// A new torrent, or the user, cuts a pause down to this.
constexpr Duration urgent_pause = std::chrono::seconds(1);
constexpr std::size_t most_contacts_per_torrent = 100;

} // namespace

Announcer::Stay::Stay(Outfit& outfit, community::Server const& tracker, std::stop_token const& stop)
    : line(outfit, tracker, announce_timeout, stop) {}

Announcer::Announcer(Outfit& outfit, http::RouteSource bank_route)
    : outfit_(outfit), bank_route_(std::move(bank_route)), thread_([this](std::stop_token const& stop) { run(stop); }) {
}

void Announcer::run(std::stop_token const& stop) {
    while (!stop.stop_requested()) {
        if (auto const stepped = attempt([&] { return step(stop); }); !stepped && !stop.stop_requested()) {
            fail_stay(stepped.error());
        }
        report();
        auto const before = Uptime::now();
        if (is_at_rest()) {
            outfit_.peer.await_change(resting_interval, stop);
        } else {
            pause_for(step_interval, stop);
        }
        if (Uptime::now() - before > sign_of_sleep) {
            end_stay();
            backoff_.reset();
            next_try_ = {};
        }
    }
    say_goodbye();
}

bool Announcer::is_at_rest() {
    std::scoped_lock const lock(mutex_);
    if (!circumstances_) {
        return !presence_ || presence_->torrents.empty();
    }
    return stay_ && stay_->listener && !agenda_->has_changes() && !has_new_counts_ && !reachability_.awaits_probe() &&
           presence_->lonely.empty() && presence_->seeking.empty();
}

Result<> Announcer::step(std::stop_token const& stop) {
    if (!look_around()) {
        return {};
    }
    if (!stay_) {
        std::unique_lock lock(mutex_);
        next_try_ = agenda_->take_urgency() ? std::min(next_try_, last_try_ + urgent_pause) : next_try_;
        lock.unlock();
        return Uptime::now() < next_try_ ? Result<>() : begin_stay(stop);
    }
    if (auto const end = stay_->listener ? stay_->listener->end() : std::nullopt) {
        hold_ = end->was_silence ? std::max(hold_ / 2, shortest_hold) : hold_;
        return tl::unexpected(end->error);
    }
    auto const now = Uptime::now();
    reachability_.observe(now, presence_->probes_heard);
    if (reachability_.wants_probe(now)) {
        return greet();
    }
    std::unique_lock lock(mutex_);
    bool const is_due = agenda_->is_due(now);
    bool const is_gathering = agenda_->has_changes() && !is_due;
    lock.unlock();
    // Who can dial whom depends on it, so all torrents need their introductions anew.
    if (stay_->is_reachable != reachability_.is_reachable()) {
        return is_gathering || reachability_.is_about_to_know(now) ? Result<>() : announce(true);
    }
    return is_due ? announce(false) : Result<>();
}

bool Announcer::look_around() {
    auto const before = std::exchange(presence_, outfit_.peer.presence());
    auto const destination = presence_ && !presence_->torrents.empty() ? outfit_.bearings.current() : std::nullopt;
    if (!destination) {
        if (circumstances_) {
            say_goodbye();
            circumstances_.reset();
            agenda_.reset();
            status_ = {};
            reachability_ = {};
            has_new_counts_ = true;
        }
        return false;
    }
    Circumstances const found{*destination, outfit_.route(), presence_->port, presence_->local_address,
                              presence_->speaks_utp};
    if (circumstances_ != found) {
        circumstances_ && circumstances_->destination != *destination ? say_goodbye() : end_stay();
        // A bank that sends us to a tracker that is down must not get us to go back and forth without a pause.
        bool const is_first_news =
            !circumstances_ || circumstances_->destination == *destination || status_.problem.empty();
        next_try_ = is_first_news ? Moment() : next_try_;
        circumstances_ = found;
        tracker_hears_beacon_ = false;
        status_.url = destination->tracker.url;
    }
    std::scoped_lock const lock(mutex_);
    if (!agenda_ || presence_ != before) {
        (agenda_ ? *agenda_ : agenda_.emplace(destination->community)).update(Uptime::now(), *presence_);
    }
    return true;
}

Result<> Announcer::begin_stay(std::stop_token const& stop) {
    last_try_ = Uptime::now();
    auto const tracker = circumstances_->destination.tracker;
    auto const& route = circumstances_->route;
    QUID_TRY(url, url_of(tracker));
    auto const& host = url.endpoint.host;
    bool const may_look_up =
        http::is_ip_address(host) || http::is_loopback(host) || !(route.proxy || route.loopback_only);
    auto const addresses = may_look_up ? look_up(host, stop) : std::vector<Address>();
    if (may_look_up && addresses.empty()) {
        return fail_for_now("cannot reach {}: its name has no address", url.endpoint.text());
    }
    if (bank_route_().proxy && !route.proxy && route.interface.empty() &&
        !std::exchange(has_warned_of_address_, true)) {
        spdlog::warn("The community's tracker sees this machine's address, since bank-proxy is not for peers. To hide "
                     "it, set proxy or interface too, or switch off member-tracker-enabled");
    }
    std::vector<std::string> texts(addresses.size());
    std::ranges::transform(addresses, texts.begin(), text_of);
    outfit_.peer.expect_probe(texts);
    // The peer finds its local address by the tracker's.
    if (!look_around() || circumstances_->destination.tracker != tracker) {
        return {};
    }

    auto& hello = stay_.emplace(outfit_, tracker, stop).hello;
    hello = {presence_->port, presence_->port == 0 ? std::nullopt : parse_address(presence_->local_address),
             presence_->speaks_utp && presence_->port != 0, random_value<BeaconId>()};
    surroundings_.tracker = addresses;
    surroundings_.local_address = hello.local_address;
    QUID_CHECK(greet());
    if (hello.speaks_utp) {
        outfit_.peer.aim_beacon(Beacon{url.endpoint, hello.beacon});
    }
    return {};
}

Result<> Announcer::greet() {
    QUID_TRY(greeting, stay_->line.ask_for<Greeting>(stay_->hello));
    reachability_.greeted(Uptime::now(), greeting, stay_->hello.port, presence_->probes_heard);
    std::scoped_lock const lock(mutex_);
    if (surroundings_.tracker.empty() && greeting.tracker_at && scope_of(*greeting.tracker_at) == Scope::world) {
        surroundings_.tracker = {*greeting.tracker_at};
    }
    if (std::exchange(surroundings_.seen_at, greeting.seen_at) != greeting.seen_at) {
        stay_->is_reachable.reset();
        tracker_hears_beacon_ = false;
    }
    return {};
}

Result<> Announcer::announce(bool whole) {
    std::unique_lock lock(mutex_);
    auto request = agenda_->take(Uptime::now(), whole);
    lock.unlock();
    if (!request.is_whole && request.items.empty()) {
        return {};
    }
    request.number = ++announces_;
    request.is_reachable = reachability_.is_reachable();
    QUID_TRY(news, stay_->line.ask_for<News>(request));
    stay_->is_reachable = request.is_reachable;
    hear(news);
    if (!stay_->listener) {
        stay_->listener.emplace(outfit_, stay_->line.tracker(), hold_, [this](News const& more) { hear(more); });
    }
    status_.last_announce = wall_clock();
    status_.problem = caveat();
    if (std::exchange(has_warned_, false)) {
        spdlog::info("The community's tracker answers again");
    }
    return {};
}

std::string Announcer::caveat() const {
    if (is_seen_from_inside(surroundings_)) {
        return fmt::format("it sees this machine at the private address {}. Unless the two share a network, it is "
                           "behind a proxy that hides where members are: tell its operator",
                           text_of(surroundings_.seen_at));
    }
    return presence_->torrents.size() > max_torrents
               ? fmt::format("it takes only {} torrents of one daemon", max_torrents)
               : "";
}

void Announcer::hear(News const& news) {
    std::map<TorrentId, std::vector<Contact>> contacts;
    std::unique_lock lock(mutex_);
    auto const now = Uptime::now();
    for (auto const& row : news.counts) {
        agenda_->hear(now, row, news.version);
    }
    has_new_counts_ = has_new_counts_ || !news.counts.empty();
    tracker_hears_beacon_ = tracker_hears_beacon_ || news.hears_beacon;
    for (auto const& [swarm, dial] : news.introductions) {
        auto const torrent = agenda_->torrent_of(swarm);
        auto const contact = contact_for(dial, surroundings_);
        if (torrent && contact && contacts[*torrent].size() < most_contacts_per_torrent && dials_.take(now)) {
            contacts[*torrent].push_back(*contact);
        }
    }
    lock.unlock();
    for (auto const& [torrent, its_contacts] : contacts) {
        if (!its_contacts.empty()) {
            outfit_.peer.meet(torrent, its_contacts);
        }
    }
}

void Announcer::fail_stay(Error const& error) {
    auto const now = Uptime::now();
    bool const was_announced = stay_ && stay_->listener;
    if (stay_ && now - stay_->began >= steady_stay && was_announced) {
        backoff_.reset();
    }
    end_stay();
    last_try_ = now;
    next_try_ = now + backoff_.next();
    auto const tried = circumstances_ ? std::optional(circumstances_->destination) : std::nullopt;
    auto const now_named = attempt([&] { return Result<std::optional<Destination>>(outfit_.bearings.current()); });
    // Visits end for ordinary reasons, such as a restart or a move. The trouble is one that cannot begin.
    if (was_announced || !tried || now_named.value_or(tried) != tried) {
        return;
    }
    outfit_.bearings.doubt(tried->tracker);
    status_.problem = error.message;
    if (agenda_) {
        agenda_->forget_counts();
        has_new_counts_ = true;
    }
    if (!std::exchange(has_warned_, true)) {
        spdlog::warn("Trouble with the community's tracker: {}", error.message);
    }
}

void Announcer::end_stay() {
    if (stay_) {
        stay_.reset();
        outfit_.peer.aim_beacon(std::nullopt);
    }
}

void Announcer::say_goodbye() {
    auto const tracker = stay_ ? std::optional(stay_->line.tracker()) : std::nullopt;
    end_stay();
    if (tracker) {
        // Without it, the tracker still notices that the listener has hung up.
        std::ignore = attempt([&] { return Line(outfit_, *tracker, goodbye_timeout, {}).ask(Goodbye{}); });
    }
}

void Announcer::report() {
    std::unique_lock lock(mutex_);
    status_.reach =
        is_seen_from_inside(surroundings_) ? Reach::unknown : reachability_.reach(Uptime::now(), tracker_hears_beacon_);
    auto const essentials = [](Status const& status) {
        return std::tie(status.reach, status.url, status.problem, status.last_announce);
    };
    if (!std::exchange(has_new_counts_, false) && reported_ && essentials(*reported_) == essentials(status_)) {
        return;
    }
    reported_ = status_;
    auto whole = status_;
    if (agenda_) {
        whole.counts = agenda_->counts();
    }
    lock.unlock();
    outfit_.peer.report(std::move(whole));
}

} // namespace quid::tracker
