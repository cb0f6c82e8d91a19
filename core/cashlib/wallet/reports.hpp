// What a wallet tells its owner: credits, never purses or denominations.
#pragma once

#include "quid/cashlib/bank/gift_messages.hpp"
#include "quid/cashlib/exchange/funds.hpp"

namespace quid::wallet {

struct Balance {
    /// The sum of the next four, and of the history's changes.
    Credits total{};
    Credits account{};
    Credits coins{};
    Credits promised{};
    Credits undeposited{};
    /// Since this store was made.
    Credits spent{};
    Credits earned{};
};

struct AccountStatus {
    std::uint32_t number = 0;
    /// The bank has taken a visit since the start.
    bool has_visited = false;
    bool frozen = false;
    /// A closed account is frozen too.
    bool closed = false;
    bank::MachineNumber machine = bank::MachineNumber::first;
    /// This machine no longer belongs to the account. It only deposits.
    bool removed = false;
    /// In the coins of the other machines, as they last said.
    Credits elsewhere{};
    std::optional<bank::InviteTerms> invite_terms;
    /// Owed to sellers whose coins this account took back. It blocks withdrawals.
    Credits debt{};
    /// The part of the account that waits for the dispute windows, because coins were returned.
    Credits held{};
    Instant held_until;
    /// The wallet is still taking back its coins after a restore, or after it found itself to be an old copy.
    bool recovering = false;
    /// Another copy of the wallet has the account now. This one only deposits, until it takes over.
    bool superseded = false;
    /// To a new seed. The wallet buys nothing meanwhile.
    bool moving = false;
    /// Coins that the bank keeps unpaid, because more has come back under their key than was withdrawn.
    Credits kept{};
    /// The bank no longer pays for coins under its newest key.
    bool key_is_exhausted = false;
    bool withdrawals_fail = false;
    /// The account may withdraw and return no more coins today.
    bool is_over_quota = false;
    /// Why the last talk with each server failed, in one line. Empty if it went well.
    std::string bank_problem;
    std::string arbiter_problem;
    /// Why the bank gives this account no passes, in one line. Empty if it does.
    std::string pass_refusal;
};

/// One of an account's machines that is in use, as of the last visit.
struct MachineStatus {
    bank::MachineNumber number = bank::MachineNumber::first;
    /// Empty until it has told the others.
    std::string name;
    /// Its link has not been used.
    bool is_awaited = false;
    Credits coins{};
    std::optional<Instant> last_seen;
};

/// They count from 1.
enum class GiftNumber : std::int64_t {};

enum class GiftState : std::uint8_t {
    /// The bank does not have all of its coins yet.
    sending,
    open,
    received,
    /// This wallet is taking it: its own back, or another's.
    claiming,
    taken_back,
    last = taken_back,
};

struct GiftStatus {
    GiftNumber number{};
    Instant made;
    Credits amount{};
    /// How much of it has been made out in coins.
    Credits in_coins{};
    bool is_invite = false;
    /// The wallet had to get coins for it under the account's name.
    bool is_traceable = false;
    GiftState state = GiftState::sending;
    /// While it is open.
    std::optional<community::Invite> link;
};

enum class SeedPlace : std::uint8_t { store, keyring, credential };
/// Names a wallet's seed in a keyring.
using SeedEntry = FixedBytes<struct SeedEntryTag, 16>;

struct SeedKeeping {
    SeedPlace place = SeedPlace::store;
    /// It differs from `place` after a move, because a new seed starts out in the store.
    SeedPlace chosen = SeedPlace::store;
    SeedEntry entry;
    /// The seed is elsewhere, and the wallet has not been given it since it was opened.
    bool is_locked = false;
    /// The erasure of the seed from the store's files has not been finished. `unlock` tries again.
    bool has_traces = false;
};

enum class LineKind : std::uint8_t {
    grant,
    purchase,
    sale,
    /// Coins are tied up as collateral, or by a purchase that did not finish. The total does not change.
    hold,
    hold_ended,
    /// The arbiter awarded our coins to a seller.
    dispute_paid,
    /// The arbiter awarded us a buyer's coins.
    dispute_earned,
    /// The bank did not pay a sale in full.
    unpaid,
    /// The bank paid a seller from our account, for a coin that was also returned or spent elsewhere.
    charge,
    /// A buyer's debt to us was paid.
    repayment,
    /// What happened to the account outside this store: before a restore, or after the copy was made.
    restored,
    gift_sent,
    /// Also one's own, taken back.
    gift_received,
    /// What the account's other machines have paid in and withdrawn, and the coins of one that was removed.
    other_machine,
    last = other_machine,
};

/// For users, such as "hold ended".
[[nodiscard]] std::string_view name_of(LineKind kind);

struct HistoryLine {
    /// Counts up, with gaps.
    std::int64_t number = 0;
    Instant time;
    LineKind kind = LineKind::grant;
    /// What the line adds to the total.
    Credits change{};
    /// The credits that it is about, also where the total does not change.
    Credits amount{};
    std::optional<Memo> memo;
};

struct Turnover {
    Credits spent{};
    Credits earned{};
};

[[nodiscard]] Turnover turnover_of(HistoryLine const& line);

/// A setup whose coins are tied up.
struct Promise {
    SetupId setup;
    Credits amount{};
    Memo memo;
    /// It may still sign contracts.
    bool open = false;
    /// When the last window of its contracts ends, if it signed any.
    std::optional<Instant> ends;
};

/// A slip that the bank signed and, if it matters, the order that the slip answers. Both are encoded.
struct Exhibit {
    Bytes slip;
    Bytes order;
};

struct LedgerFault {
    /// One line for a user.
    std::string what;
    /// What the bank signed for the rows concerned.
    std::vector<Signed<ledger::Head>> evidence;
    /// Oldest first. They are large, and so are stored apart and read only for ReportDetail::with_slips.
    std::vector<Exhibit> slips;

    static auto fields(auto& self) { return std::tie(self.what, self.evidence); }
};

enum class ReportDetail : std::uint8_t { brief, with_slips };

struct LedgerReport {
    /// The first that was found, and those after it.
    std::optional<LedgerFault> fault;
    std::vector<LedgerFault> later_faults;
    /// Why the audit is not up to date. Empty if it is.
    std::string problem;
    /// The rows from this number to `newest` have been checked.
    std::uint32_t first_row = 1;
    std::optional<ledger::Row> newest;

    void add(LedgerFault const& found) { (fault ? later_faults.emplace_back() : fault.emplace()) = found; }
    [[nodiscard]] std::vector<LedgerFault> faults() const {
        auto all = later_faults;
        if (fault) {
            all.insert(all.begin(), *fault);
        }
        return all;
    }
};

} // namespace quid::wallet
