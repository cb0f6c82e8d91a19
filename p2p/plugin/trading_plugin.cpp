#include "quid/p2p/plugin/trading_plugin.hpp"

#include "quid/p2p/plugin/doorkeeper.hpp"

#include <libtorrent/alert_types.hpp>

namespace quid::p2p {
namespace {

constexpr Duration tick_interval{200};
constexpr Duration resting_tick_interval = std::chrono::seconds(2);
constexpr Duration spool_lifetime = std::chrono::seconds(2);

} // namespace

void Trading::Plugin::join(Instant now, TradingAccount const& account, Credits spent_today,
                           std::vector<Conduct> const& conducts) {
    thread->community = account.community;
    auto& market = thread->market.emplace(
        MarketParts{thread->workers, account.funds, *store, warehouse_, notary_, account.arbiter, *this});
    market.set_caps(caps);
    market.set_date(now, wall_clock());
    market.resume(now, std::move(records_), spent_today, conducts);
    for (auto const& [id, torrent] : torrents) {
        market.swarm(id).set_terms(torrent.terms, std::nullopt);
        market.swarm(id).tally() = torrent.tally;
        market.swarm(id).paid() = torrent.paid;
        if (torrent.extension) {
            torrent.extension->refresh(now);
        }
    }
}

void Trading::Plugin::set_terms(Instant now, TorrentId const& id, TorrentTerms const& terms) {
    auto& torrent = torrents.at(id);
    torrent.terms = terms;
    if (thread->market) {
        thread->market->swarm(id).set_terms(terms, torrent.extension ? torrent.extension->mark() : std::nullopt);
    }
    if (torrent.extension) {
        torrent.extension->set_terms(now, terms);
    }
}

std::shared_ptr<Doorkeeper const> Trading::Plugin::extend(TorrentId const& id, TorrentTerms const& terms,
                                                          lt::add_torrent_params& params) {
    auto doorkeeper = std::make_shared<Doorkeeper>();
    params.extensions.emplace_back(
        [self = shared_from_this(), id, terms, doorkeeper](lt::torrent_handle const& handle, lt::client_data_t) {
            auto extension = self->attach(id, handle, terms);
            doorkeeper->serve(extension);
            return extension;
        });
    return doorkeeper;
}

void Trading::Plugin::forget(Instant now, TorrentId const& id) {
    if (auto removed = torrents.extract(id)) {
        detach(now, removed.mapped());
    }
    if (thread->market) {
        thread->market->forget(now, id);
    }
    thread->chronicle.forget(id);
}

std::shared_ptr<TorrentExtension> Trading::Plugin::attach(TorrentId const& id, lt::torrent_handle const& handle,
                                                          TorrentTerms const& prepared_terms) {
    auto const torrent = torrents.find(id);
    if (torrent == torrents.end()) {
        // Trading stopped, or the torrent was forgotten, before it reached the session. It still needs its guard.
        auto guard_only = std::make_shared<TorrentExtension>(thread, handle, id, prepared_terms);
        guard_only->detach(running_clock());
        return guard_only;
    }
    detach(running_clock(), torrent->second);
    auto extension = std::make_shared<TorrentExtension>(thread, handle, id, torrent->second.terms);
    if (visits.contains(id)) {
        extension->only_visit();
    }
    by_handle_[handle] = extension.get();
    return torrent->second.extension = extension;
}

void Trading::Plugin::detach(Instant now, Torrent& torrent) {
    if (torrent.extension) {
        by_handle_.erase(torrent.extension->handle());
        std::exchange(torrent.extension, nullptr)->detach(now);
    }
}

void Trading::Plugin::start() {
    thread->on_company = [this] {
        if (is_resting_) {
            tick_after({});
        }
    };
    tick();
}

void Trading::Plugin::tick_after(Duration delay) {
    thread->post_after(delay, TradingThread::while_alive(this, [this, number = ++ticks_set_](Instant) {
                           if (number == ticks_set_) {
                               tick();
                           }
                       }));
}

void Trading::Plugin::tick() {
    thread->run([this](Instant now) { look_around(now); });
    bool const rests = std::ranges::none_of(by_handle_, [](auto const& entry) { return entry.second->has_work(); }) &&
                       !(thread->market && thread->market->is_active());
    tick_after(rests ? resting_tick_interval : tick_interval);
    if (std::exchange(is_resting_, rests) != rests) {
        // Under a speed limit, each message of an exchange waits for libtorrent's next tick to get its quota.
        constexpr auto setting = lt::settings_pack::tick_interval;
        lt::settings_pack change;
        change.set_int(setting, rests ? lt::default_settings().get_int(setting) : 100);
        session_.apply_settings(std::move(change));
    }
}

void Trading::Plugin::look_around(Instant now) {
    for (auto& [id, torrent] : torrents) {
        if (torrent.extension && !torrent.extension->handle().is_valid()) {
            detach(now, torrent);
        } else if (torrent.extension) {
            torrent.extension->look_around(now);
        }
    }
    if (thread->market) {
        thread->market->set_date(running_clock(), wall_clock());
        thread->market->tick(now);
    }
    thread->spools.trim(now - spool_lifetime);
    places_.tick(now, by_handle_);
}

Swarm* Trading::Plugin::open_swarm(TorrentId const& id) const {
    auto const* const extension = find(id);
    return extension != nullptr ? extension->swarm() : nullptr;
}

bool Trading::Plugin::wind_down(Instant now, TorrentId const& id, std::function<void()> on_rest) {
    auto* const swarm = open_swarm(id);
    if (swarm == nullptr) {
        return true;
    }
    swarm->wind_down(now);
    if (!find(id)->is_busy(now)) {
        return true;
    }
    auto& awaited = torrents.at(id).on_rest;
    awaited = std::make_shared<std::function<void()>>(std::move(on_rest));
    await_rest(id, now + longest_closing, awaited);
    return false;
}

TradeReport Trading::Plugin::status(Instant now, TorrentId const& id, Torrent const& torrent) const {
    TradeReport status{thread->market
                           ? thread->market->swarm(id).status()
                           : TradeStatus{stance_of(torrent.terms, std::nullopt, torrent.tally.average_price()),
                                         torrent.terms.budget.value_or(Credits{}), torrent.tally}};
    if (torrent.extension) {
        torrent.extension->complete_status(now, status);
    }
    return status;
}

TorrentExtension* Trading::Plugin::find(TorrentId const& id) const {
    auto const torrent = torrents.find(id);
    return torrent == torrents.end() ? nullptr : torrent->second.extension.get();
}

TorrentExtension* Trading::Plugin::find(lt::torrent_handle const& handle) const {
    auto const found = by_handle_.find(handle);
    return found == by_handle_.end() ? nullptr : found->second;
}

void Trading::Plugin::added(lt::session_handle const& session) {
    session_ = session;
    places_.start(running_clock(), session);
}

void Trading::Plugin::on_alert(lt::alert const* alert) {
    if (auto const* const saved = lt::alert_cast<lt::save_resume_data_alert>(alert)) {
        // This one comes from the network thread.
        if (auto* const extension = find(saved->handle)) {
            extension->take_hashes(saved->params);
        }
    } else if (auto const* const failure = lt::alert_cast<lt::file_error_alert>(alert)) {
        thread->post([handle = failure->handle, this](Instant) {
            if (auto* const extension = find(handle); extension != nullptr && extension->is_checked()) {
                extension->writer().disk_failed();
            }
        });
    }
}

void Trading::Plugin::wake() {
    thread->post([this](Instant now) {
        // After a rest the date may be stale.
        is_resting_ ? tick() : thread->market->advance(now);
    });
}

void Trading::Plugin::remember(Conduct const& conduct) {
    auto write = [this, conduct] {
        store->remember(conduct);
        return Result<>();
    };
    thread->workers.run(Lane::store, write, [this](Instant, Result<> const& stored) {
        if (!stored) {
            thread->chronicle.tell(wall_clock(), Gravity::warning,
                                   fmt::format("Quid could not store what a member did: {}.", stored.error().message));
        }
    });
}

void Trading::Plugin::entered(TorrentId const& torrent, ContractId const& contract, std::string_view state) {
    thread->chronicle.entered(torrent, contract, state);
}

void Trading::Plugin::tell(Instant date, TorrentId const& torrent, Gravity gravity, std::string const& news) {
    thread->chronicle.tell(date, torrent, gravity, news);
}

void Trading::Plugin::settled(Outcome const& outcome, Counterpart const& counterpart) {
    thread->chronicle.settled(outcome, counterpart);
}

void Trading::Plugin::await_rest(TorrentId const& id, Instant deadline,
                                 std::weak_ptr<std::function<void()>> const& on_rest) {
    thread->post_after(closing_poll, [this, id, deadline, on_rest](Instant now) {
        auto const* const extension = find(id);
        if (!on_rest.expired() && extension != nullptr && extension->is_busy(now) && now < deadline) {
            await_rest(id, deadline, on_rest);
        } else if (auto const awaited = on_rest.lock()) {
            (*awaited)();
        }
    });
}

} // namespace quid::p2p
