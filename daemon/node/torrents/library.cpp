#include "quid/daemon/node/torrents/library.hpp"

#include "quid/daemon/node/settings/file.hpp"
#include "quid/daemon/node/torrents/placement.hpp"
#include "quid/p2p/plugin/trading.hpp"

#include <libtorrent/torrent_info.hpp>
#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

void count_transfers(Lifetime& lifetime, Torrent const& torrent) {
    lifetime.downloaded += torrent.downloaded();
    lifetime.uploaded += torrent.uploaded();
    lifetime.spent += torrent.trade.tally.spent;
    lifetime.earned += torrent.trade.tally.earned;
}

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
    std::unique_ptr<Library> library(new Library(options, std::move(store), port));
    QUID_TRY(session, TorrentEngine::open(options.folder, options.settings, library->network_,
                                          [raw = library.get()](lt::alert const& alert) { raw->listen(alert); }));
    library->session_ = std::move(session);
    library->load();
    library->upkeep_ = std::jthread([raw = library.get()](std::stop_token const& stop) { raw->run(stop); });
    return library;
}

Library::Library(Options options, TorrentStore store, std::uint16_t port)
    : options_(std::move(options)), store_(std::move(store)),
      network_{route_of(settings(), options_.isolated), port, alt_speed_applies(settings())},
      lifetime_(store_.lifetime()) {}

void Library::load() {
    configure_network();
    configure_trading();
    for (auto& stored : store_.load()) {
        attach(adopt(std::move(stored)));
    }
    refresh();
    lifetime_at_start_ = lifetime();
    ++lifetime_.starts;
    despite_store([&] { store_.quickly([&] { store_.save(lifetime_); }); });
}

Library::~Library() {
    if (!upkeep_.joinable()) {
        return;
    }
    upkeep_ = {};
    refresh();
    despite_store([&] {
        store_.durably([&] {
            for (auto* const torrent : queue_) {
                store_.save(torrent->id, torrent->totals);
                if (torrent->status.need_save_resume || !torrent->is_complete()) {
                    save_resume_data(*torrent);
                }
            }
            store_.save(lifetime_);
        });
    });
}

std::unique_lock<std::mutex> Library::enter() {
    std::unique_lock lock(mutex_);
    // A refresh costs time for each torrent, which a burst of requests should not multiply.
    if (std::chrono::steady_clock::now() - refreshed_ > std::chrono::microseconds(50) * torrents_.size()) {
        refresh();
    }
    return lock;
}

Library::Selection Library::by_id() {
    Selection all;
    all.reserve(torrents_.size());
    for (auto& [id, torrent] : torrents_) {
        all.push_back(&torrent);
    }
    return all;
}

Torrent* Library::find(std::int64_t id) {
    auto const found = torrents_.find(id);
    return found == torrents_.end() ? nullptr : &found->second;
}

Torrent* Library::find(std::string const& hash) {
    auto const found = by_hash_.find(hash);
    return found == by_hash_.end() ? nullptr : found->second;
}

std::vector<std::int64_t> Library::recently_removed() const {
    std::vector<std::int64_t> ids;
    std::ranges::transform(removed_, std::back_inserter(ids), [](auto const& removal) { return removal.first; });
    return ids;
}

Result<Library::Added> Library::add(Source source, Edit const& choose, Data data) {
    Torrent draft;
    draft.record = source.record;
    if (source.info) {
        draft.set_info(source.info);
    }
    auto& record = source.record;
    record.added = record.edited = wall_clock();
    record.run = settings().start_added_torrents ? RunChoice::queued : RunChoice::paused;
    record.sequential = settings().sequential_download;
    record.placement.folder = settings().download_dir;
    choose(draft, record);
    for (auto const& hash : record.hashes.names()) {
        if (auto* const known = find(hash)) {
            merge(*known, source);
            return Added{*find(hash), false};
        }
    }

    QUID_CHECK(place_in(record.placement, std::string(record.placement.folder)));
    if (source.info) {
        store_.save_metainfo(record.key, source.metainfo);
    }
    StoredTorrent stored{.record = std::move(record), .totals = {.wanted = draft.size}};
    auto lifetime = lifetime_;
    ++lifetime.torrents_added;
    store_.durably([&] {
        stored.id = store_.insert(stored.record);
        store_.save(stored.id, stored.totals);
        store_.save(lifetime);
    });
    lifetime_ = lifetime;

    auto& torrent = adopt(std::move(stored));
    attach(torrent, data);
    torrent.trade = trading().status(torrent.record.key);
    schedule();
    spdlog::info("Added {}", torrent.name());
    hooks_.run(settings().added_script_enabled, settings().added_script, torrent);
    return Added{torrent, true};
}

void Library::merge(Torrent& torrent, Source const& source) {
    // A private torrent's tracker must not hear of it through another's address.
    bool const is_private = (torrent.info && torrent.info->priv()) || (source.info && source.info->priv());
    change({&torrent}, [&](Torrent const&, Record& record) {
        for (auto const& peer : source.record.peers) {
            record.add_peer(peer);
        }
        for (auto const& tracker : source.record.trackers) {
            if (!is_private || !torrent.info) {
                record.add_tracker(tracker.url);
            }
        }
    });
    if (torrent.info || !source.info) {
        return;
    }
    auto const hashes = source.record.hashes.names();
    auto const other =
        std::ranges::find_if(hashes, [&](auto const& hash) { return find(hash) && find(hash) != &torrent; });
    if (other != hashes.end()) {
        resolve_conflict(torrent, *find(*other), *source.info);
        return;
    }
    release(torrent);
    adopt_metadata(torrent, *source.info);
    store_.save_metainfo(torrent.record.key, source.metainfo);
    attach(torrent);
}

Torrent& Library::adopt(StoredTorrent stored) {
    auto& torrent = torrents_[stored.id];
    static_cast<StoredTorrent&>(torrent) = std::move(stored);
    torrent.touched = wall_clock();
    torrent.position = queue_.size();
    queue_.push_back(&torrent);
    for (auto const& hash : torrent.record.hashes.names()) {
        by_hash_[hash] = &torrent;
    }
    return torrent;
}

void Library::change(Selection const& torrents, Edit const& edit) {
    std::vector<Record> records;
    for (auto const* const torrent : torrents) {
        edit(*torrent, records.emplace_back(torrent->record));
        records.back().edited = wall_clock();
    }
    store_.durably([&] {
        for (std::size_t i = 0; i < torrents.size(); ++i) {
            store_.save(torrents[i]->id, records[i]);
        }
    });
    for (std::size_t i = 0; i < torrents.size(); ++i) {
        std::swap(torrents[i]->record, records[i]);
        apply(*torrents[i], records[i]);
    }
    advance_moves(std::chrono::seconds(1));
    schedule();
}

void Library::apply(Torrent& torrent, Record const& before) {
    auto const& record = torrent.record;
    torrent.touched = record.edited;
    trading().set_terms(record.key, torrent.terms(settings()));
    refreshed_ = {}; // the next request sees what trading makes of the change
    if (!torrent.handle || record.destination || record.placement.folder != before.placement.folder ||
        data_is_missing(torrent)) {
        detach(torrent);
        attach(torrent);
        return;
    }
    push_options(torrent);
    if (record.trackers != before.trackers) {
        push_trackers(torrent);
    }
    if (record.files != before.files) {
        push_files(torrent);
    }
    dial(torrent);
    sample(torrent);
    despite_store([&] { review(torrent); });
}

Result<> Library::remove(Torrent& torrent, bool with_data) {
    if (torrent.record.destination) {
        return fail("{} is being moved: remove it when that is done", torrent.name());
    }
    auto const name = torrent.name();
    auto const handle = torrent.handle;
    with_data = with_data && torrent.info;
    forget(torrent);
    schedule();
    spdlog::info("Removed {}{}", name, with_data ? " and its data" : "");
    if (handle && with_data) {
        return session_->remove_with_data(*handle).map_error(
            [&](Error const& error) { return Error{fmt::format("{} is removed, but {}", name, error.message)}; });
    }
    if (handle) {
        session_->remove(*handle);
    }
    return {};
}

/// The caller takes it out of the session.
void Library::forget(Torrent& torrent) {
    auto lifetime = lifetime_;
    count_transfers(lifetime, torrent);
    store_.durably([&] {
        store_.erase(torrent.id);
        store_.save(lifetime);
    });
    lifetime_ = lifetime;
    if (torrent.handle) {
        // Without its terms, a paid torrent would be free for a moment.
        torrent.handle->pause();
        by_handle_.erase(*torrent.handle);
    }
    trading().forget(torrent.record.key);
    std::error_code absent;
    std::filesystem::remove(metainfo_file(torrent), absent);
    for (auto const& hash : torrent.record.hashes.names()) {
        by_hash_.erase(hash);
    }
    std::erase(queue_, &torrent);
    removed_.emplace_back(torrent.id, wall_clock());
    torrents_.erase(removed_.back().first);
}

void Library::reorder(Selection queue) {
    std::vector<std::int64_t> ids;
    std::ranges::transform(queue, std::back_inserter(ids), &Torrent::id);
    store_.durably([&] { store_.save_order(ids); });
    queue_ = std::move(queue);
    schedule();
}

Result<> Library::change_settings(Settings const& settings, std::span<Setting const* const> changed) {
    QUID_CHECK(check_together(settings));
    auto port = network_.port;
    if (settings.peer_port && settings.peer_port != options_.settings.peer_port && settings.peer_port != port) {
        QUID_TRY(free_port, find_peer_port(settings.peer_port, options_.isolated));
        port = free_port;
    }
    QUID_CHECK(save_settings(folder(), settings, changed));

    options_.settings = settings;
    refreshed_ = {};
    spdlog::set_level(spdlog::level::from_str(settings.log_level));
    auto const before =
        std::exchange(network_, {route_of(settings, options_.isolated), port, alt_speed_applies(settings)});
    options_.route.set(network_.route);
    session_->configure(settings, network_);
    configure_network();
    configure_trading();
    for (auto* const torrent : queue_) {
        trading().set_terms(torrent->record.key, torrent->terms(settings));
        if (network_.route != before.route && torrent->handle) {
            // Open connections would keep their old route.
            detach(*torrent);
            attach(*torrent);
        } else if (torrent->handle) {
            push_options(*torrent);
        }
    }
    schedule();
    return {};
}

/// Follows the clock and the interface.
void Library::configure_network() {
    if (std::exchange(network_.alt_speed, alt_speed_applies(settings())) != network_.alt_speed) {
        session_->configure(settings(), network_);
    }
    auto const& interface = network_.route.interface;
    if (std::exchange(offline_, !interface.empty() && !http::interface_is_up(interface)) != offline_) {
        spdlog::warn(offline_ ? "The interface is down: all torrents wait" : "The network is back");
        session_->reopen_sockets();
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

std::string Library::watch_dir() {
    std::scoped_lock const lock(mutex_);
    return settings().watch_dir;
}

std::filesystem::path Library::metainfo_file(Torrent const& torrent) const {
    return store_.metainfo_file(torrent.record.key);
}

Lifetime Library::lifetime() const {
    auto lifetime = lifetime_;
    for (auto const* const torrent : queue_) {
        count_transfers(lifetime, *torrent);
    }
    return lifetime;
}

} // namespace quid::node
