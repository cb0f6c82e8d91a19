// How the operator ends an account, replaces one, and lets members pay for new ones.
#pragma once

#include "quid/cashlib/bank/store.hpp"

namespace quid::bank {

/// Refuses, in words for the operator, a number that is no member's.
[[nodiscard]] Result<Account> member_account(BankStore& store, AccountNumber number);

struct Reissue {
    /// It opens one account, or is received by one that there is.
    community::Invite link;
    Credits credit{};
};

class Registry {
public:
    Registry(BankStore& store, ecash::Scheme& scheme, community::Parameters parameters)
        : store_(store), scheme_(scheme), parameters_(std::move(parameters)) {}

    /// Freezes the account, and gives it no more passes.
    [[nodiscard]] Result<> close(AccountNumber number);
    /// Closes the account for good, and moves its balance into a link. An earlier link that is unused stops working.
    [[nodiscard]] Result<Reissue> reissue(Instant now, AccountNumber number);

    [[nodiscard]] std::optional<InviteTerms> invite_terms() { return store_.gifts().invite_terms(); }
    [[nodiscard]] Result<> set_invite_terms(std::optional<InviteTerms> const& terms);

private:
    BankStore& store_;
    ecash::Scheme& scheme_;
    community::Parameters parameters_;
};

} // namespace quid::bank
