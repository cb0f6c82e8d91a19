#include "quid/p2p/plugin/trading.hpp"

#include "quid/base/text.hpp"
#include "quid/p2p/plugin/paid_resume.hpp"
#include "quid/p2p/plugin/trading_plugin.hpp"

#include <libtorrent/session.hpp>

namespace quid::p2p {

void Trading::adjust_settings(lt::settings_pack& settings) {
    settings.set_bool(lt::settings_pack::close_redundant_connections, false);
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
    plugin->call([&](Instant) { plugin->start(); });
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
        return (thread.market && thread.market->is_busy()) ||
               std::ranges::any_of(plugin_->torrents, [&](auto const& entry) {
                   return entry.second.extension && entry.second.extension->is_busy(now);
               });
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
        thread.on_company = nullptr;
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
        plugin_->make_way_for(now, id, params.info_hashes);
        if (plugin_->torrents.try_emplace(id, stored).second && plugin_->thread->market) {
            auto& swarm = plugin_->thread->market->swarm(id);
            swarm.tally() = stored.tally;
            swarm.paid() = stored.paid;
        }
        plugin_->set_terms(now, id, terms);
    });
    return plugin_->extend(id, terms, params);
}

void Trading::set_terms(TorrentId const& id, TorrentTerms const& terms) {
    plugin_->call([&](Instant now) {
        if (plugin_->torrents.contains(id)) {
            plugin_->set_terms(now, id, terms);
        }
    });
}

void Trading::urge(TorrentId const& id, Urgency const& urgency) {
    plugin_->call([&](Instant) {
        if (auto* const extension = plugin_->find(id)) {
            extension->urge(urgency);
        }
    });
}

void Trading::give_files(TorrentId const& id, std::shared_ptr<PieceFiles> files) {
    plugin_->call([&](Instant) {
        if (auto* const extension = plugin_->find(id)) {
            if (extension->is_checked()) {
                extension->writer().use(files);
            }
            extension->reader().use(std::move(files));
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
    plugin_->call([&](Instant now) { plugin_->forget(now, id); });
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
