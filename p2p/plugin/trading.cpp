#include "quid/p2p/plugin/trading.hpp"

#include "quid/base/text.hpp"
#include "quid/p2p/plugin/doorkeeper.hpp"
#include "quid/p2p/plugin/paid_resume.hpp"
#include "quid/p2p/plugin/session_places.hpp"
#include "quid/p2p/plugin/spool_warehouse.hpp"
#include "quid/p2p/plugin/torrent_extension.hpp"
#include "quid/p2p/trader/trade_store.hpp"

#include <libtorrent/alert_types.hpp>
#include <libtorrent/session.hpp>

#include <future>

namespace quid::p2p {
namespace {

constexpr Duration tick_interval{200};
constexpr Duration spool_lifetime = std::chrono::seconds(10);
/// Time for a slow seller's contracts to go to the arbiter, and for its answer.
constexpr Duration longest_closing = std::chrono::seconds(5);
constexpr Duration closing_poll{10};

} // namespace

/// Everything here runs on libtorrent's network thread, except where it says otherwise.
class Trading::Plugin final : public lt::plugin, public MarketDriver, public std::enable_shared_from_this<Plugin> {
public:
    struct Torrent {
        TorrentTerms terms;
        /// What the store held when the torrent was prepared. With a market, its swarm keeps count instead.
        Tally tally;
        PaidRecord paid;
        std::shared_ptr<TorrentExtension> extension;
        /// Set while it winds down.
        std::shared_ptr<std::function<void()>> on_rest;
    };

    Plugin(std::shared_ptr<TradingThread> shared, std::unique_ptr<TradeStore> trades,
           std::vector<ExchangeRecord> records)
        : thread(std::move(shared)), store(std::move(trades)), records_(std::move(records)),
          warehouse_(*thread, [this](TorrentId const& id) { return find(id); }) {}

    /// From another thread: runs `task(now)` on the network thread and waits for its result.
    template <class Task>
    auto call(Task task) {
        std::packaged_task<decltype(task(Instant()))(Instant)> packaged(std::move(task));
        auto result = packaged.get_future();
        thread->post(
            [shared = std::make_shared<decltype(packaged)>(std::move(packaged))](Instant now) { (*shared)(now); });
        return result.get();
    }

    void join(Instant now, TradingAccount const& account, Credits spent_today, std::vector<Conduct> const& conducts) {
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

    void set_terms(Instant now, TorrentId const& id, TorrentTerms const& terms) {
        auto& torrent = torrents.at(id);
        torrent.terms = terms;
        if (thread->market) {
            thread->market->swarm(id).set_terms(terms, torrent.extension ? torrent.extension->mark() : std::nullopt);
        }
        if (torrent.extension) {
            torrent.extension->set_terms(now, terms);
        }
    }

    std::shared_ptr<TorrentExtension> attach(TorrentId const& id, lt::torrent_handle const& handle,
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
        by_handle_[handle] = extension.get();
        return torrent->second.extension = extension;
    }

    void detach(Instant now, Torrent& torrent) {
        if (torrent.extension) {
            by_handle_.erase(torrent.extension->handle());
            std::exchange(torrent.extension, nullptr)->detach(now);
        }
    }

    void tick(Instant now) {
        thread->post_after(tick_interval, TradingThread::while_alive(this, [this](Instant then) { tick(then); }));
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

    [[nodiscard]] Swarm* open_swarm(TorrentId const& id) const {
        auto const* const extension = find(id);
        return extension != nullptr ? extension->swarm() : nullptr;
    }

    bool wind_down(Instant now, TorrentId const& id, std::function<void()> on_rest) {
        auto* const swarm = open_swarm(id);
        if (swarm == nullptr) {
            return true;
        }
        swarm->wind_down(now);
        if (!swarm->is_busy()) {
            return true;
        }
        auto& awaited = torrents.at(id).on_rest;
        awaited = std::make_shared<std::function<void()>>(std::move(on_rest));
        await_rest(id, now + longest_closing, awaited);
        return false;
    }

    [[nodiscard]] TradeReport status(Instant now, TorrentId const& id, Torrent const& torrent) const {
        TradeReport status{thread->market
                               ? thread->market->swarm(id).status()
                               : TradeStatus{stance_of(torrent.terms, std::nullopt, torrent.tally.average_price()),
                                             torrent.terms.budget.value_or(Credits{}), torrent.tally}};
        if (torrent.extension) {
            torrent.extension->complete_status(now, status);
        }
        return status;
    }

    [[nodiscard]] TorrentExtension* find(TorrentId const& id) const {
        auto const torrent = torrents.find(id);
        return torrent == torrents.end() ? nullptr : torrent->second.extension.get();
    }

    [[nodiscard]] TorrentExtension* find(lt::torrent_handle const& handle) const {
        auto const found = by_handle_.find(handle);
        return found == by_handle_.end() ? nullptr : found->second;
    }

    void added(lt::session_handle const& session) override { places_.start(running_clock(), session); }
    lt::feature_flags_t implemented_features() override { return alert_feature; }

    /// On any of libtorrent's threads, and under its lock. Unlike the alert queue, this waits for no other thread.
    void on_alert(lt::alert const* alert) override {
        if (auto const* const read = lt::alert_cast<lt::read_piece_alert>(alert)) {
            auto const piece = static_cast<PieceIndex>(static_cast<int>(read->piece));
            thread->post([handle = read->handle, piece, buffer = read->buffer, this](Instant now) {
                if (auto* const extension = find(handle)) {
                    extension->reader().piece_read(now, piece, buffer);
                }
            });
        } else if (auto const* const saved = lt::alert_cast<lt::save_resume_data_alert>(alert)) {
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

    void wake() override {
        thread->post([this](Instant now) { thread->market->advance(now); });
    }

    void remember(Conduct const& conduct) override {
        auto write = [this, conduct] {
            store->remember(conduct);
            return Result<>();
        };
        thread->workers.run(Lane::store, write, [this](Instant, Result<> const& stored) {
            if (!stored) {
                thread->chronicle.tell(
                    wall_clock(), Gravity::warning,
                    fmt::format("Quid could not store what a member did: {}.", stored.error().message));
            }
        });
    }

    void entered(TorrentId const& torrent, ContractId const& contract, std::string_view state) override {
        thread->chronicle.entered(torrent, contract, state);
    }
    void tell(Instant date, TorrentId const& torrent, Gravity gravity, std::string const& news) override {
        thread->chronicle.tell(date, torrent, gravity, news);
    }
    void settled(Outcome const& outcome, Counterpart const& counterpart) override {
        thread->chronicle.settled(outcome, counterpart);
    }

    std::shared_ptr<TradingThread> thread;
    /// Any thread may use it.
    std::unique_ptr<TradeStore> store;
    std::map<TorrentId, Torrent> torrents;
    SpendingCaps caps;

private:
    void await_rest(TorrentId const& id, Instant deadline, std::weak_ptr<std::function<void()>> const& on_rest) {
        thread->post_after(closing_poll, [this, id, deadline, on_rest](Instant now) {
            auto const* const swarm = open_swarm(id);
            if (!on_rest.expired() && swarm != nullptr && swarm->is_busy() && now < deadline) {
                await_rest(id, deadline, on_rest);
            } else if (auto const awaited = on_rest.lock()) {
                (*awaited)();
            }
        });
    }

    SessionPlaces places_;
    std::vector<ExchangeRecord> records_;
    std::map<lt::torrent_handle, TorrentExtension*> by_handle_;
    SpoolWarehouse warehouse_;
    Notary notary_;
};

void Trading::adjust_settings(lt::settings_pack& settings) {
    settings.set_bool(lt::settings_pack::close_redundant_connections, false);
    // Under a speed limit, each message of an exchange waits for the next tick to get its quota.
    settings.set_int(lt::settings_pack::tick_interval, 100);
    // By default TCP gets a share of the link by its number of busy peers, and a peer that trades never counts as busy.
    settings.set_int(lt::settings_pack::mixed_mode_algorithm, lt::settings_pack::prefer_tcp);
    SessionPlaces::adjust_settings(settings);
}

Result<std::unique_ptr<Trading>> Trading::open(lt::session& session, std::filesystem::path const& folder, LogSink log) {
    QUID_TRY(store, TradeStore::open(folder / "trades.db"));
    auto records = store->records();
    auto thread = std::make_shared<TradingThread>(session.get_context(), folder / "spool", std::move(log));
    QUID_CHECK(thread->spools.recover(records));
    auto plugin = std::make_shared<Plugin>(std::move(thread), std::move(store), std::move(records));
    session.add_extension(plugin);
    plugin->call([&](Instant now) { plugin->tick(now); });
    return std::unique_ptr<Trading>(new Trading(std::move(plugin)));
}

Trading::Trading(std::shared_ptr<Plugin> plugin) : plugin_(std::move(plugin)) {}

void Trading::close() {
    if (std::exchange(is_closed_, true)) {
        return;
    }
    auto& thread = *plugin_->thread;
    auto const give_up = std::chrono::steady_clock::now() + longest_closing;
    auto const winds_down = [&](Instant now) {
        if (thread.market) {
            thread.market->begin_closing(now);
        }
        return thread.market && thread.market->is_busy();
    };
    while (plugin_->call(winds_down) && std::chrono::steady_clock::now() < give_up) {
        std::this_thread::sleep_for(closing_poll);
    }
}

Trading::~Trading() {
    close();
    auto& thread = *plugin_->thread;
    plugin_->call([&](Instant now) {
        for (auto& [id, torrent] : plugin_->torrents) {
            plugin_->detach(now, torrent);
        }
        plugin_->torrents.clear();
        thread.spools.trim(Instant::max());
        thread.has_stopped = true;
    });
    thread.workers.stop();
    thread.flushing.stop();
    thread.market.reset();
    plugin_->store.reset();
}

void Trading::join(TradingAccount const& account) {
    auto const spent = plugin_->store->spent_on(wall_clock());
    auto const conducts = plugin_->store->conducts(wall_clock());
    plugin_->call([&](Instant now) { plugin_->join(now, account, spent, conducts); });
}

void Trading::await_wallet() {
    plugin_->call([&](Instant) { plugin_->thread->awaits_wallet = true; });
}

void Trading::funds_changed() {
    plugin_->thread->post([&thread = *plugin_->thread](Instant) {
        if (thread.market) {
            thread.market->funds_changed();
        }
    });
}

void Trading::set_caps(SpendingCaps const& caps) {
    plugin_->call([&](Instant) {
        plugin_->caps = caps;
        if (auto& market = plugin_->thread->market) {
            market->set_caps(caps);
        }
    });
}

std::shared_ptr<Doorkeeper const> Trading::prepare(TorrentId const& id, TorrentTerms const& terms,
                                                   lt::add_torrent_params& params) {
    check_paid_pieces_on_loading(params, id, *plugin_->store);
    Plugin::Torrent const stored{terms, plugin_->store->tally(id), plugin_->store->paid_record(id)};
    plugin_->call([&](Instant now) {
        if (plugin_->torrents.try_emplace(id, stored).second && plugin_->thread->market) {
            auto& swarm = plugin_->thread->market->swarm(id);
            swarm.tally() = stored.tally;
            swarm.paid() = stored.paid;
        }
        plugin_->set_terms(now, id, terms);
    });
    auto doorkeeper = std::make_shared<Doorkeeper>();
    params.extensions.emplace_back(
        [plugin = plugin_, id, terms, doorkeeper](lt::torrent_handle const& handle, lt::client_data_t) {
            auto extension = plugin->attach(id, handle, terms);
            doorkeeper->serve(extension);
            return extension;
        });
    return doorkeeper;
}

void Trading::set_terms(TorrentId const& id, TorrentTerms const& terms) {
    plugin_->call([&](Instant now) {
        if (plugin_->torrents.contains(id)) {
            plugin_->set_terms(now, id, terms);
        }
    });
}

void Trading::rely_on(TorrentId const& id, std::shared_ptr<FreshHashes> hashes) {
    plugin_->call([&](Instant) {
        if (auto* const extension = plugin_->find(id)) {
            extension->reader().rely_on(std::move(hashes));
        }
    });
}

bool Trading::wind_down(TorrentId const& id, std::function<void()> on_rest) {
    return plugin_->call([&](Instant now) { return plugin_->wind_down(now, id, std::move(on_rest)); });
}

void Trading::resume_trading(TorrentId const& id) {
    plugin_->call([&](Instant) {
        if (auto* const swarm = plugin_->open_swarm(id)) {
            plugin_->torrents.at(id).on_rest.reset();
            swarm->resume_trading();
        }
    });
}

void Trading::forget(TorrentId const& id, PaidPieces paid) {
    plugin_->call([&](Instant now) {
        if (auto removed = plugin_->torrents.extract(id)) {
            plugin_->detach(now, removed.mapped());
        }
        if (auto& market = plugin_->thread->market) {
            market->forget(now, id);
        }
        plugin_->thread->chronicle.forget(id);
    });
    plugin_->store->forget(id, paid);
}

void Trading::buy_again(TorrentId const& id) {
    PieceSet lost;
    std::int64_t bytes = 0;
    plugin_->call([&](Instant) {
        if (auto const* const swarm = plugin_->open_swarm(id)) {
            lost = swarm->lost_pieces();
            bytes = swarm->bytes_of(lost);
        }
    });
    if (lost.none()) {
        return;
    }
    plugin_->store->buy_again(id, lost, bytes);
    plugin_->call([&](Instant) {
        if (plugin_->torrents.contains(id)) {
            plugin_->thread->market->swarm(id).buy_again(lost, bytes);
            plugin_->tell(wall_clock(), id, Gravity::notable,
                          fmt::format("You allowed {} to be bought again.", format_size(bytes)));
        }
    });
}

bool Trading::has_history(TorrentId const& id) {
    // In this order, since a contract that ends leaves its pieces among the acquisitions.
    return std::ranges::any_of(plugin_->store->records(),
                               [&](ExchangeRecord const& record) {
                                   return std::visit([&](auto const& stored) { return stored.memo.torrent == id; },
                                                     record);
                               }) ||
           !plugin_->store->acquisitions(id).empty();
}

std::map<TorrentId, TradeReport> Trading::statuses() {
    return plugin_->call([&](Instant now) {
        std::map<TorrentId, TradeReport> all;
        for (auto const& [id, torrent] : plugin_->torrents) {
            all.emplace_hint(all.end(), id, plugin_->status(now, id, torrent));
        }
        return all;
    });
}

TradeReport Trading::status(TorrentId const& id) {
    return plugin_->call([&](Instant now) {
        auto const torrent = plugin_->torrents.find(id);
        return torrent == plugin_->torrents.end() ? TradeReport() : plugin_->status(now, id, torrent->second);
    });
}

TradeDetails Trading::details(TorrentId const& id) {
    TradeDetails details{plugin_->call([&](Instant now) {
        auto const* const extension = plugin_->find(id);
        return extension != nullptr ? extension->peer_statuses(now) : std::vector<PeerTradeStatus>();
    })};
    for (auto const& lot : plugin_->store->acquisitions(id)) {
        for (auto const piece : lot.pieces) {
            details.origins.resize(std::max(details.origins.size(), position(piece) + 1));
            details.origins[position(piece)] = lot.kind == TradeKind::buy ? PieceOrigin::bought : PieceOrigin::bartered;
        }
    }
    return details;
}

std::vector<TradeEvent> Trading::events(TorrentId const& id) {
    return plugin_->call([&](Instant) { return plugin_->thread->chronicle.events(id); });
}

std::vector<DisputeStatus> Trading::disputes() {
    return plugin_->call([&market = plugin_->thread->market](Instant) {
        return market ? market->disputes() : std::vector<DisputeStatus>();
    });
}

Duration Trading::arbiter_lag() {
    return plugin_->call([&market = plugin_->thread->market](Instant now) {
        return market ? market->clocks().calendar_at_arbiter(now) - now : Duration();
    });
}

std::vector<Ban> Trading::bans() {
    return plugin_->call(
        [&market = plugin_->thread->market](Instant now) { return market ? market->bans(now) : std::vector<Ban>(); });
}

void Trading::unban(std::string const& member) {
    // The answer waits for the store, so that no crash brings back a ban that the user saw lifted.
    auto const stored = std::make_shared<std::promise<void>>();
    plugin_->call([&](Instant now) {
        if (auto& market = plugin_->thread->market) {
            market->unban(now, member);
        }
        plugin_->thread->workers.submit(Lane::store, [stored]() -> Jobs::Completion {
            stored->set_value();
            return [](Instant) {};
        });
    });
    stored->get_future().wait();
}

Credits Trading::spent_today() {
    return plugin_->store->spent_on(wall_clock());
}

} // namespace quid::p2p
