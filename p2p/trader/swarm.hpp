#pragma once

#include "quid/p2p/policy/paid_record.hpp"
#include "quid/p2p/policy/uplink.hpp"
#include "quid/p2p/trader/contracts.hpp"
#include "quid/p2p/trader/wage_round.hpp"

namespace quid::p2p {

class Market;

/// Any BitTorrent peer of a torrent, member or not. Only its Swarm changes it.
struct Peer {
    PieceSet has;
    /// It is likely to send us its pieces without payment.
    bool gives_free = false;
    std::unique_ptr<Session> session;
};

/// The trading of one torrent: free pieces first, then barter, then the cheapest sellers.
class Swarm {
public:
    Swarm(Market& market, Services const& services, Treasury& treasury, TorrentId const& id)
        : market_(market), services_(services), treasury_(treasury), id_(id), contracts_(services, treasury) {}
    Swarm(Swarm const&) = delete;
    Swarm& operator=(Swarm const&) = delete;

    void set_terms(TorrentTerms terms, std::optional<PaidMark> const& mark);
    /// Trading can start. `picker` knows what the torrent has, and `engine` lives until `close`.
    void open(std::string name, Picker picker, EngineTorrent const& engine);
    /// Ends all sessions and forgets the peers. Contracts go on.
    void close(Instant now);
    [[nodiscard]] bool is_open() const { return view_.has_value(); }
    [[nodiscard]] PieceSet const& needed() const { return picker_->needed(); }
    /// For telling it of our own pieces and priorities.
    [[nodiscard]] Picker& edit_picker();

    [[nodiscard]] Peer& add_peer();
    void remove_peer(Instant now, Peer& peer);
    void set_pieces(Peer& peer, PieceSet pieces);
    void add_piece(Peer& peer, PieceIndex piece);
    void set_gives_free(Peer& peer, bool gives_free);
    /// While peers are still saying what they have, buying could pay for what one of them gives away.
    void hold_orders(bool hold);
    void start_session(Peer& peer, SessionStart const& start);
    void take(Instant now, Peer& peer, Message message);

    void advance(Instant now);
    /// Time alone can change something.
    [[nodiscard]] bool is_active() const { return !sessions_.empty() || !contracts_.empty(); }
    /// Before a pause or a removal. Until `resume_trading`, no exchange starts and those under way end, at the arbiter
    /// if their peer is slow. Stopping once `is_busy` is false leaves nobody with a dispute.
    void wind_down(Instant now);
    void resume_trading();
    [[nodiscard]] bool is_busy() const;
    void drop_sessions(Pseudonym const& member) const;

    // A patron's round, which lasts from `gather_seeders` to `end_wages`. The swarm need not be open.
    void gather_seeders();
    void pay_wages(Instant now, Payroll const& payroll);
    [[nodiscard]] std::optional<WageReport> wage_report() const;
    std::optional<WageReport> end_wages(Instant now);
    void wage_was_paid(Counterpart const& seeder);
    [[nodiscard]] bool pays_wages() const { return wages_ && !wages_->report().is_over; }

    [[nodiscard]] Contracts& contracts() { return contracts_; }
    [[nodiscard]] Contracts const& contracts() const { return contracts_; }
    [[nodiscard]] TorrentTerms const& terms() const { return terms_; }
    [[nodiscard]] Tally& tally() { return tally_; }
    [[nodiscard]] PaidRecord& paid() { return paid_; }
    /// Wanted, and neither here nor on their way, though they are paid for or their key is overdue. None while the
    /// swarm is closed.
    [[nodiscard]] PieceSet lost_pieces() const;
    [[nodiscard]] std::int64_t bytes_of(PieceSet const& pieces) const;
    /// The user allows these pieces, of that many bytes, to be bought again.
    void buy_again(PieceSet const& pieces, std::int64_t bytes);
    /// What is ordered or under contract, and not yet in the tally.
    [[nodiscard]] Credits committed() const;
    [[nodiscard]] Credits spent_or_committed() const { return tally_.spent + committed(); }
    [[nodiscard]] Credits budget() const;
    [[nodiscard]] TradeStatus status() const;

private:
    [[nodiscard]] Round start_round(Instant now, bool is_downloading) const;
    void trade(Instant now, bool is_downloading);
    /// The sessions that hold a place on the uplink.
    [[nodiscard]] std::size_t count_receivers(Instant now);
    /// Calls `send` unless other sessions hold all of so many places.
    template <class Send>
    bool send_within(std::size_t places, Round& round, Session& session, Send const& send);
    void barter(Instant now, Round& round, Session& session);
    void admit_purchases(Instant now, Round& round);
    /// Stops asking the arbiter for keys to pieces that have come in another way, since that would pay for them.
    void give_up_needless_lots(Instant now);
    /// Gives up waiting for keys, as far as that costs no more than the budget has to spare.
    void replace_overdue_lots(Instant now, Round const& round);
    /// Orders from the members that ask nothing, and takes what is worth waiting for out of the round.
    void order_free_lots(Instant now, Round& round);
    /// Of those that offer one of the pieces and can be asked now. Null if there is none.
    [[nodiscard]] Session* quickest_seller(Instant now, PieceSet const& pieces) const;
    /// Ends the orders that stand between a player and its next piece.
    void clear_way_for_players(Instant now, Round const& round);
    /// Buys the pieces for which a player waits, rather than wait for a barter or give them to a slow seller.
    void order_due_pieces(Instant now, Round& round);
    void order_purchases(Instant now, Round& round);
    /// Withdraws orders that have waited in a seller's line for longer than an idle seller would take.
    void leave_long_lines(Instant now);
    void relieve_slow_sellers(Instant now, Round const& round);
    [[nodiscard]] Credits budget_under(TorrentTerms const& terms) const;
    [[nodiscard]] std::optional<Quote> quote() const;
    /// What the default budget pays for: the wanted pieces, those that were bought and are wanted no more, and what the
    /// user allowed to be bought twice.
    [[nodiscard]] std::int64_t bytes_to_buy() const;
    [[nodiscard]] RoundingMargin rounding_for(Instant now, PieceSet const& open) const;
    void changed();

    Market& market_;
    Services const& services_;
    Treasury& treasury_;
    TorrentId id_;
    Contracts contracts_;
    TorrentTerms terms_;
    std::optional<PaidMark> mark_;
    Stance stance_;
    Tally tally_;
    PaidRecord paid_;
    std::string name_;
    std::optional<Picker> picker_;
    std::optional<WageGuard> wage_guard_;
    std::optional<SwarmView> view_;
    std::optional<WageRound> wages_;
    std::list<Peer> peers_;
    std::vector<Session*> sessions_;
    Uplink uplink_;
    /// The pieces that we have begun to sell since the torrent was opened.
    PieceSet was_sent_;
    int turns_since_oldest_ = 0;
    Instant next_look_at_lines_;
    std::size_t barter_turn_ = 0;
    bool orders_held_ = false;
    /// How long an order may keep pieces that an idle seller could send. It doubles with each use, so that two slow
    /// sellers do not take a large piece from each other for ever.
    Duration order_patience_ = std::chrono::seconds(20);
    std::optional<Instant> winding_down_since_;
    Instant last_advanced_;
    /// Since when there have been sessions without a break.
    std::optional<Instant> in_company_since_;
    /// Until then all that givers offer is kept for them. A download has one such trial, so reconnecting gains nothing.
    std::optional<Instant> givers_trial_ends_;
    WaitReason waiting_ = WaitReason::none;
    std::optional<Instant> wait_ends_;
};

} // namespace quid::p2p
