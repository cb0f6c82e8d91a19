// A member's money as the exchanges see it. Coins, tickets and proofs are opaque on this side.
#pragma once

#include "quid/cashlib/ecash/encoded_setup.hpp"
#include "quid/cashlib/exchange/passes.hpp"
#include "quid/cashlib/exchange/stock.hpp"
#include "quid/cashlib/ledger/head.hpp"

#include <map>
#include <set>

namespace quid {

/// What a seller hands out so that one setup can be made: tickets, and the signed heads of the feeds that it has read.
using TicketBook = Opaque<struct TicketBookTag>;

/// The nonces of a book's tickets follow from this and the seller's seed.
struct TicketBookId {
    SessionId session;
    std::uint32_t number = 0;

    static auto fields(auto& self) { return std::tie(self.session, self.number); }
};

struct OwnSetup {
    EncodedSetup encoded;
    SetupFacts facts;
    SigningKey signing_key;
    Escrows escrows;
};

/// Why a wallet cannot make a setup now.
enum class Shortage : std::uint8_t {
    /// The account and the free coins together are too little.
    no_credit,
    /// The wallet is fetching the coins or the feed that it needs: ask again.
    preparing,
    bank_unreachable,
    /// The wallet needs other coins, and the bank's limits allow none until `Standing::limit_ends`.
    bank_limit,
    /// The account has too little, and its other machines have been asked for their coins.
    coins_elsewhere,
    /// The account is frozen or revoked.
    frozen,
    /// Another copy of the wallet has the account now.
    superseded,
    /// The seller's ticket book is malformed or forged.
    bad_tickets,
    /// The seller's ticket book is in the format of a newer Quid.
    newer_tickets,
};

/// What a wallet does if its coins do not add up to a price. Making change tells the bank who is buying.
struct ChangeWish {
    bool is_allowed = true;
    /// What the rest of the download costs, if it will need change all along. That is then made in bulk.
    Credits ahead{};
    /// The link is so fast that the proofs of small coins would hold it up, so the fewest coins are spent.
    bool spares_proofs = false;
};

enum class TradeKind : std::uint8_t { buy, barter, last = barter };

/// What the history says of a payment. It never leaves the machine.
struct Memo {
    TradeKind kind = TradeKind::buy;
    TorrentId torrent;
    std::string torrent_name;

    static auto fields(auto& self) { return std::tie(self.kind, self.torrent, self.torrent_name); }
};

/// What the caps and the policy need to know of the money. Its size follows the trades in flight, not their history.
struct Standing {
    /// The account and the free coins.
    Credits spendable{};
    /// In the coins of the account's other machines, which give them up when this one runs short.
    Credits elsewhere{};
    CoinsAtHand coins;
    /// Own setups whose coins are neither spent nor free again.
    std::map<SetupId, Credits> promised;
    /// Payments received that the bank has not finally answered.
    std::map<SetupId, Credits> undeposited;
    /// Payments lately found to be double spends, so that their sender can be dropped.
    std::set<SetupId> double_spent;
    /// Others that the bank has lately not paid in full. They blame nobody, and earn no trust.
    std::set<SetupId> short_paid;
    /// The newest version of the revocation list that this wallet holds.
    std::uint64_t revocation_version = 0;
    bool bank_reachable = true;
    std::uint32_t parameters_version = 0;
    /// Of the newest row that the wallet has checked.
    std::optional<Signed<ledger::Head>> ledger_head;
    /// The signed date of the arbiter's feed, once it has been read since the start.
    std::optional<Instant> arbiter_date;
    /// By the arbiter's clock, when the first of the promised coins come free unless they are claimed.
    std::optional<Instant> promises_end;
    /// Until when the bank holds a part of the account, if it does.
    std::optional<Instant> account_held_until;
    /// When the last `Shortage::bank_limit` ends, if that is known.
    std::optional<Instant> limit_ends;
    /// Today, if the wallet holds today's pass.
    std::optional<Day> pass_day;
    /// This machine's clock is over an hour from the bank's, so the wallet takes out no coins. Past 15 hours it has no
    /// `pass_day` either.
    bool clock_is_wrong = false;
};

/// The arbiter's feed, as far as it has been read.
struct ClaimNews {
    std::optional<ClaimState> state;
    /// The arbiter's signed date. A claim that is not listed did not exist then.
    Instant as_of;
};

/// Calls block on proofs and stores, never on the network, and may come from several threads. What a call changes is
/// stored before it returns, and repeating a call changes nothing more. A failing store throws.
class Funds : public Passes {
public:
    [[nodiscard]] virtual Standing standing() = 0;
    [[nodiscard]] virtual ClaimNews claim_news(ContractId const& contract) = 0;
    /// Takes what a peer says that the bank has shown it.
    virtual void compare_ledger(Signed<ledger::Head> const& head) = 0;

    // The buyer's side.

    /// Promises coins that sum to exactly `amount`, which may be zero. The seller takes each book once.
    [[nodiscard]] virtual tl::expected<OwnSetup, Shortage> make_setup(Instant now, SessionId const& session,
                                                                      TicketBook const& book, Credits amount,
                                                                      Memo const& memo,
                                                                      ChangeWish const& change = {}) = 0;
    /// Must succeed before a contract under the setup leaves. Refused once the setup is closed.
    [[nodiscard]] virtual Result<> bind_contract(SetupId const& setup, ContractId const& contract,
                                                 Instant deadline) = 0;
    /// The setup will sign no more contracts. Opening a wallet closes all. Its coins are free at once if it signed
    /// none or is a collateral, which an honest arbiter never awards against us. Otherwise they are free when the
    /// arbiter's feed shows a void, or no claim by the deadline. An award spends them.
    virtual void close_setup(Instant now, SetupId const& setup) = 0;
    /// Marks the coins spent. Works again later, also after a restart or an award, but not once they were freed.
    [[nodiscard]] virtual Result<Endorsements> spend(Instant now, SetupId const& setup) = 0;

    // The seller's side. What no honest buyer sends is refused as ErrorKind::peer_fault.

    /// Enough tickets for a setup of up to `largest`, with the revocations that a buyer at `buyer_version` lacks.
    /// The error is transient while the wallet has not yet read the feeds.
    [[nodiscard]] virtual Result<TicketBook> issue_tickets(TicketBookId const& id, Credits largest,
                                                           std::uint64_t buyer_version) = 0;
    /// Checks everything in a setup against the book that was issued as `id`, cheap checks first.
    [[nodiscard]] virtual Result<SetupFacts> check_setup(EncodedSetup const& setup, TicketBookId const& id,
                                                         TicketBook const& book) = 0;
    /// Checks the escrows for a setup that passed `check_setup`.
    [[nodiscard]] virtual Result<> check_escrows(EncodedSetup const& setup, Escrows const& escrows) = 0;
    /// Checks the payment for a setup that passed `check_setup`, and queues it for deposit.
    [[nodiscard]] virtual Result<> receive(Instant now, EncodedSetup const& setup, TicketBookId const& id,
                                           std::variant<Endorsements, Award> const& payment, Memo const& memo) = 0;
    /// Whether `receive` has taken coins for that book.
    [[nodiscard]] virtual bool was_paid(TicketBookId const& id) = 0;
};

} // namespace quid
