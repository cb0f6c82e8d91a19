// Library: its life, its lock and its settings.
#include "quid/daemon/node/torrents/library.hpp"

#include "quid/daemon/node/blocklist/blocklist.hpp"
#include "quid/daemon/node/settings/file.hpp"
#include "quid/daemon/node/torrents/clock_steps.hpp"

#include <spdlog/spdlog.h>

#include <ranges>

namespace quid::node {
namespace {

constexpr auto tick_interval = std::chrono::seconds(1);
/// A sound drive needs milliseconds, so a client that changes a torrent and then lists it sees the outcome.
constexpr auto longest_wait_for_effect = std::chrono::seconds(1);
/// Each is a durable write under the lock. What is left at a stop is made up for at the next start.
constexpr int most_rewrites_in_a_tick = 10;

bool alt_speed_applies(Settings const& settings) {
    auto const now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    return settings.alt_speed_enabled ||
           settings.alt_speed_is_scheduled(local.tm_wday, local.tm_hour * 60 + local.tm_min);
}

} // namespace

Result<std::unique_ptr<Library>> Library::open(Options const& options) {
    QUID_TRY(port, find_peer_port(options.settings.peer_port, options.isolated));
    QUID_TRY(store, TorrentStore::open(options.folder));
    std::unique_ptr<Library> library(new Library(options, std::move(store), std::move(port)));
    QUID_CHECK(library->attachments_.start(options.folder,
                                           std::bind_front(&Supervisor::merge_duplicates, &library->supervisor_),
                                           std::bind_front(&Supervisor::take_metadata, &library->supervisor_)));
    // Before any torrent can meet a peer.
    library->blocklist_ = std::make_unique<Blocklist>(
        options.folder, [route = options.route] { return route.get(); }, library->engine().session(), options.settings);
    library->finder_.start(library->attachments_.engine());
    library->load();
    library->upkeep_ = std::jthread([raw = library.get()](std::stop_token const& stop) { raw->run(stop); });
    return library;
}

Library::Library(Options options, TorrentStore store, PeerPort port)
    : options_(std::move(options)), port_claim_(std::move(port.claim)),
      network_{route_of(settings(), options_.isolated), port.number, alt_speed_applies(settings())},
      books_(std::move(store), options_.folder) {}

void Library::load() {
    configure_network();
    configure_trading();
    // All announce their files before the first looks at any.
    for (auto& stored : books_.store.load()) {
        supervisor_.take_in(std::move(stored));
    }
    refresh();
    steer_and_await(torrents_.queue());
    lifetime_at_start_ = books_.lifetime_with(torrents_.queue());
    ++books_.lifetime.starts;
    books_.despite_store([&] { books_.store.quickly([&] { books_.store.save(books_.lifetime); }); });
}

Library::~Library() {
    if (!upkeep_.joinable()) {
        return;
    }
    upkeep_ = {};
    refresh();
    finder_.stop();
    std::ranges::for_each(torrents_.queue(), [](Torrent* torrent) { torrent->files.stop.request_stop(); });
    books_.despite_store([&] {
        books_.store.durably([&] {
            for (auto* const torrent : torrents_.queue()) {
                books_.store.save(torrent->id, torrent->totals);
                if (torrent->status.need_save_resume || torrent->status.num_peers > 0 || !torrent->is_complete()) {
                    supervisor_.save_resume_data(*torrent);
                }
            }
            books_.store.save(books_.lifetime);
        });
    });
}

void Library::run(std::stop_token const& stop) {
    auto next_tick = std::chrono::steady_clock::now();
    ClockSteps clock_steps;
    while (!stop.stop_requested()) {
        inbox_.wait_until(next_tick, stop);
        auto const began = std::chrono::steady_clock::now();
        bool is_awaited = false;
        {
            std::scoped_lock const lock(mutex_);
            clock_steps.follow(torrents_.queue());
            if (began >= next_tick) {
                next_tick = began + tick_interval;
                configure_network();
                follow_standard_price();
                rewrite_some_metainfo();
                supervisor_.tick();
                attachments_.share_bandwidth(torrents_.queue());
            }
            refresh();
            is_awaited = !awaited_.empty();
        }
        // However fast news comes, requests get their turn.
        auto const pause = (is_awaited ? 1 : 4) * (std::chrono::steady_clock::now() - began);
        std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(pause, Duration(tick_interval) / 5));
    }
}

void Library::refresh() {
    supervisor_.refresh();
    finder_.observe(torrents_.queue(), settings(), network_, supervisor_.offline);
    refreshed_ = std::chrono::steady_clock::now();
    std::erase_if(awaited_, [&](auto const& entry) {
        auto const* const torrent = torrents_.find(entry.first);
        return torrent == nullptr || torrent->is_settled() || entry.second < refreshed_;
    });
    has_refreshed_.notify_all();
}

void Library::steer_and_await(Selection const& torrents) {
    supervisor_.steer();
    for (auto const* const torrent : torrents) {
        if (!torrent->is_settled()) {
            awaited_[torrent->id] = std::chrono::steady_clock::now() + longest_wait_for_effect;
        }
    }
    refreshed_ = {}; // the next request sees what trading makes of the change
}

std::unique_lock<std::mutex> Library::enter() {
    std::unique_lock lock(mutex_);
    if (!awaited_.empty()) {
        auto const deadline = std::ranges::max(std::views::values(awaited_));
        has_refreshed_.wait_until(lock, deadline, [&] { return awaited_.empty(); });
        refreshed_ = {};
    }
    // A refresh costs time for each torrent, which a burst of requests should not multiply.
    if (std::chrono::steady_clock::now() - refreshed_ > std::chrono::microseconds(50) * torrents_.queue().size()) {
        refresh();
    }
    return lock;
}

std::unique_lock<std::mutex> Library::enter_at_rest(Select const& select) {
    auto lock = enter();
    // A torrent winds down for as long as a request that waits for it lives.
    auto const request = std::make_shared<bool>();
    std::vector<std::int64_t> busy;
    for (auto* const torrent : select(torrents_)) {
        std::erase_if(torrent->rest_awaiters, [](auto const& other) { return other.expired(); });
        torrent->rest_awaiters.emplace_back(request);
        if (!attachments_.wind_down(*torrent)) {
            busy.push_back(torrent->id);
        }
    }
    has_refreshed_.wait(lock, [&] {
        return std::ranges::none_of(busy, [&](std::int64_t id) {
            auto const* const torrent = torrents_.find(id);
            return torrent != nullptr && torrent->trading == TradingPhase::winding_down;
        });
    });
    if (!busy.empty()) {
        refresh(); // its last trades count in the totals
    }
    return lock;
}

Snapshot Library::snapshot(Select const& select) {
    auto const lock = enter();
    Snapshot snapshot{.recently_removed = torrents_.recently_removed(),
                      .settings = settings(),
                      .network = network_,
                      .lifetime = books_.lifetime_with(torrents_.queue()),
                      .lifetime_at_start = lifetime_at_start_,
                      .store_error = books_.store_error(),
                      .has_had_incoming_peer = attachments_.has_had_incoming_peer(),
                      .connectivity = finder_.connectivity(),
                      .standard_price = standard_price_};
    auto const selected = select ? select(torrents_) : Selection();
    snapshot.torrents.reserve(selected.size());
    std::ranges::transform(selected, std::back_inserter(snapshot.torrents),
                           [](Torrent const* torrent) { return *torrent; });
    return snapshot;
}

Result<> Library::change_settings(Settings const& settings, std::span<Setting const* const> changed) {
    QUID_CHECK(check_together(settings));
    auto port = network_.port;
    Descriptor claim;
    if (settings.peer_port && settings.peer_port != options_.settings.peer_port && settings.peer_port != port) {
        QUID_TRY(free_port, find_peer_port(settings.peer_port, options_.isolated));
        port = free_port.number;
        claim = std::move(free_port.claim);
    }
    QUID_CHECK(save_settings(folder(), settings, changed));
    if (claim) {
        port_claim_ = std::move(claim);
    }

    options_.settings = settings;
    refreshed_ = {};
    spdlog::set_level(spdlog::level::from_str(settings.log_level));
    auto const before =
        std::exchange(network_, {route_of(settings, options_.isolated), port, alt_speed_applies(settings)});
    options_.route.set(network_.route);
    options_.bank_route.set(bank_route_of(settings, options_.isolated));
    attachments_.engine().configure(settings, network_);
    blocklist_->follow(settings);
    configure_network();
    configure_trading();
    for (auto* const torrent : torrents_.queue()) {
        trading().set_terms(torrent->record.key, torrent->terms(settings));
        if (network_.route != before.route && torrent->handle) {
            // Open connections would keep their old route.
            supervisor_.detach(*torrent);
        } else if (torrent->handle) {
            attachments_.push_options(*torrent);
        }
    }
    steer_and_await(network_.route != before.route ? torrents_.queue() : Selection());
    return {};
}

/// Follows the clock and the interface.
void Library::configure_network() {
    if (std::exchange(network_.alt_speed, alt_speed_applies(settings())) != network_.alt_speed) {
        attachments_.engine().configure(settings(), network_);
    }
    auto const& interface = network_.route.interface;
    if (std::exchange(supervisor_.offline, !interface.empty() && !http::interface_is_up(interface)) !=
        supervisor_.offline) {
        spdlog::warn(supervisor_.offline ? "The interface is down: all torrents wait" : "The network is back");
        attachments_.engine().reopen_sockets();
    }
}

void Library::configure_trading() {
    p2p::SpendingCaps caps;
    if (settings().daily_cap) {
        caps.daily = Credits{*settings().daily_cap};
    }
    for (auto const& [label, cap] : settings().label_caps) {
        caps.by_label[label] = Credits{cap};
    }
    trading().set_caps(caps);
}

void Library::follow_standard_price() {
    auto const price = options_.standard_price();
    if (auto const before = standard_price_.exchange(price); before != price) {
        spdlog::info("The standard price is now {} credits per GiB, and was {}", count(price), count(before));
        for (auto* const torrent : torrents_.queue()) {
            torrent->standard_price = price;
            torrent->touched = wall_clock();
            trading().set_terms(torrent->record.key, torrent->terms(settings()));
            if (torrent->record.money.price) {
                repriced_.insert(torrent->id);
            }
        }
    }
    books_.despite_store([&] { note_highest_standard(); });
}

void Library::rewrite_some_metainfo() {
    for (int rewrites = 0; rewrites < most_rewrites_in_a_tick && !repriced_.empty(); ++rewrites) {
        if (auto const* const torrent = torrents_.find(repriced_.extract(repriced_.begin()).value())) {
            books_.update_metainfo(*torrent);
        }
    }
}

void Library::note_highest_standard() {
    auto const price = standard_price();
    auto behind = torrents_.queue();
    std::erase_if(behind, [&](Torrent const* torrent) { return torrent->record.past_standards.highest >= price; });
    if (behind.empty()) {
        return;
    }
    books_.store.durably([&] {
        for (auto const* const torrent : behind) {
            auto record = torrent->record;
            record.past_standards.highest = price;
            books_.store.save(torrent->id, record);
        }
    });
    for (auto* const torrent : behind) {
        torrent->record.past_standards.highest = price;
    }
}

std::string Library::watch_dir() {
    std::scoped_lock const lock(mutex_);
    return settings().watch_dir;
}

std::filesystem::path Library::metainfo_file(Torrent const& torrent) const {
    return books_.store.metainfo_file(torrent.record.key);
}

} // namespace quid::node
