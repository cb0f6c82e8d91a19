// Answers members' requests. Cheap checks come first, and no proof is made or checked inside a transaction.
#pragma once

#include "quid/cashlib/bank/bookkeeper.hpp"

namespace quid::bank {

struct OldOrder;

/// An account, and which of its machines has signed a request.
struct Caller : Account {
    MachineId machine;
};

class Teller {
public:
    Teller(BankStore& store, ecash::Scheme& scheme);

    [[nodiscard]] Reply answer(Instant now, Request const& request);
    /// With every version that any process has published.
    [[nodiscard]] std::shared_ptr<community::Charter const> charter();
    [[nodiscard]] Primitives const& primitives() const { return scheme_.primitives(); }

    [[nodiscard]] bool proves_account(JoinRequest const& request);
    /// By the invite with that hash, for a request that proves its account. It belongs in a transaction.
    [[nodiscard]] Reply open_account(Instant now, Digest const& invite, JoinRequest const& request);

private:
    Reply serve(Instant now, ParametersRequest const& request);
    Reply serve(Instant now, KeyProofRequest const& request);
    Reply serve(Instant now, community::FeedRequest const& request);
    Reply serve(Instant now, RowRequest const& request);
    Reply serve(Instant now, SheetsRequest const& request);
    Reply serve(Instant now, JoinRequest const& request);
    Reply serve(Instant now, Signed<MemberRequest> const& request);
    Reply serve(Instant now, Reminder const& reminder);
    Reply serve(Instant now, Signed<Replay> const& request);
    Reply serve(Instant now, ParcelRequest const& request);
    Reply serve(Instant now, GiftCoins const& request);
    Reply serve(Instant now, PaidJoin const& request);

    Reply serve(Instant now, Caller const& caller, StatementRequest const& request);
    Reply serve(Instant now, Caller const& caller, Withdrawal const& withdrawal);
    Reply serve(Instant now, Caller const& caller, PursesRequest const& request);
    Reply serve(Instant now, Caller const& caller, Deposit const& deposit);
    Reply serve(Instant now, Caller const& caller, Return const& returned);
    Reply serve(Instant now, Caller const& caller, TotalsRequest const& request);
    Reply serve(Instant now, Caller const& caller, PassOrder const& order);
    Reply serve(Instant now, Caller const& caller, Visit const& visit);
    Reply serve(Instant now, Caller const& caller, ChargesRequest const& request);
    Reply serve(Instant now, Caller const& caller, Move const& move);
    Reply serve(Instant now, Caller const& caller, MovesRequest const& request);
    Reply serve(Instant now, Caller const& caller, LinkMachine const& order);
    Reply serve(Instant now, Caller const& caller, UnlinkMachine const& order);
    Reply serve(Instant now, Caller const& caller, GiftClaim const& claim);

    /// For a request that no account's present key has signed.
    Refusal refuse_stranger(Instant now, Signed<MemberRequest> const& request);
    /// What the machine has earned still belongs to the account, so a deposit is booked. It gets no statement.
    Refusal refuse_removed(Instant now, MachineId machine, MemberRequest::Order const& order);
    bool is_ticket_of(Account const& account, ecash::Ticket const& ticket, ecash::TicketNonce const& nonce);
    std::optional<Refusal> objection_to(Instant now, Account const& asker, Move const& move);
    /// Nothing if the account has only ever had one machine.
    std::optional<Roster> roster(Instant now, AccountNumber account);
    bool has_consent(GiftClaim const& claim, ecash::AccountKey const& account);
    std::optional<Reply> repeated_claim(Instant now, MachineId asker, GiftClaim const& claim);

    /// Nothing unless the bank has signed the slip for this order.
    std::optional<OldOrder> open_kept(community::Charter const& known, KeptOrder const& kept);
    void restore_parameters(Instant now, ParametersPage const& versions);
    std::optional<Refusal> objection_to(community::Charter const& known, Signed<Replay> const& request);
    Result<AccountNumber> restore_account(Instant now, community::Charter const& known, Replay const& replay);

    /// It belongs in the transaction that carried the order out.
    Signed<Slip> slip(Instant now, MachineId asker, MemberRequest::Order const& order, Outcome outcome = {});

    /// The reply to a join or a withdrawal, unless it can go ahead.
    std::optional<Reply> settled_join(Instant now, Digest const& code, JoinRequest const& request);
    std::optional<Reply> settled_withdrawal(Instant now, MachineId asker, Withdrawal const& withdrawal);
    /// Where the store files a coin.
    struct Filing {
        ecash::Serial serial;
        ecash::Payee payee;
    };
    /// Pays debts, adds the evidence that the receipts need, and signs.
    Signed<Slip> conclude(Instant now, MachineId asker, MemberRequest::Order const& order, Receipts receipts,
                          std::vector<Filing> const& filings);

    BankStore& store_;
    ecash::Scheme& scheme_;
    SigningKey feed_key_;
    std::mutex mutex_;
    std::shared_ptr<community::Charter const> charter_;
};

/// Seals a withdrawal's salt for its slip, or opens it again.
[[nodiscard]] PurseSalt toggle_seal(Primitives const& primitives, SigningKey const& feed_key, PurseSalt salt,
                                    Digest const& order);

/// The store keeps only this, so a copy of it opens no accounts.
[[nodiscard]] inline Digest hash_of_code(community::InviteCode const& code) {
    return hash_of("quid invite", code);
}
/// The same for a gift that has opened an account.
[[nodiscard]] inline Digest hash_of_code(GiftId const& gift) {
    return hash_of("quid paid invite", gift);
}

} // namespace quid::bank
