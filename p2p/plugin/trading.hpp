// Buying, selling and bartering in a libtorrent session. This is all that the daemon sees of it.
#pragma once

#include "quid/cashlib/exchange/dispute.hpp"
#include "quid/p2p/plugin/trade_report.hpp"

#include <libtorrent/fwd.hpp>

#include <filesystem>

namespace quid::p2p {

class Doorkeeper;
class PieceFiles;
struct Payroll;
struct Urgency;
struct WageReport;

/// Both must outlive the Trading that is given them.
struct TradingAccount {
    CommunityId community;
    Funds& funds;
    DisputeLink& arbiter;
};

/// How a piece that the torrent has was obtained.
enum class PieceOrigin : std::uint8_t { free, bartered, bought };

struct TradeDetails {
    /// The connected members.
    std::vector<PeerTradeStatus> peers;
    /// By piece index. Pieces past its end were free.
    std::vector<PieceOrigin> origins;
};

/// Call it from any thread but libtorrent's own: each call waits for that thread. Destroy it before the session.
///
/// It never changes piece priorities. It follows the torrents' priorities, sequential flag, pauses and errors by
/// itself.
class Trading {
public:
    /// Sets what trading depends on: redundant connections and trading peers stay, and TCP is never throttled.
    static void adjust_settings(lt::settings_pack& settings);

    /// Keeps `trades.db` and `spool/` in `folder`.
    [[nodiscard]] static Result<std::unique_ptr<Trading>> open(lt::session& session,
                                                               std::filesystem::path const& folder, LogSink log);
    Trading(Trading const&) = delete;
    Trading& operator=(Trading const&) = delete;
    /// Closes, if nobody has.
    ~Trading();
    /// Starts no more trades, and waits a few seconds at most for those under way to end. They may need the arbiter.
    void close();

    /// Once, at the start or after joining. Until then paid torrents are guarded but not traded.
    void join(TradingAccount const& account);
    /// `join` has to wait until the wallet is unlocked, and torrents say so.
    void await_wallet();
    /// The wallet's standing may have changed. Unlike the other calls, this does not wait.
    void funds_changed();
    void set_caps(SpendingCaps const& caps);

    /// Call for every torrent, each time just before adding it, so that it is guarded from its first moment. `id` stays
    /// the same across restarts. Adds to `params` the pieces that were paid for after its resume data was saved.
    std::shared_ptr<Doorkeeper const> prepare(TorrentId const& id, TorrentTerms const& terms,
                                              lt::add_torrent_params& params);
    void set_terms(TorrentId const& id, TorrentTerms const& terms);
    /// For a torrent in the session that has its metadata. It changes only the order of what is bought.
    void urge(TorrentId const& id, Urgency const& urgency);
    /// For a torrent in the session, as it is given its files.
    void give_files(TorrentId const& id, std::shared_ptr<PieceFiles> files);
    /// Before a torrent is paused or leaves the session: it starts no trade until `resume_trading`. True if none is
    /// under way. Else `on_rest` is called on libtorrent's thread once they have ended, or after a few seconds.
    [[nodiscard]] bool wind_down(TorrentId const& id, std::function<void()> on_rest);
    void resume_trading(TorrentId const& id);
    /// The user removed the torrent: forget its totals. Its open contracts are still settled.
    void forget(TorrentId const& id, PaidPieces paid);
    /// The user allows the wanted pieces that were paid for and are now missing to be bought again, and the default
    /// budget grows by their price. It concerns a torrent that is in the session and checked.
    void buy_again(TorrentId const& id);

    /// As `prepare`, for a torrent that a patron adds without files, for one round. It fetches no piece. Null before
    /// joining, and if the id is in use. A `prepare` of the same torrent ends the visit.
    [[nodiscard]] std::shared_ptr<Doorkeeper const> prepare_visit(TorrentId const& id, lt::add_torrent_params& params);
    /// Takes it out of the session, if it is a visitor.
    void end_visit(TorrentId const& id);
    // A round of wages, in a visitor or any other torrent. See WageRound. Its report is lost with the torrent.
    void gather_seeders(TorrentId const& id);
    void pay_wages(TorrentId const& id, Payroll const& payroll);
    [[nodiscard]] std::optional<WageReport> wage_report(TorrentId const& id);
    [[nodiscard]] std::optional<WageReport> end_wages(TorrentId const& id);

    /// Whether pieces were paid for under this id, or a contract is open, also if the torrent has been removed.
    [[nodiscard]] bool has_history(TorrentId const& id);
    [[nodiscard]] std::map<TorrentId, TradeReport> statuses();
    [[nodiscard]] TradeReport status(TorrentId const& id);
    [[nodiscard]] TradeDetails details(TorrentId const& id);
    /// The recent ones since the daemon started, oldest first.
    [[nodiscard]] std::vector<TradeEvent> events(TorrentId const& id);
    [[nodiscard]] std::vector<DisputeStatus> disputes();
    /// What to add to a time by the arbiter's clock, which stops while the arbiter is down, to get one by ours.
    [[nodiscard]] Duration arbiter_lag();
    [[nodiscard]] Credits spent_today();

    [[nodiscard]] std::vector<Ban> bans();
    /// `member` is the `peer` of a Ban.
    void unban(std::string const& member);

private:
    class Plugin;
    explicit Trading(std::shared_ptr<Plugin> plugin);

    std::shared_ptr<Plugin> plugin_;
    bool is_closed_ = false;
};

} // namespace quid::p2p
