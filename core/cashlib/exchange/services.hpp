// All that an exchange can ask of the world. The daemon, the tests and the simulator each provide it.
//
// Exchanges run on one thread and never wait. Whatever takes time is handed over with a continuation, which the driver
// calls later on that thread with the time and the result, and never from inside the call that asked.
// That time is monotonic: setting the machine's clock does not move it. `Clocks` leads from it to other times.
#pragma once

#include "quid/cashlib/exchange/dispute.hpp"
#include "quid/cashlib/exchange/gravity.hpp"
#include "quid/cashlib/exchange/messages.hpp"
#include "quid/cashlib/exchange/records.hpp"

#include <functional>

namespace quid {

template <class T = void>
using Then = std::function<void(Instant, Result<T>)>;

/// The jobs of the first two lanes run, and complete, in the order in which they were submitted.
/// Pieces for the arbiter have a lane of their own, so that a slow upload holds up no other request.
enum class Lane : std::uint8_t { store, proofs, arbiter, evidence, bulk };

class Jobs {
public:
    using Completion = std::function<void(Instant)>;

    virtual ~Jobs() = default;

    /// Runs `job` away from the trading thread, and what it returns on that thread.
    virtual void submit(Lane lane, std::function<Completion()> job) = 0;

    /// `work` returns a Result and must own what it reads. An exception becomes an error, as `error_of` says.
    template <class Work, class Done>
    void run(Lane lane, Work work, Done done) {
        submit(lane, [work = std::move(work), done = std::move(done)]() mutable -> Completion {
            return
                [result = attempt(work), done = std::move(done)](Instant now) mutable { done(now, std::move(result)); };
        });
    }
};

/// Called from jobs. Each call is one durable transaction, and throws if it fails.
class Journal {
public:
    virtual ~Journal() = default;

    virtual void save(ContractId const& id, ExchangeRecord const& record, std::optional<Outcome> const& outcome) = 0;
    virtual void erase(ContractId const& id, std::optional<Outcome> const& outcome) = 0;
};

/// Bulk data at rest.
class Warehouse {
public:
    virtual ~Warehouse() = default;

    virtual void reserve(std::int64_t bytes, Then<SpoolId> then) = 0;
    /// No stored record may still name the spool.
    virtual void release(SpoolId spool) = 0;
    /// The error is a verdict if the ciphertext is no longer what was received.
    virtual void verify(ReceivedLot const& lot, Then<> then) = 0;
    /// Finds the first piece that decrypts wrongly. The error is a verdict if the ciphertext itself was lost.
    virtual void inspect(ReceivedLot const& lot, StreamKey const& key, Then<std::optional<PieceEvidence>> then) = 0;
    /// Completes when the torrent has written the pieces of an inspected lot.
    virtual void deliver(TorrentId const& torrent, ReceivedLot const& lot, Then<> then) = 0;
    /// Encrypts one piece of a lot that we sent, again, for the arbiter.
    virtual void testify(TorrentId const& torrent, Manifest const& lot, StreamKey const& key, std::size_t position,
                         Then<PieceEvidence> then) = 0;
};

struct LotId {
    OrderId order{};
    /// The buyer's lot in a barter.
    bool is_return = false;

    auto operator<=>(LotId const&) const = default;
    static auto fields(auto& self) { return std::tie(self.order, self.is_return); }
};

/// The bytes of lots that were wanted, over the life of a connection.
struct LotTraffic {
    std::int64_t sent = 0;
    std::int64_t received = 0;
};

/// The connection to one member. When it closes, the continuations of its unfinished lots are dropped.
class PeerLink {
public:
    virtual ~PeerLink() = default;

    /// Goes ahead of ciphertext that is still waiting.
    virtual void send(Message const& message) = 0;
    /// Checks each piece against its hash before it encrypts it. The error is a verdict for a piece that is wrong.
    virtual void send_lot(LotId id, LotContents const& contents, StreamKey const& key, Then<Manifest> then) = 0;
    virtual void receive_lot(LotId id, LotContents const& contents, SpoolId spool, Then<Manifest> then) = 0;
    virtual void stop_sending(LotId id) = 0;
    virtual void stop_receiving(LotId id) = 0;
    [[nodiscard]] virtual LotTraffic traffic() const = 0;
    /// Closes the connection soon, but not from inside this call. The reason is empty if the user has been told.
    virtual void drop(std::string const& reason) = 0;
};

/// The other side of a session. Its exchanges share it, and may outlive the connection.
struct Counterpart {
    /// Where it connects from. Empty for an exchange that was resumed after a restart.
    std::string address;
    /// Null once the connection is gone.
    PeerLink* link = nullptr;
    /// What caps, trust and bans go by. Set once its pass has been checked.
    std::optional<Pseudonym> member;
    Tally tally;
    /// What it has paid us in this session beyond the exact cost of its lots.
    Surplus remainder;
    /// Our offers in this session that it may still sign, and what each would then add to the remainder.
    std::map<ContractId, Surplus> open_offers;

    /// What to call it in a sentence, where it is the seller or the buyer.
    [[nodiscard]] std::string described_as(std::string_view role) const {
        return address.empty() ? fmt::format("the {}", role) : fmt::format("the {} at {}", role, address);
    }
    void send(Message const& message) const {
        if (link != nullptr) {
            link->send(message);
        }
    }
};

class Exchange;

/// How exchanges report to the one who trades.
class Observer {
public:
    virtual ~Observer() = default;

    virtual void changed(TorrentId const& torrent) = 0;
    /// Asks to be kept alive and advanced at that time.
    virtual void wake_at(Instant time, std::shared_ptr<Exchange> exchange) = 0;
    /// An offer or a contract is stored. From here on the exchange belongs to no connection.
    virtual void contracted(Instant now, ExchangeRecord record, std::shared_ptr<Counterpart> const& counterpart) = 0;
    virtual void settled(Outcome const& outcome, Counterpart const& counterpart) = 0;
    /// A sale is about to ask the arbiter for a claim. It may ask again after a restart.
    virtual void claiming(Instant now, SaleRecord const& sale) = 0;
    /// The arbiter has no undecided claim for the sale. If the buyer pays after all, the arbiter never hears of that,
    /// and this is not called.
    virtual void claim_decided(SaleRecord const& sale) = 0;
    /// A contract has entered the state of that name.
    virtual void entered(TorrentId const& torrent, ContractId const& contract, std::string_view state) = 0;
    /// `news` is whole sentences in plain words.
    virtual void tell(Instant now, TorrentId const& torrent, Gravity gravity, std::string const& news) = 0;
    /// An error came of what a peer sent. Its kind decides what happens to the peer.
    virtual void failed_with(Instant now, TorrentId const& torrent, Counterpart const& counterpart,
                             Error const& error) = 0;
    /// A lot went wrong through the peer's silence, which a bad connection can also cause. That is no offence.
    virtual void let_down(Counterpart const& counterpart) = 0;
};

/// What other clocks read at a monotonic time.
struct Clocks {
    Duration calendar_offset{};
    /// Nothing until the arbiter's feed has been read.
    std::optional<Duration> arbiter_offset;
    /// Today, if we hold today's pass.
    std::optional<Day> pass_day;

    /// This machine's date, for the wallet and the user.
    [[nodiscard]] Instant calendar(Instant now) const { return now + calendar_offset; }
    /// The last signed date, carried forward. It sets deadlines, and proves nothing.
    [[nodiscard]] std::optional<Instant> arbiter(Instant now) const {
        return arbiter_offset ? std::optional(now + *arbiter_offset) : std::nullopt;
    }
    /// When the arbiter's clock will read `time`, by this machine's date.
    [[nodiscard]] Instant calendar_at_arbiter(Instant time) const {
        return arbiter_offset ? calendar(time - *arbiter_offset) : time;
    }
    /// We could set a deadline, and open a claim.
    [[nodiscard]] bool allow_contracts() const { return arbiter_offset && pass_day; }
};

struct Services {
    Jobs& jobs;
    Funds& funds;
    Journal& journal;
    Warehouse& warehouse;
    Notary& notary;
    DisputeLink& arbiter;
    Observer& observer;
    Clocks const& clocks;
};

} // namespace quid
