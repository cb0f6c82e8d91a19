#pragma once

#include "quid/cashlib/arbiter/arbiter.hpp"
#include "quid/simnet/curious/curious_bank.hpp"
#include "quid/simnet/paid/models.hpp"
#include "quid/simnet/swarm/world.hpp"

namespace quid::sim {

class Account;

/// What one errand to a server has taken so far, in milliseconds.
struct Errand {
    double waiting = 0;
    double computing = 0;
};

/// The product's bank and arbiter, over stores in memory, with the time that their answers would take.
class Community {
public:
    explicit Community(World& world);

    [[nodiscard]] community::Invite invite(Credits grant);
    /// `serials_read` is how much of the feed of serials the asker has had.
    [[nodiscard]] Result<Bytes> ask_bank(Peer const& asker, ByteView request, std::int64_t& serials_read,
                                         Errand& errand);
    [[nodiscard]] Result<Bytes> read_claims(ByteView request, Errand& errand);
    [[nodiscard]] Result<DisputeAnswer> ask_arbiter(DisputeRequest const& request, Errand& errand);
    /// How long a request sent now would take to be served.
    [[nodiscard]] Duration bank_delay() const;

    /// Lets the disputes run out, and counts all the money. The world has stopped running.
    [[nodiscard]] MoneyAudit wind_up();
    /// A wallet at rest is maintained, and its standing read, at most this often.
    [[nodiscard]] Duration wallet_step() const { return 10 * world_.scenario.network.resolution; }
    /// Long after the run, members look at their disputes this seldom.
    [[nodiscard]] Duration least_pause() const;

    ModelledPrimitives const primitives;
    std::unique_ptr<ecash::Scheme> const scheme;
    std::shared_ptr<ModelledNotary> const notary;
    std::vector<Account*> accounts;
    std::optional<CuriousBank> curious_bank;
    /// Whose each pseudonym is, which in a real community nobody knows.
    std::map<Pseudonym, Peer*> bearers;
    /// Payments that have left a wallet and not reached another.
    std::map<SetupId, Credits> in_transit;
    /// While a member joins and gets its first coins, which it is taken to have done before the run.
    bool is_enrolling = false;

private:
    [[nodiscard]] bool is_down(Service service) const;
    /// It stands still during the arbiter's outages.
    [[nodiscard]] Instant arbiter_time() const;
    void charge_for(bank::Request const& request, std::size_t bytes, Errand& errand);
    [[nodiscard]] std::vector<ecash::SerialHash> listed_serials() const;

    World& world_;
    Costs const& costs_;
    std::unique_ptr<bank::Bank> bank_;
    SigningKey bank_feed_key_;
    std::unique_ptr<arbiter::Arbiter> arbiter_;
    std::int64_t serials_listed_ = 0;
    /// In milliseconds from the start.
    double bank_busy_until_ = 0;
};

} // namespace quid::sim
