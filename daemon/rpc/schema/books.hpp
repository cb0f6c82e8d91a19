// What the operator's commands print with --json. The desktop client, the demo and the simulator's live runs read it.
#pragma once

#include "quid/daemon/rpc/schema/audit.hpp"

namespace quid::api {

/// `quid bank audit`.
struct BankBooks {
    /// Credits. The books balance if the first is the sum of the other two.
    std::int64_t granted = 0;
    std::int64_t in_accounts = 0;
    std::int64_t in_coins = 0;
    /// Counts of coins.
    std::int64_t deposits = 0;
    std::int64_t double_spends = 0;
    /// Nothing if the arbiter runs apart.
    std::optional<std::int64_t> claims;

    static constexpr void keys(auto& key) {
        key("granted", &BankBooks::granted, mandatory);
        key("balances", &BankBooks::in_accounts, mandatory);
        key("outstanding", &BankBooks::in_coins, mandatory);
        key("deposits", &BankBooks::deposits);
        key("double_spends", &BankBooks::double_spends);
        key("disputes", &BankBooks::claims, nullable);
    }
};

/// `quid bank supply`.
struct BankSupply {
    std::int64_t granted = 0;
    std::int64_t balances = 0;
    /// The part of them that waits in gifts, or that the bank has kept as fees.
    std::int64_t in_gifts = 0;
    std::int64_t outstanding = 0;
    std::int64_t invited = 0;
    std::int64_t debts = 0;
    std::int64_t paid_in = 0;
    std::int64_t accounts = 0;
    std::int64_t frozen_accounts = 0;
    std::int64_t ledger_rows = 0;
    std::int64_t gaps = 0;
    std::int64_t cost_of_gaps = 0;
    std::int64_t standard_price = 0;
    std::vector<LedgerMeasure> measures;

    static constexpr void keys(auto& key) {
        key("granted", &BankSupply::granted);
        key("balances", &BankSupply::balances);
        key("in_gifts", &BankSupply::in_gifts);
        key("outstanding", &BankSupply::outstanding);
        key("invited", &BankSupply::invited);
        key("debts", &BankSupply::debts);
        key("paid_in", &BankSupply::paid_in);
        key("accounts", &BankSupply::accounts);
        key("frozen_accounts", &BankSupply::frozen_accounts);
        key("ledger_rows", &BankSupply::ledger_rows);
        key("gaps", &BankSupply::gaps);
        key("cost_of_gaps", &BankSupply::cost_of_gaps);
        key("standard_price", &BankSupply::standard_price);
        key("measures", &BankSupply::measures);
    }
};

enum class InviteState { open, used, withdrawn, expired, unknown };

constexpr auto names_of(InviteState /*any*/) {
    using enum InviteState;
    return std::to_array<Named<InviteState>>(
        {{open, "open"}, {used, "used"}, {withdrawn, "withdrawn"}, {expired, "expired"}});
}

/// `quid bank invites` prints a list of these.
struct BankInvite {
    std::int64_t invite = 0;
    UnixTime made = 0;
    UnixTime expires = 0;
    std::int64_t credit = 0;
    InviteState state{};
    std::optional<std::int64_t> account;
    std::string note;

    bool operator==(BankInvite const&) const = default;

    static constexpr void keys(auto& key) {
        key("invite", &BankInvite::invite);
        key("made", &BankInvite::made);
        key("expires", &BankInvite::expires);
        key("credit", &BankInvite::credit);
        key("state", &BankInvite::state);
        key("account", &BankInvite::account, nullable);
        key("note", &BankInvite::note);
    }
};

enum class AccountState { active, frozen, revoked, closed, unknown };

constexpr auto names_of(AccountState /*any*/) {
    using enum AccountState;
    return std::to_array<Named<AccountState>>(
        {{active, "active"}, {frozen, "frozen"}, {revoked, "revoked"}, {closed, "closed"}});
}

/// `quid bank accounts` prints a list of these. The balance is granted + earned + returned - withdrawn - charged.
struct BankAccount {
    std::int64_t account = 0;
    UnixTime opened = 0;
    UnixTime last_seen = 0;
    std::int64_t granted = 0;
    std::int64_t earned = 0;
    std::int64_t withdrawn = 0;
    /// Its own coins that it gave back unspent, and gifts.
    std::int64_t returned = 0;
    std::int64_t charged = 0;
    /// At the bank. The member also has coins, which the bank cannot see.
    std::int64_t balance = 0;
    std::int64_t debt = 0;
    AccountState state{};
    std::string note;

    bool operator==(BankAccount const&) const = default;

    static constexpr void keys(auto& key) {
        key("account", &BankAccount::account);
        key("opened", &BankAccount::opened);
        key("last_seen", &BankAccount::last_seen);
        key("granted", &BankAccount::granted);
        key("earned", &BankAccount::earned);
        key("withdrawn", &BankAccount::withdrawn);
        key("returned", &BankAccount::returned);
        key("charged", &BankAccount::charged);
        key("balance", &BankAccount::balance);
        key("debt", &BankAccount::debt);
        key("state", &BankAccount::state);
        key("note", &BankAccount::note);
    }
};

/// `quid bank grant`.
struct Granted {
    std::int64_t accounts = 0;
    /// For each of them.
    std::int64_t credit = 0;
    std::int64_t total = 0;
    std::int64_t skipped = 0;

    bool operator==(Granted const&) const = default;

    static constexpr void keys(auto& key) {
        key("accounts", &Granted::accounts);
        key("credit", &Granted::credit);
        key("total", &Granted::total);
        key("skipped", &Granted::skipped);
    }
};

/// `quid bank allowance`.
struct Allowance {
    bool on = false;
    std::int64_t credit = 0;
    /// Seconds, like the next.
    std::int64_t every = 0;
    std::optional<std::int64_t> seen_within;
    /// In the past while a payment waits for the server.
    std::optional<UnixTime> next;
    std::optional<UnixTime> last;

    bool operator==(Allowance const&) const = default;

    static constexpr void keys(auto& key) {
        key("on", &Allowance::on);
        key("credit", &Allowance::credit);
        key("every", &Allowance::every);
        key("seen_within", &Allowance::seen_within, nullable);
        key("next", &Allowance::next, nullable);
        key("last", &Allowance::last, nullable);
    }
};

struct TradePeriod {
    UnixTime start = 0;
    std::int64_t turnover = 0;
    std::int64_t sellers = 0;
    /// The percentage of the turnover that the best-earning tenth of the members got. Nothing without trade.
    std::optional<std::int64_t> top_tenth;
    std::int64_t granted = 0;

    bool operator==(TradePeriod const&) const = default;

    static constexpr void keys(auto& key) {
        key("start", &TradePeriod::start);
        key("turnover", &TradePeriod::turnover);
        key("sellers", &TradePeriod::sellers);
        key("top_tenth", &TradePeriod::top_tenth, nullable);
        key("granted", &TradePeriod::granted);
    }
};

/// `quid bank economy`.
struct Economy {
    /// The length of a period, in seconds.
    std::int64_t step = 0;
    std::int64_t members = 0;
    /// Members seen in the last seven days.
    std::int64_t seen = 0;
    std::int64_t granted = 0;
    std::int64_t standard_price = 0;
    std::optional<std::string> warning;
    /// Oldest first. The last is still running.
    std::vector<TradePeriod> periods;

    bool operator==(Economy const&) const = default;

    static constexpr void keys(auto& key) {
        key("step", &Economy::step);
        key("members", &Economy::members);
        key("seen", &Economy::seen);
        key("granted", &Economy::granted);
        key("standard_price", &Economy::standard_price);
        key("warning", &Economy::warning, nullable);
        key("periods", &Economy::periods);
    }
};

} // namespace quid::api
