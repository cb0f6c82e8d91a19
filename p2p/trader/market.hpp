#pragma once

#include "quid/p2p/trader/swarm.hpp"

namespace quid::p2p {

/// What a Market asks of whoever drives it.
class MarketDriver {
public:
    virtual ~MarketDriver() = default;

    /// Call Market::advance soon, but not from inside this call. Events that come together then cost one round.
    virtual void wake() = 0;
    /// Store it, to give it to `Market::resume` after a restart. It replaces the member's earlier one.
    virtual void remember(Conduct const& conduct) = 0;

    // What Observer says of the same names.
    virtual void entered(TorrentId const& /*torrent*/, ContractId const& /*contract*/, std::string_view /*state*/) {}
    virtual void tell(Instant /*now*/, TorrentId const& /*torrent*/, Gravity /*gravity*/, std::string const& /*news*/) {
    }
    virtual void settled(Outcome const& /*outcome*/, Counterpart const& /*counterpart*/) {}
};

struct MarketParts {
    Jobs& jobs;
    Funds& funds;
    Journal& journal;
    Warehouse& warehouse;
    Notary& notary;
    DisputeLink& arbiter;
    MarketDriver& driver;
    ExposureCap tied_up_cap;
    ExposureCap sold_cap;
    /// See Transit.
    std::int64_t transit_allowance = gibibyte;
    /// How many claims the arbiter lets us have open in each role.
    std::int64_t quota = claim_quota;
};

/// All the trading of one member. It does no I/O and reads no clock, and is used from one thread. Continuations that it
/// has handed out must not be called once it is destroyed. `now` is monotonic, and every time that it reports is by the
/// calendar.
class Market final : private Observer {
public:
    explicit Market(MarketParts const& parts);
    Market(Market const&) = delete;
    Market& operator=(Market const&) = delete;

    /// Says what the calendar reads at `now`. Until it is called, the two are the same.
    void set_date(Instant now, Instant date) { clocks_.calendar_offset = date - now; }
    /// Takes up what the journal held at the start.
    void resume(Instant now, std::vector<ExchangeRecord> records, Credits spent_today,
                std::vector<Conduct> const& conducts);

    /// Made on first use.
    [[nodiscard]] Swarm& swarm(TorrentId const& torrent);
    /// The torrent is removed. Its swarm goes once its contracts have ended, unless it is used again before.
    void forget(Instant now, TorrentId const& torrent);
    void set_caps(SpendingCaps caps) { caps_ = std::move(caps); }
    void funds_changed();

    /// Acts on what has happened since `wake`.
    void advance(Instant now);
    /// Acts on the passing of time. Call it a few times a second.
    void tick(Instant now);

    // Passes outside a session. See Doorkeeper.
    [[nodiscard]] bool show_pass(Instant now, std::string const& address, Digest const& context, Then<ShownPass> then);
    [[nodiscard]] bool check_pass(Instant now, std::string const& address, ShownPass pass, Digest const& context,
                                  Then<> then);
    void pass_was_honoured(std::string const& address) { treasury_.doorway.pass_was_valid(address); }

    [[nodiscard]] bool knows_standing() const { return knows_standing_; }
    [[nodiscard]] Standing const& standing() const { return treasury_.standing; }
    [[nodiscard]] Clocks const& clocks() const { return clocks_; }
    [[nodiscard]] Allowance allowance(Swarm const& swarm) const;
    /// Nothing without a daily cap.
    [[nodiscard]] std::optional<Credits> left_today() const;
    [[nodiscard]] Credits spent_today() const { return spent_today_; }
    [[nodiscard]] std::vector<DisputeStatus> disputes() const;
    [[nodiscard]] std::vector<Ban> bans(Instant now) const;
    /// False if nobody of that name is banned.
    bool unban(Instant now, std::string_view peer);
    /// Winds down every swarm, for good.
    void begin_closing(Instant now);
    [[nodiscard]] bool is_closing() const { return is_closing_; }
    [[nodiscard]] bool is_busy() const;
    /// Time alone can change something.
    [[nodiscard]] bool is_active() const { return !active_.empty() || !sleepers_.empty() || !changed_.empty(); }

private:
    void changed(TorrentId const& torrent) override;
    void wake_at(Instant time, std::shared_ptr<Exchange> exchange) override;
    void contracted(Instant now, ExchangeRecord record, std::shared_ptr<Counterpart> const& counterpart) override;
    void settled(Outcome const& outcome, Counterpart const& counterpart) override;
    void claiming(Instant now, SaleRecord const& sale) override;
    void claim_decided(SaleRecord const& sale) override;
    void entered(TorrentId const& torrent, ContractId const& contract, std::string_view state) override;
    void tell(Instant now, TorrentId const& torrent, Gravity gravity, std::string const& news) override;
    void failed_with(Instant now, TorrentId const& torrent, Counterpart const& counterpart,
                     Error const& error) override;
    void let_down(Counterpart const& counterpart) override;

    void advance_swarm(Instant now, TorrentId const& torrent);
    void read_standing(Instant now);
    void take_standing(Instant now, Standing standing);
    void count_against_quota(Pseudonym const& member, ForcedClaim const& claim);
    void credit_member(Pseudonym const& member, Outcome const& outcome);
    void follow_deposits(Instant now, Standing const& standing);
    /// Says until when, unless the member was banned already.
    std::optional<Instant> ban(Instant now, Pseudonym const& member, std::string const& address,
                               std::string const& what);
    void start_day(Instant date);
    void wake();

    MarketDriver& driver_;
    Clocks clocks_;
    Services services_;
    Treasury treasury_;
    std::map<TorrentId, Swarm> swarms_;
    std::set<TorrentId> changed_;
    std::set<TorrentId> active_;
    /// For each removed torrent, until when its paid lots wait for it to come back.
    std::map<TorrentId, Instant> forgotten_;
    std::multimap<Instant, std::shared_ptr<Exchange>> sleepers_;
    SpendingCaps caps_;
    std::chrono::sys_days today_;
    Credits spent_today_{};
    bool is_awake_ = false;
    bool is_closing_ = false;
    bool knows_standing_ = false;
    bool standing_is_stale_ = true;
    bool is_reading_standing_ = false;
    Instant standing_read_;
    Instant next_tidying_;
};

} // namespace quid::p2p
