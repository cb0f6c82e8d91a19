// The side of Trading that lives in libtorrent's session.
#pragma once

#include "quid/p2p/plugin/session_places.hpp"
#include "quid/p2p/plugin/spool_warehouse.hpp"
#include "quid/p2p/plugin/torrent_extension.hpp"
#include "quid/p2p/plugin/trading.hpp"
#include "quid/p2p/trader/trade_store.hpp"

#include <future>

namespace quid::p2p {

/// Time for a slow seller's contracts to go to the arbiter, and for its answer.
constexpr Duration longest_closing = std::chrono::seconds(5);
constexpr Duration closing_poll{10};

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

    void join(Instant now, TradingAccount const& account, Credits spent_today, std::vector<Conduct> const& conducts);
    void set_terms(Instant now, TorrentId const& id, TorrentTerms const& terms);
    /// From any thread. The torrent that is added with `params` then gets its extension.
    std::shared_ptr<Doorkeeper const> extend(TorrentId const& id, TorrentTerms const& terms,
                                             lt::add_torrent_params& params);
    void forget(Instant now, TorrentId const& id);
    /// Takes a patron's visitor out of the session. Any other torrent stays.
    void end_visit(Instant now, TorrentId const& id);
    /// Ends a visit to a torrent that the daemon is about to add.
    void make_way_for(Instant now, TorrentId const& id, lt::info_hash_t const& hashes);
    std::shared_ptr<TorrentExtension> attach(TorrentId const& id, lt::torrent_handle const& handle,
                                             TorrentTerms const& prepared_terms);
    void detach(Instant now, Torrent& torrent);
    void start();
    /// Open or not.
    [[nodiscard]] Swarm* known_swarm(TorrentId const& id) const;
    [[nodiscard]] Swarm* open_swarm(TorrentId const& id) const;
    bool wind_down(Instant now, TorrentId const& id, std::function<void()> on_rest);
    [[nodiscard]] TradeReport status(Instant now, TorrentId const& id, Torrent const& torrent) const;
    [[nodiscard]] TorrentExtension* find(TorrentId const& id) const;
    [[nodiscard]] TorrentExtension* find(lt::torrent_handle const& handle) const;
    void added(lt::session_handle const& session) override;
    lt::feature_flags_t implemented_features() override { return alert_feature; }

    /// On any of libtorrent's threads, and under its lock. Unlike the alert queue, this waits for no other thread.
    void on_alert(lt::alert const* alert) override;
    void wake() override;
    void remember(Conduct const& conduct) override;
    void entered(TorrentId const& torrent, ContractId const& contract, std::string_view state) override;
    void tell(Instant date, TorrentId const& torrent, Gravity gravity, std::string const& news) override;
    void settled(Outcome const& outcome, Counterpart const& counterpart) override;

    std::shared_ptr<TradingThread> thread;
    /// Any thread may use it.
    std::unique_ptr<TradeStore> store;
    std::map<TorrentId, Torrent> torrents;
    /// Those of `torrents` that are here only for a patron's round.
    std::set<TorrentId> visits;
    SpendingCaps caps;

private:
    void tick();
    void look_around(Instant now);
    /// Sets the next tick, in place of any that is set.
    void tick_after(Duration delay);
    void await_rest(TorrentId const& id, Instant deadline, std::weak_ptr<std::function<void()>> const& on_rest);

    lt::session_handle session_;
    std::uint64_t ticks_set_ = 0;
    /// No torrent has a peer or a contract, or is being downloaded.
    bool is_resting_ = true;
    SessionPlaces places_;
    std::vector<ExchangeRecord> records_;
    std::map<lt::torrent_handle, TorrentExtension*> by_handle_;
    SpoolWarehouse warehouse_;
    Notary notary_;
};

} // namespace quid::p2p
