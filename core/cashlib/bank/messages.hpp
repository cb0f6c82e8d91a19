// What wallets and the bank say to each other. Repeating any request is harmless.
#pragma once

#include "quid/cashlib/bank/bank.hpp"
#include "quid/cashlib/bank/gift_messages.hpp"
#include "quid/cashlib/community/revocation.hpp"
#include "quid/cashlib/ecash/showing.hpp"
#include "quid/cashlib/ledger/source.hpp"

namespace quid::bank {

/// A number instead of words, so that a bank cannot write to a member's terminal.
enum class Refusal : std::uint8_t {
    malformed,
    unknown_invite,
    used_invite,
    unknown_account,
    invalid,
    frozen,
    in_debt,
    too_little_credit,
    /// The withdrawal's number has been used for another, or was refused.
    out_of_turn,
    expired_invite,
    /// Also for a key that is exhausted.
    retired_key,
    over_quota,
    /// Another copy of the wallet has visited since.
    superseded,
    /// The account has moved to another key.
    replaced,
    /// It has moved within `time_between_moves`.
    too_soon,
    closed,
    /// The machine no longer belongs to the account.
    removed,
    too_many_machines,
    /// Also for one that has expired.
    unknown_link,
    used_link,
    unknown_gift,
    gift_taken,
    /// Not all of its coins have come.
    gift_unfinished,
    no_member_invites,
    gift_too_small,
    last = gift_too_small,
};

/// One line for a user.
[[nodiscard]] std::string_view explain(Refusal refusal);

struct ParametersRequest {
    /// The newest version that the asker has.
    std::uint32_t after = 0;

    static auto fields(auto& self) { return std::tie(self.after); }
};

constexpr std::size_t max_parameters_page = 16;
using ParametersPage = BoundedList<Signed<community::Parameters>, max_parameters_page>;

struct KeyProofRequest {
    ecash::KeyId key;

    static auto fields(auto& self) { return std::tie(self.key); }
};

struct RowRequest {
    std::uint32_t number = 0;

    static auto fields(auto& self) { return std::tie(self.number); }
};

using ledger::RowReply;

struct SheetsRequest {
    std::uint32_t row = 0;
    std::uint32_t first = 0;

    static auto fields(auto& self) { return std::tie(self.row, self.first); }
};

using SheetsPage = BoundedList<ledger::Sheet, max_batch>;

/// For the account's totals as they stood in a row.
struct TotalsRequest {
    std::uint32_t row = 0;

    static auto fields(auto& self) { return std::tie(self.row); }
};

/// The first release's named requests got answers without a signature, and are refused as too old.
constexpr FormatVersion named_request_version = 2;

struct JoinRequest {
    static constexpr FormatVersion format_version = named_request_version;

    community::InviteCode code;
    ecash::AccountKey account;
    /// Signs the member's later requests.
    VerifyingKey request_key;
    ecash::AccountProof proof;

    [[nodiscard]] Digest context(CommunityId const& community) const {
        return hash_of("quid join", community, request_key);
    }
    static auto fields(auto& self) { return std::tie(self.code, self.account, self.request_key, self.proof); }
};

struct StatementRequest {
    static auto fields(auto& /*self*/) { return std::tie(); }
};

/// Only the copy of a wallet that has the latest may spend.
struct Generation {
    /// How often the account was taken over, by its phrase or by an old copy.
    std::uint64_t restores = 0;
    std::uint64_t visits = 0;

    auto operator<=>(Generation const&) const = default;
    static auto fields(auto& self) { return std::tie(self.restores, self.visits); }
};

using VisitToken = FixedBytes<struct VisitTokenTag, 16>;

/// Asks for a statement, and moves the machine on to a later generation.
struct Visit {
    Generation generation;
    /// Fresh for each generation, which tells a repeat from another copy's visit.
    VisitToken token;
    /// Empty if the account has one machine.
    SealedNote note;

    static auto fields(auto& self) { return std::tie(self.generation, self.token, self.note); }
};

/// The sums since the account was opened explain every change that its wallet did not ask for.
struct Statement {
    AccountNumber number{};
    Credits balance{};
    Credits granted{};
    /// Paid from this account to sellers.
    Credits charged{};
    /// Paid to this account by debtors.
    Credits repaid{};
    Credits debt{};
    /// The part of the balance that cannot be withdrawn before `held_until`.
    Credits held{};
    Instant held_until;
    bool frozen = false;
    /// Of the machine that asks.
    std::uint64_t next_withdrawal = 0;
    ledger::Flow paid_in{};
    ledger::Flow withdrawn{};
    /// The ledger's rows up to this number show the account before this moment, and all others after it.
    std::uint32_t periods_ended = 0;

    [[nodiscard]] ledger::Totals totals() const { return {granted, repaid, charged, paid_in, withdrawn}; }
    static auto fields(auto& self) {
        return std::tie(self.number, self.balance, self.granted, self.charged, self.repaid, self.debt, self.held,
                        self.held_until, self.frozen, self.next_withdrawal, self.paid_in, self.withdrawn,
                        self.periods_ended);
    }
};

using PurseSalt = FixedBytes<struct PurseSaltTag>;

struct Withdrawal {
    /// A refusal uses the number up too, so that a delayed copy cannot succeed after the wallet gave up.
    std::uint64_t number = 0;
    ecash::PurseShape shape;
    PurseSalt salt;
    ecash::PurseRequest request;

    static auto fields(auto& self) { return std::tie(self.number, self.shape, self.salt, self.request); }
};

struct IssuedPurse {
    Withdrawal withdrawal;
    ecash::PurseAnswer answer;

    static auto fields(auto& self) { return std::tie(self.withdrawal, self.answer); }
};

/// For the purses of one machine: the asker, or one that the first machine has removed.
struct PursesRequest {
    std::uint64_t first_number = 0;

    static auto fields(auto& self) { return std::tie(self.first_number); }
};

using PursesPage = BoundedList<IssuedPurse, max_batch>;

struct Payment {
    ecash::EndorsedCoin coin;
    /// Opens the coin's ticket to the depositor's account.
    ecash::TicketNonce nonce;

    static auto fields(auto& self) { return std::tie(self.coin, self.nonce); }
};

struct Deposit {
    BoundedList<Payment, max_batch> payments;

    static auto fields(auto& self) { return std::tie(self.payments); }
};

/// A return with this date excuses no payment. It is as final as a payment, and so needs no hold.
constexpr Instant date_of_final_return{};

struct Return {
    /// The wallet cannot tell whether it paid with these coins, so they are held even within the allowance.
    bool hold = false;
    BoundedList<ecash::ReturnedCoin, max_batch> coins;

    static auto fields(auto& self) { return std::tie(self.hold, self.coins); }
};

enum class Verdict : std::uint8_t {
    accepted,
    invalid,
    double_spent,
    /// A payment with a coin that its owner had returned.
    returned_before,
    /// A return of a coin that was spent.
    spent_before,
    /// The coin is kept, and unpaid: more has come back under its key than was withdrawn.
    key_exhausted,
    /// No verdict, and nothing is stored. The account is over its quota, or the coin names unknown parameters.
    later,
    last = later,
};

/// The bank's word on one coin.
struct Receipt {
    Verdict verdict = Verdict::invalid;
    Credits paid{};

    bool operator==(Receipt const&) const = default;
    static auto fields(auto& self) { return std::tie(self.verdict, self.paid); }
};

using Receipts = BoundedList<Receipt, max_batch>;

/// It is refused as `frozen` if the account is revoked, and as `in_debt` if a debt has stood for too long.
struct PassOrder {
    ecash::KeyId key;
    Day day{};
    ecash::PassRequest request;

    static auto fields(auto& self) { return std::tie(self.key, self.day, self.request); }
};

/// For the coins behind the account's charges and debts.
struct ChargesRequest {
    /// They count from 0.
    std::uint64_t first = 0;

    static auto fields(auto& self) { return std::tie(self.first); }
};

using ChargesPage = BoundedList<community::DoubleSpend, max_batch>;

/// Gives the account new keys, when its wallet has a new seed and no coin left. The answer is a MovesPage.
struct Move {
    ecash::AccountKey account;
    VerifyingKey request_key;
    /// These cover the purses of the former key. A move that has missed one is refused as `out_of_turn`.
    std::uint64_t next_withdrawal = 0;
    ledger::Flow withdrawn{};
    /// By the new key. It tells a restored wallet what came before.
    ecash::AccountProof succession;
    /// By the former key, for the revocation list.
    ecash::AccountProof retirement;

    [[nodiscard]] Digest context(CommunityId const& community, ecash::AccountKey const& former) const {
        return hash_of("quid move", community, former, request_key, next_withdrawal, withdrawn);
    }
    static auto fields(auto& self) {
        return std::tie(self.account, self.request_key, self.next_withdrawal, self.withdrawn, self.succession,
                        self.retirement);
    }
};

struct PastMove {
    ecash::AccountKey former;
    Move order;
    Instant time;

    static auto fields(auto& self) { return std::tie(self.former, self.order, self.time); }
};

struct MovesRequest {
    static auto fields(auto& /*self*/) { return std::tie(); }
};

/// The account's latest moves, newest first.
using MovesPage = BoundedList<PastMove, max_batch>;

struct MemberRequest {
    static constexpr std::string_view signing_label = "quid machine request";
    using Order = std::variant<StatementRequest, Withdrawal, PursesRequest, Deposit, Return, TotalsRequest, PassOrder,
                               Visit, ChargesRequest, Move, MovesRequest, LinkMachine, UnlinkMachine, GiftClaim>;

    CommunityId community;
    ecash::AccountKey account;
    Order order;
    /// Each has a request key of its own.
    MachineNumber machine = MachineNumber::first;

    static auto fields(auto& self) { return std::tie(self.community, self.account, self.order, self.machine); }
};

[[nodiscard]] Digest digest_of(MemberRequest::Order const& order);

/// What an account may still do.
struct Leeway {
    /// Of `daily_coins`.
    std::uint32_t coins_today = 0;
    /// Of `return_allowance`, and when all of it is there again.
    Credits unheld_returns{};
    Instant allowance_renewed;
    /// The listed keys under which more has come back than was withdrawn. Nobody takes or withdraws their coins.
    BoundedList<ecash::KeyId, 2> exhausted_keys;
    /// It was made in a gap. Its coins are good, but nothing can be withdrawn until the bank has another.
    bool newest_key_is_lost = false;
    /// The operator has closed the account.
    bool is_closed = false;
    /// Nothing unless members may pay for a friend's account.
    std::optional<InviteTerms> invite_terms;

    [[nodiscard]] bool is_exhausted(ecash::KeyId const& key) const {
        return std::ranges::count(exhausted_keys, key) > 0;
    }
    static auto fields(auto& self) {
        return std::tie(self.coins_today, self.unheld_returns, self.allowance_renewed, self.exhausted_keys,
                        self.newest_key_is_lost, self.is_closed, self.invite_terms);
    }
};

/// What came of an order.
struct Outcome {
    std::optional<ecash::PurseAnswer> purse;
    Receipts receipts;
    /// For each receipt that finds its coin used before: that other use.
    BoundedList<std::optional<community::Redemption>, max_batch> evidence;
    /// The purse's salt, in a form that only the bank can read.
    std::optional<PurseSalt> sealed_salt;
    std::optional<GiftReceipt> gift;
    /// For a visit or a change of machines, if the account has ever had a second.
    std::optional<Roster> roster;

    static auto fields(auto& self) {
        return std::tie(self.purse, self.receipts, self.evidence, self.sealed_salt, self.gift, self.roster);
    }
};

/// Where a slip stands in the bank's history. A bank that has lost the slip can tell from this what else it lacks.
struct Provenance {
    /// These two name the account, whatever its number and its key.
    Instant opened;
    Digest invite;
    Instant last_grant;
    Instant last_purse;
    /// When the newest gap was noticed. The start of the epoch if there is none.
    Instant last_gap;
    /// The account's withdrawals that were booked from slips after a gap.
    ledger::Flow recovered{};
    std::uint32_t parameters_version = 0;
    /// The account's key before its last move.
    std::optional<ecash::AccountKey> former;
    /// The machine that asked, its request key, and that of the first machine.
    MachineNumber machine = MachineNumber::first;
    VerifyingKey request_key;
    VerifyingKey first_request_key;

    bool operator==(Provenance const&) const = default;
    static auto fields(auto& self) {
        return std::tie(self.opened, self.invite, self.last_grant, self.last_purse, self.last_gap, self.recovered,
                        self.parameters_version, self.former, self.machine, self.request_key, self.first_request_key);
    }
};

/// The bank's answer to an order, and the account as it stood afterwards. A join counts as a StatementRequest.
struct Slip {
    static constexpr std::string_view signing_label = "quid slip";

    ecash::AccountKey account;
    Digest order;
    Instant time;
    Outcome outcome;
    Statement statement;
    Generation generation;
    Leeway leeway;
    /// How many a ChargesRequest can list.
    std::uint64_t charges = 0;
    /// The value of the account's coins that are kept and unpaid.
    Credits kept{};
    Provenance provenance;

    static auto fields(auto& self) {
        return std::tie(self.account, self.order, self.time, self.outcome, self.statement, self.generation, self.leeway,
                        self.charges, self.kept, self.provenance);
    }
};

/// A slip as a wallet keeps it. A withdrawal has no salt, and a StatementRequest stands for any other order.
struct KeptOrder {
    std::variant<StatementRequest, Withdrawal, Deposit, Return, GiftClaim> order;
    Signed<Slip> slip;

    static auto fields(auto& self) { return std::tie(self.order, self.slip); }
};

/// Things that the bank has signed. If it does not know one of them, it admits a gap. Only `order` names an account.
struct Reminder {
    std::optional<Signed<ledger::Gap>> gap;
    std::optional<ledger::SignedRow> row;
    BoundedList<Signed<ledger::Head>, 2> row_heads;
    BoundedList<Signed<community::FeedHead>, 3> feed_heads;
    /// The bank takes back those that follow its own.
    ParametersPage parameters;
    std::optional<KeptOrder> order;

    static auto fields(auto& self) {
        return std::tie(self.gap, self.row, self.row_heads, self.feed_heads, self.parameters, self.order);
    }
};

struct GapReply {
    std::optional<Signed<ledger::Gap>> newest;

    static auto fields(auto& self) { return std::tie(self.newest); }
};

constexpr std::size_t max_replayed_orders = 16;

/// Has the bank book those of the orders that it has lost. The answer is a slip, as for a StatementRequest.
struct Replay {
    static constexpr std::string_view signing_label = "quid replay";

    /// It names the account. With the next three, it opens the account again, or repeats its last move.
    Signed<Slip> latest;
    VerifyingKey request_key;
    /// As in a JoinRequest.
    ecash::AccountProof proof;
    std::optional<PastMove> move;
    /// With at most `max_batch` coins in all.
    BoundedList<KeptOrder, max_replayed_orders> orders;
    /// With the last orders: the first number under which the wallet has not withdrawn.
    std::optional<std::uint64_t> next_withdrawal;

    static auto fields(auto& self) {
        return std::tie(self.latest, self.request_key, self.proof, self.move, self.orders, self.next_withdrawal);
    }
};

using Request =
    std::variant<ParametersRequest, KeyProofRequest, community::FeedRequest, JoinRequest, Signed<MemberRequest>,
                 RowRequest, SheetsRequest, Reminder, Signed<Replay>, ParcelRequest, GiftCoins, PaidJoin>;
/// The answers to unnamed requests keep their places. Those to named ones go with `named_request_version`.
using Reply =
    std::variant<Refusal, ParametersPage, ecash::KeyProof, community::FeedPage, Signed<Slip>, ChargesPage, PursesPage,
                 ecash::PassAnswer, RowReply, SheetsPage, ledger::Totals, MovesPage, GapReply, ParcelReply, GiftReply>;

} // namespace quid::bank

template <>
inline constexpr quid::FormatVersion quid::format_version_of<quid::Signed<quid::bank::MemberRequest>> =
    quid::bank::named_request_version;
