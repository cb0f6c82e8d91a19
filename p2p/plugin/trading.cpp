#include "quid/p2p/plugin/trading.hpp"

#include "quid/p2p/plugin/depot.hpp"
#include "quid/p2p/plugin/torrent_extension.hpp"
#include "quid/p2p/trader/trade_store.hpp"

#include <libtorrent/alert_types.hpp>
#include <libtorrent/session.hpp>

#include <future>

namespace quid::p2p {
namespace {

constexpr Duration tick_interval{200};
constexpr Duration spool_lifetime = std::chrono::seconds(10);
constexpr Duration longest_closing = std::chrono::seconds(5);

/// Has libtorrent check, on loading, the paid pieces that its resume data does not know of. Else a crash would have
/// them bought again.
void add_paid_pieces(lt::add_torrent_params& params, std::vector<Acquisition> const& lots) {
    constexpr int block_bytes = 16 << 10;
    for (auto const& lot : lots) {
        for (auto const index : lot.pieces) {
            lt::piece_index_t const piece(static_cast<int>(index));
            bool const is_known = piece < params.have_pieces.end_index() && params.have_pieces[piece];
            if (!is_known && piece < params.ti->end_piece()) {
                params.unfinished_pieces[piece] =
                    lt::bitfield((params.ti->piece_size(piece) + block_bytes - 1) / block_bytes, true);
            }
        }
    }
}

/// A lot that is still spooled will be written from there. Its file may not exist yet, and libtorrent would take that
/// for a failing disk.
void leave_out_spooled_pieces(lt::add_torrent_params& params, TorrentId const& id,
                              std::vector<ExchangeRecord> const& records) {
    for (auto const& record : records) {
        auto const& lot = received_lot_of(record);
        if (lot && std::visit([&](auto const& stored) { return stored.memo.torrent == id; }, record)) {
            for (auto const& piece : lot->manifest.pieces) {
                params.unfinished_pieces.erase(lt::piece_index_t(static_cast<int>(piece.index)));
            }
        }
    }
}

} // namespace

/// Everything here runs on libtorrent's network thread, except where it says otherwise.
class Trading::Engine final : public lt::plugin, public MarketDriver, public std::enable_shared_from_this<Engine> {
public:
    struct Torrent {
        TorrentTerms terms;
        /// What the store held when the torrent was prepared. With a market, its swarm keeps count instead.
        Tally tally;
        std::shared_ptr<TorrentExtension> extension;
    };

    Engine(std::shared_ptr<Floor> shared, std::unique_ptr<TradeStore> trades, std::vector<ExchangeRecord> records)
        : floor(std::move(shared)), store(std::move(trades)), records_(std::move(records)),
          depot_(*floor, [this](TorrentId const& id) { return find(id); }) {}

    /// From another thread: runs `task(now)` on the network thread and waits for its result.
    template <class Task>
    auto call(Task task) {
        std::packaged_task<decltype(task(Instant()))(Instant)> packaged(std::move(task));
        auto result = packaged.get_future();
        floor->post(
            [shared = std::make_shared<decltype(packaged)>(std::move(packaged))](Instant now) { (*shared)(now); });
        return result.get();
    }

    void join(Instant now, TradingAccount const& account, Credits spent_today) {
        floor->community = account.community;
        auto& market = floor->market.emplace(
            MarketParts{floor->workers, account.funds, *store, depot_, notary_, account.arbiter, *this});
        market.set_caps(caps);
        market.resume(now, std::move(records_), spent_today);
        for (auto const& [id, torrent] : torrents) {
            market.swarm(id).set_terms(torrent.terms, std::nullopt);
            market.swarm(id).tally() = torrent.tally;
            if (torrent.extension) {
                torrent.extension->refresh(now);
            }
        }
    }

    void set_terms(Instant now, TorrentId const& id, TorrentTerms const& terms) {
        auto& torrent = torrents.at(id);
        torrent.terms = terms;
        if (floor->market) {
            floor->market->swarm(id).set_terms(terms, torrent.extension ? torrent.extension->mark() : std::nullopt);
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
            auto guard_only = std::make_shared<TorrentExtension>(floor, handle, id, prepared_terms);
            guard_only->detach(wall_clock());
            return guard_only;
        }
        detach(wall_clock(), torrent->second);
        auto extension = std::make_shared<TorrentExtension>(floor, handle, id, torrent->second.terms);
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
        floor->post_after(tick_interval, Floor::while_alive(this, [this](Instant then) { tick(then); }));
        for (auto& [id, torrent] : torrents) {
            if (torrent.extension && !torrent.extension->handle().is_valid()) {
                detach(now, torrent);
            } else if (torrent.extension) {
                torrent.extension->look_around(now);
            }
        }
        if (floor->market) {
            floor->market->tick(now);
        }
        floor->spools.trim(now - spool_lifetime);
    }

    [[nodiscard]] TradeStatus status(Instant now, TorrentId const& id, Torrent const& torrent) const {
        auto status = floor->market ? floor->market->swarm(id).status()
                                    : TradeStatus{stance_of(torrent.terms, std::nullopt),
                                                  torrent.terms.budget.value_or(Credits{}), torrent.tally};
        if (torrent.extension) {
            torrent.extension->complete_status(now, status);
        }
        return status;
    }

    [[nodiscard]] TorrentExtension* find(TorrentId const& id) const {
        auto const torrent = torrents.find(id);
        return torrent == torrents.end() ? nullptr : torrent->second.extension.get();
    }

    lt::feature_flags_t implemented_features() override { return alert_feature; }

    /// On any of libtorrent's threads, and under its lock. Unlike the alert queue, this waits for no other thread.
    void on_alert(lt::alert const* alert) override {
        if (auto const* const read = lt::alert_cast<lt::read_piece_alert>(alert)) {
            auto const piece = static_cast<PieceIndex>(static_cast<int>(read->piece));
            floor->post([handle = read->handle, piece, buffer = read->buffer, this](Instant now) {
                if (auto const found = by_handle_.find(handle); found != by_handle_.end()) {
                    found->second->reader().piece_read(now, piece, buffer);
                }
            });
        } else if (auto const* const saved = lt::alert_cast<lt::save_resume_data_alert>(alert)) {
            // This one comes from the network thread.
            if (auto const found = by_handle_.find(saved->handle); found != by_handle_.end()) {
                found->second->take_hashes(saved->params);
            }
        } else if (auto const* const failure = lt::alert_cast<lt::file_error_alert>(alert)) {
            floor->post([handle = failure->handle, this](Instant) {
                if (auto const found = by_handle_.find(handle);
                    found != by_handle_.end() && found->second->is_checked()) {
                    found->second->writer().disk_failed();
                }
            });
        }
    }

    void wake() override {
        floor->post([this](Instant now) { floor->market->advance(now); });
    }

    void ban(std::string const& peer_name, Instant until, std::string const& reason) override {
        if (auto& banned_until = floor->bans[peer_name]; until > banned_until) {
            banned_until = until;
            floor->log(fmt::format("banned {}: {}", peer_name, reason));
            auto remember = [this, peer_name, until] {
                store->ban(peer_name, until);
                return Result<>();
            };
            floor->workers.run(Lane::store, remember, [](Instant, Result<> const&) {});
        }
    }

    std::shared_ptr<Floor> floor;
    /// Any thread may use it.
    std::unique_ptr<TradeStore> store;
    std::map<TorrentId, Torrent> torrents;
    SpendingCaps caps;

private:
    std::vector<ExchangeRecord> records_;
    std::map<lt::torrent_handle, TorrentExtension*> by_handle_;
    Depot depot_;
    Notary notary_;
};

void Trading::adjust_settings(lt::settings_pack& settings) {
    settings.set_bool(lt::settings_pack::close_redundant_connections, false);
    // libtorrent would try uTP first, which is many times slower on a fast link. Peers can still reach us by it.
    settings.set_bool(lt::settings_pack::enable_outgoing_utp, false);
    // Under a speed limit, each message of an exchange waits for the next tick to get its quota.
    settings.set_int(lt::settings_pack::tick_interval, 100);
}

Result<std::unique_ptr<Trading>> Trading::open(lt::session& session, std::filesystem::path const& folder,
                                               std::function<void(std::string const&)> log) {
    QUID_TRY(store, TradeStore::open(folder / "trades.db"));
    auto records = store->records();
    auto floor = std::make_shared<Floor>(session.get_context(), folder / "spool", std::move(log));
    QUID_CHECK(floor->spools.recover(records));
    floor->bans = store->bans(wall_clock());
    auto engine = std::make_shared<Engine>(std::move(floor), std::move(store), std::move(records));
    session.add_extension(engine);
    engine->call([&](Instant now) { engine->tick(now); });
    return std::unique_ptr<Trading>(new Trading(std::move(engine)));
}

Trading::Trading(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {}

Trading::~Trading() {
    auto& floor = *engine_->floor;
    auto const give_up = std::chrono::steady_clock::now() + longest_closing;
    auto const winds_down = [&](Instant now) {
        if (floor.market) {
            floor.market->begin_closing(now);
        }
        return floor.market && floor.market->is_busy();
    };
    while (engine_->call(winds_down) && std::chrono::steady_clock::now() < give_up) {
        std::this_thread::sleep_for(Duration(10));
    }
    engine_->call([&](Instant now) {
        for (auto& [id, torrent] : engine_->torrents) {
            engine_->detach(now, torrent);
        }
        engine_->torrents.clear();
        floor.spools.trim(Instant::max());
        floor.has_stopped = true;
    });
    floor.workers.stop();
    floor.flushing.stop();
    floor.market.reset();
    engine_->store.reset();
}

void Trading::join(TradingAccount const& account) {
    auto const spent = engine_->store->spent_on(wall_clock());
    engine_->call([&](Instant now) { engine_->join(now, account, spent); });
}

void Trading::funds_changed() {
    engine_->floor->post([&floor = *engine_->floor](Instant) {
        if (floor.market) {
            floor.market->funds_changed();
        }
    });
}

void Trading::set_caps(SpendingCaps const& caps) {
    engine_->call([&](Instant) {
        engine_->caps = caps;
        if (auto& market = engine_->floor->market) {
            market->set_caps(caps);
        }
    });
}

void Trading::prepare(TorrentId const& id, TorrentTerms const& terms, lt::add_torrent_params& params) {
    if (params.ti) {
        add_paid_pieces(params, engine_->store->acquisitions(id));
    }
    if (!params.unfinished_pieces.empty()) {
        leave_out_spooled_pieces(params, id, engine_->store->records());
    }
    auto const tally = engine_->store->tally(id);
    engine_->call([&](Instant now) {
        if (engine_->torrents.try_emplace(id, Engine::Torrent{terms, tally}).second && engine_->floor->market) {
            engine_->floor->market->swarm(id).tally() = tally;
        }
        engine_->set_terms(now, id, terms);
    });
    params.extensions.emplace_back([engine = engine_, id, terms](lt::torrent_handle const& handle, lt::client_data_t) {
        return engine->attach(id, handle, terms);
    });
}

void Trading::set_terms(TorrentId const& id, TorrentTerms const& terms) {
    engine_->call([&](Instant now) {
        if (engine_->torrents.contains(id)) {
            engine_->set_terms(now, id, terms);
        }
    });
}

void Trading::forget(TorrentId const& id) {
    engine_->call([&](Instant now) {
        if (auto removed = engine_->torrents.extract(id)) {
            engine_->detach(now, removed.mapped());
        }
        if (auto& market = engine_->floor->market) {
            market->forget(now, id);
        }
    });
    engine_->store->forget(id);
}

std::map<TorrentId, TradeStatus> Trading::statuses() {
    return engine_->call([&](Instant now) {
        std::map<TorrentId, TradeStatus> all;
        for (auto const& [id, torrent] : engine_->torrents) {
            all.emplace_hint(all.end(), id, engine_->status(now, id, torrent));
        }
        return all;
    });
}

TradeStatus Trading::status(TorrentId const& id) {
    return engine_->call([&](Instant now) {
        auto const torrent = engine_->torrents.find(id);
        return torrent == engine_->torrents.end() ? TradeStatus() : engine_->status(now, id, torrent->second);
    });
}

TradeDetails Trading::details(TorrentId const& id) {
    TradeDetails details{engine_->call([&](Instant now) {
        auto const* const extension = engine_->find(id);
        return extension != nullptr ? extension->peer_statuses(now) : std::vector<PeerTradeStatus>();
    })};
    for (auto const& lot : engine_->store->acquisitions(id)) {
        for (auto const piece : lot.pieces) {
            details.origins.resize(std::max(details.origins.size(), position(piece) + 1));
            details.origins[position(piece)] = lot.kind == TradeKind::buy ? PieceOrigin::bought : PieceOrigin::bartered;
        }
    }
    return details;
}

std::vector<DisputeStatus> Trading::disputes() {
    return engine_->call([&market = engine_->floor->market](Instant) {
        return market ? market->disputes() : std::vector<DisputeStatus>();
    });
}

Credits Trading::spent_today() {
    return engine_->store->spent_on(wall_clock());
}

} // namespace quid::p2p
