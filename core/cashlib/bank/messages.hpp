// What wallets and the bank say to each other. Repeating any request is harmless.
#pragma once

#include "quid/cashlib/bank/bank.hpp"
#include "quid/cashlib/ecash/showing.hpp"
#include "quid/cashlib/ledger/source.hpp"

namespace quid::bank {

/// Coins in a deposit or a return, and purses or sheets in a list. It bounds the work of one request.
constexpr std::size_t max_batch = 64;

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
    retired_key,
    last = retired_key,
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

struct JoinRequest {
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

struct ReturnedCoin {
    ecash::EndorsedCoin coin;
    ecash::OwnerProof proof;

    static auto fields(auto& self) { return std::tie(self.coin, self.proof); }
};

struct Return {
    /// The wallet cannot tell whether it paid with these coins, so their credit waits for the dispute windows.
    bool hold = false;
    BoundedList<ReturnedCoin, max_batch> coins;

    static auto fields(auto& self) { return std::tie(self.hold, self.coins); }
};

/// Every return of an account has this ticket, so returning a coin twice is a repeat and never a double spend.
[[nodiscard]] inline ecash::Ticket return_ticket(ecash::AccountKey const& account) {
    return hash_of<ecash::Ticket>("quid return ticket", account);
}

enum class Verdict : std::uint8_t {
    accepted,
    invalid,
    double_spent,
    /// A payment with a coin that its owner had returned.
    returned_before,
    /// A return of a coin that was spent.
    spent_before,
    last = spent_before,
};

/// The bank's final word on one coin.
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

struct MemberRequest {
    static constexpr std::string_view signing_label = "quid member request";
    using Order = std::variant<StatementRequest, Withdrawal, PursesRequest, Deposit, Return, TotalsRequest, PassOrder>;

    CommunityId community;
    ecash::AccountKey account;
    Order order;

    static auto fields(auto& self) { return std::tie(self.community, self.account, self.order); }
};

using Request = std::variant<ParametersRequest, KeyProofRequest, community::FeedRequest, JoinRequest,
                             Signed<MemberRequest>, RowRequest, SheetsRequest>;
using Reply = std::variant<Refusal, ParametersPage, ecash::KeyProof, community::FeedPage, Statement, ecash::PurseAnswer,
                           PursesPage, Receipts, RowReply, SheetsPage, ledger::Totals, ecash::PassAnswer>;

} // namespace quid::bank
