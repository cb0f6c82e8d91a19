#include "quid/cashlib/bank/treasury.hpp"

#include "quid/cashlib/bank/bookkeeper.hpp"
#include "quid/cashlib/bank/registry.hpp"

namespace quid::bank {
namespace {

bool is_in_good_standing(AccountSummary const& account) {
    // Members could otherwise buy accounts for what those are then granted.
    bool const is_admitted = !account.sponsored || account.granted > Credits{};
    return !account.frozen && !account.revoked && !account.closed && is_admitted;
}

Credits room_for_credit(BankStore& store) {
    // Expired invites count too, since a process whose clock is behind may still take them.
    return Credits::last - store.granted() - store.credit_in_invites({});
}

Result<> check_credit_for_each(BankStore& store, Credits credit, std::int64_t accounts) {
    auto const most = Credits{count(room_for_credit(store)) / std::max<std::int64_t>(accounts, 1)};
    if (credit < Credits{} || credit > most) {
        return fail("the credit must lie between 0 and {}", most);
    }
    return {};
}

} // namespace

Result<> check_new_credit(BankStore& store, Credits credit) {
    return check_credit_for_each(store, credit, 1);
}

Treasury Bank::treasury() {
    return {*store_, scheme_};
}

Treasury::Treasury(BankStore& store, ecash::Scheme& scheme)
    : store_(store), economy_(store.database()), scheme_(scheme) {}

Result<Payout> Treasury::pay(Instant dated, std::vector<AccountNumber> const& accounts, Credits credit,
                             ledger::MeasureKind kind) {
    QUID_CHECK(check_credit_for_each(store_, credit, std::ssize(accounts)));
    Bookkeeper books(store_, scheme_, dated);
    for (auto const account : accounts) {
        books.grant(account, credit, kind);
    }
    return Payout{std::ssize(accounts), credit};
}

Result<Payout> Treasury::grant(Instant now, std::vector<AccountNumber> accounts, Credits credit) {
    std::ranges::sort(accounts);
    accounts.erase(std::ranges::unique(accounts).begin(), accounts.end());
    return store_.transact([&]() -> Result<Payout> {
        for (auto const number : accounts) {
            QUID_CHECK(member_account(store_, number));
        }
        return pay(now, accounts, credit,
                   accounts.size() == 1 ? ledger::MeasureKind::single : ledger::MeasureKind::many);
    });
}

Result<Payout> Treasury::grant_to_all(Instant now, Credits credit) {
    return store_.transact([&]() -> Result<Payout> {
        auto const all = store_.summaries();
        std::vector<AccountNumber> chosen;
        for (auto const& account : all) {
            if (is_in_good_standing(account)) {
                chosen.push_back(account.number);
            }
        }
        QUID_TRY(payout, pay(now, chosen, credit, ledger::MeasureKind::many));
        payout.skipped = std::ssize(all) - payout.accounts;
        return payout;
    });
}

Result<> Treasury::set_allowance(Instant now, Allowance const& allowance) {
    constexpr Duration longest = std::chrono::days(3650);
    if (allowance.period < std::chrono::seconds(1) || allowance.period > longest) {
        return fail("an allowance's period must lie between 1 second and 3650 days");
    }
    // The bank notes a visit only every few minutes.
    if (auto const within = allowance.seen_within; within && (*within < std::chrono::hours(1) || *within > longest)) {
        return fail("the time within which a member must be seen must lie between 1 hour and 3650 days");
    }
    return store_.transact([&]() -> Result<> {
        QUID_CHECK(check_credit_for_each(store_, allowance.credit, economy_.members_before(Instant::max())));
        auto const last = economy_.paid_period_before(now + allowance.period);
        economy_.save(StandingAllowance{allowance, last && now < *last + allowance.period ? *last : now});
        return {};
    });
}

void Treasury::end_allowance() {
    store_.transact([&] { economy_.save(std::nullopt); });
}

// Every paid period is remembered, and not only the last. So a clock that is set back pays none again, and one that was
// far ahead for a moment does not stop the allowance until that date.
Instant Treasury::next_payment(Instant now, StandingAllowance const& allowance) {
    auto const period = allowance.terms.period;
    auto const is_paid = [&](Instant start) {
        auto const paid = economy_.paid_period_before(start + period);
        return paid && *paid > start - period;
    };
    auto start = allowance.since + std::max(now - allowance.since, Duration{}) / period * period;
    while (is_paid(start)) {
        start += period;
    }
    return start;
}

AllowanceStatus Treasury::allowance(Instant now) {
    auto const read = [&] {
        AllowanceStatus status{.last = economy_.paid_period_before(now + Duration(1))};
        if (auto const standing = economy_.allowance()) {
            status.terms = standing->terms;
            status.next = next_payment(now, *standing);
        }
        return status;
    };
    return store_.transact(read, store::Access::read);
}

// A bank that is restored from a backup forgets that it has paid, and wallets bring the lost grants back. If they come
// first, their accounts are skipped here. If they come later, they find the grant in place, because it bears the date
// of the period's start whenever it is paid.
Result<Payout> Treasury::pay_allowance(Instant start, StandingAllowance const& allowance) {
    auto const& terms = allowance.terms;
    // Nobody can be seen while the bank is down, so this counts from when a payment first fell due.
    auto const last = economy_.paid_period_before(start);
    auto const first_due = std::clamp(last ? *last + terms.period : allowance.since, allowance.since, start);
    auto const all = store_.summaries();
    std::vector<AccountNumber> chosen;
    for (auto const& account : all) {
        if (is_in_good_standing(account) && account.opened <= start &&
            (!terms.seen_within || economy_.figures(account).last_seen >= first_due - *terms.seen_within) &&
            !economy_.has_recovered_grant_since(account.number, start)) {
            chosen.push_back(account.number);
        }
    }
    QUID_TRY(payout, pay(start, chosen, terms.credit, ledger::MeasureKind::allowance));
    economy_.add_paid_period(start);
    payout.skipped = std::ssize(all) - payout.accounts;
    return payout;
}

Result<std::optional<Payout>> Treasury::pay_allowance_if_due(Instant now) {
    auto const due = [&] {
        auto const next = allowance(now).next;
        return next && *next <= now ? next : std::nullopt;
    };
    if (!due()) {
        return std::nullopt;
    }
    return store_.transact([&]() -> Result<std::optional<Payout>> {
        auto const start = due();
        if (!start) {
            return std::nullopt;
        }
        QUID_TRY(payout, pay_allowance(*start, economy_.allowance().value()));
        return payout;
    });
}

} // namespace quid::bank
