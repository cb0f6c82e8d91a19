// The requests about money. Amounts are credits.
#pragma once

#include "quid/daemon/rpc/schema/audit.hpp"

namespace quid::api {

enum class PhrasePlace { file, keyring, credential, unknown };

constexpr auto names_of(PhrasePlace /*any*/) {
    using enum PhrasePlace;
    return std::to_array<Named<PhrasePlace>>({{file, "file"}, {keyring, "keyring"}, {credential, "credential"}});
}

/// What only a member's wallet has.
struct AccountFacts {
    std::string community;
    std::string bank;
    std::int64_t number = 0;
    bool frozen = false;
    /// By the operator.
    bool closed = false;
    /// This machine has joined by a link from another, and so has no recovery phrase.
    bool linked = false;
    /// This machine no longer belongs to the account.
    bool removed = false;
    /// In the coins of the account's other machines. It is no part of the total.
    std::int64_t elsewhere = 0;
    /// The least that a gift must be to open an account, and what the community keeps of it. Nothing if the operator
    /// does not let members invite.
    std::optional<std::int64_t> invite_least;
    std::optional<std::int64_t> invite_fee;
    std::int64_t debt = 0;
    /// The part of the account that waits for the dispute windows, because its coins were returned.
    std::int64_t held = 0;
    std::optional<UnixTime> held_until;
    bool recovering = false;
    /// Another folder has taken the account over.
    bool superseded = false;
    /// To a new recovery phrase.
    bool moving = false;
    /// The phrase is kept outside the wallet's file, and could not be fetched.
    bool locked = false;
    PhrasePlace phrase_place{};
    /// What the bank has yet to pay for coins under an exhausted key.
    std::int64_t kept = 0;
    std::optional<std::string> bank_problem;
    std::optional<std::string> arbiter_problem;
    /// What the total buys at the standard price.
    std::int64_t worth_bytes = 0;
    AuditReport audit;

    bool operator==(AccountFacts const&) const = default;

    static constexpr void keys(auto& key) {
        key("community", &AccountFacts::community);
        key("bank", &AccountFacts::bank);
        key("account_number", &AccountFacts::number);
        key("frozen", &AccountFacts::frozen);
        key("closed", &AccountFacts::closed);
        key("linked", &AccountFacts::linked);
        key("removed", &AccountFacts::removed);
        key("elsewhere", &AccountFacts::elsewhere);
        key("invite_least", &AccountFacts::invite_least, nullable);
        key("invite_fee", &AccountFacts::invite_fee, nullable);
        key("debt", &AccountFacts::debt);
        key("held", &AccountFacts::held);
        key("held_until", &AccountFacts::held_until, nullable);
        key("recovering", &AccountFacts::recovering);
        key("superseded", &AccountFacts::superseded);
        key("moving", &AccountFacts::moving);
        key("locked", &AccountFacts::locked);
        key("phrase_place", &AccountFacts::phrase_place);
        key("kept", &AccountFacts::kept);
        key("bank_problem", &AccountFacts::bank_problem, nullable);
        key("arbiter_problem", &AccountFacts::arbiter_problem, nullable);
        key("worth_bytes", &AccountFacts::worth_bytes);
        key("audit", &AccountFacts::audit);
    }
};

struct WalletStatus {
    bool member = false;
    /// The sum of the next four.
    std::int64_t total = 0;
    std::int64_t at_bank = 0;
    std::int64_t coins = 0;
    std::int64_t promised = 0;
    std::int64_t undeposited = 0;
    std::int64_t spent = 0;
    std::int64_t earned = 0;
    /// Sentences for people.
    std::vector<std::string> notices;
    std::optional<AccountFacts> account;

    bool operator==(WalletStatus const&) const = default;

    static constexpr void keys(auto& key) {
        key("member", &WalletStatus::member);
        key("total", &WalletStatus::total);
        key("account", &WalletStatus::at_bank);
        key("coins", &WalletStatus::coins);
        key("promised", &WalletStatus::promised);
        key("undeposited", &WalletStatus::undeposited);
        key("spent", &WalletStatus::spent);
        key("earned", &WalletStatus::earned);
        key("notices", &WalletStatus::notices);
        key.merge(&WalletStatus::account);
    }
};

struct GetWallet {
    static constexpr Method<WalletStatus> method{"wallet-get", Reading::question};
    /// Asks the bank and the arbiter first.
    bool refresh = false;

    static constexpr void keys(auto& key) { key("refresh", &GetWallet::refresh); }
};

/// What restores an account.
struct Recovery {
    /// On a linked machine it only unlocks that machine's wallet, and `wallet-join` leaves it empty.
    std::string phrase;
    std::string link;
    /// While the account moves to it.
    std::optional<std::string> new_phrase;

    static constexpr void keys(auto& key) {
        key("phrase", &Recovery::phrase);
        key("new_phrase", &Recovery::new_phrase, nullable);
        key("link", &Recovery::link);
    }
};

struct GetPhrase : Nothing {
    static constexpr Method<Recovery> method{"wallet-phrase", Reading::question};
};

struct NewAccount {
    WalletStatus wallet;
    Recovery recovery;

    static constexpr void keys(auto& key) {
        key.merge(&NewAccount::wallet);
        key.merge(&NewAccount::recovery);
    }
};

struct JoinCommunity {
    static constexpr Method<NewAccount> method{"wallet-join"};
    std::string link;
    /// In base64: the proof about a certificate that a `CertificateApplication` asks for.
    std::optional<std::string> credential;

    static constexpr void keys(auto& key) {
        key("link", &JoinCommunity::link, mandatory);
        key("credential", &JoinCommunity::credential);
    }
};

struct CertificateApplication {
    /// In base64.
    std::string application;

    static constexpr void keys(auto& key) { key("application", &CertificateApplication::application); }
};

struct ApplyForAccount {
    static constexpr Method<CertificateApplication> method{"wallet-apply"};
    std::string link;

    static constexpr void keys(auto& key) { key("link", &ApplyForAccount::link, mandatory); }
};

struct BlindInvite {
    std::string link;

    static constexpr void keys(auto& key) { key("link", &BlindInvite::link); }
};

struct AskForInvite {
    static constexpr Method<BlindInvite> method{"wallet-blind-invite"};
    std::string link;
    std::string credential;

    static constexpr void keys(auto& key) {
        key("link", &AskForInvite::link, mandatory);
        key("credential", &AskForInvite::credential, mandatory);
    }
};

struct RestoreAccount {
    static constexpr Method<WalletStatus> method{"wallet-restore"};
    std::string link;
    std::string phrase;

    static constexpr void keys(auto& key) {
        key("link", &RestoreAccount::link, mandatory);
        key("phrase", &RestoreAccount::phrase, mandatory);
    }
};

struct UnlockWallet {
    static constexpr Method<WalletStatus> method{"wallet-unlock"};
    std::string phrase;

    static constexpr void keys(auto& key) { key("phrase", &UnlockWallet::phrase, mandatory); }
};

struct KeepPhrase {
    static constexpr Method<WalletStatus> method{"wallet-keep-phrase"};
    PhrasePlace place{};

    static constexpr void keys(auto& key) { key("place", &KeepPhrase::place, mandatory); }
};

struct ReplacePhrase : Nothing {
    static constexpr Method<NewAccount> method{"wallet-new-phrase"};
};

struct TakeOverAccount : Nothing {
    static constexpr Method<WalletStatus> method{"wallet-take-over"};
};

enum class HistoryKind {
    grant,
    purchase,
    sale,
    hold,
    hold_ended,
    dispute_paid,
    dispute_earned,
    unpaid,
    charge,
    repayment,
    restored,
    gift_sent,
    gift_received,
    other_machine,
    unknown
};

constexpr auto names_of(HistoryKind /*any*/) {
    using enum HistoryKind;
    return std::to_array<Named<HistoryKind>>({{grant, "grant"},
                                              {purchase, "purchase"},
                                              {sale, "sale"},
                                              {hold, "hold"},
                                              {hold_ended, "hold ended"},
                                              {dispute_paid, "dispute paid"},
                                              {dispute_earned, "dispute earned"},
                                              {unpaid, "unpaid"},
                                              {charge, "charge"},
                                              {repayment, "repayment"},
                                              {restored, "restored"},
                                              {gift_sent, "gift sent"},
                                              {gift_received, "gift received"},
                                              {other_machine, "other machine"}});
}

struct HistoryEntry {
    std::int64_t number = 0;
    UnixTime time = 0;
    HistoryKind kind{};
    /// What it adds to the total.
    std::int64_t change = 0;
    /// The credits that it is about, also where the total does not change.
    std::int64_t amount = 0;
    std::int64_t total = 0;
    /// Of the torrent.
    std::optional<std::string> hash;
    std::optional<std::string> name;

    static constexpr void keys(auto& key) {
        key("number", &HistoryEntry::number);
        key("time", &HistoryEntry::time);
        key("kind", &HistoryEntry::kind);
        key("change", &HistoryEntry::change);
        key("amount", &HistoryEntry::amount);
        key("total", &HistoryEntry::total);
        key("hash", &HistoryEntry::hash, nullable);
        key("name", &HistoryEntry::name, nullable);
    }
};

struct History {
    /// Of all matches, whatever the limit.
    std::int64_t count = 0;
    /// One of these two, as the request asked. Oldest first.
    std::optional<std::vector<HistoryEntry>> lines;
    std::optional<std::string> csv;

    static constexpr void keys(auto& key) {
        key("count", &History::count);
        key("lines", &History::lines);
        key("csv", &History::csv);
    }
};

struct GetHistory {
    static constexpr Method<History> method{"wallet-history", Reading::question};
    std::string search;
    /// Both count from the newest match.
    std::int64_t offset = 0;
    std::optional<std::int64_t> limit;
    bool csv = false;

    static constexpr void keys(auto& key) {
        key("search", &GetHistory::search);
        key("offset", &GetHistory::offset);
        key("limit", &GetHistory::limit);
        key("csv", &GetHistory::csv);
    }
};

struct DayTurnover {
    /// YYYY-MM-DD
    std::string day;
    std::int64_t spent = 0;
    std::int64_t earned = 0;

    static constexpr void keys(auto& key) {
        key("day", &DayTurnover::day);
        key("spent", &DayTurnover::spent);
        key("earned", &DayTurnover::earned);
    }
};

struct PeriodTurnover {
    UnixTime start = 0;
    std::int64_t spent = 0;
    std::int64_t earned = 0;

    static constexpr void keys(auto& key) {
        key("start", &PeriodTurnover::start);
        key("spent", &PeriodTurnover::spent);
        key("earned", &PeriodTurnover::earned);
    }
};

/// One of the two, as the request asked. Idle times are left out.
struct TurnoverReport {
    std::optional<std::vector<DayTurnover>> days;
    std::optional<std::vector<PeriodTurnover>> periods;

    static constexpr void keys(auto& key) {
        key("days", &TurnoverReport::days);
        key("periods", &TurnoverReport::periods);
    }
};

struct Periods {
    /// Up to the year 2200.
    UnixTime since = 0;
    /// Seconds.
    std::int64_t step = 0;

    static constexpr void keys(auto& key) {
        key("since", &Periods::since, Rule{.most = 7'258'118'400, .is_mandatory = true});
        key("step", &Periods::step, Rule{.least = 60, .is_mandatory = true});
    }
};

struct GetTurnover {
    static constexpr Method<TurnoverReport> method{"wallet-turnover", Reading::question};
    /// Without them, the reply has days.
    std::optional<Periods> periods;
    /// Seconds by which those days are ahead of UTC.
    std::int64_t utc_offset = 0;

    static constexpr void keys(auto& key) {
        key.merge(&GetTurnover::periods);
        key("utc_offset", &GetTurnover::utc_offset, Rule{-86'400, 86'400});
    }
};

enum class DisputeRole { buyer, seller, unknown };

constexpr auto names_of(DisputeRole /*any*/) {
    using enum DisputeRole;
    return std::to_array<Named<DisputeRole>>({{buyer, "buyer"}, {seller, "seller"}});
}

enum class DisputedTrade { buy, barter, unknown };

constexpr auto names_of(DisputedTrade /*any*/) {
    using enum DisputedTrade;
    return std::to_array<Named<DisputedTrade>>({{buy, "buy"}, {barter, "barter"}});
}

enum class DisputeStage { awaiting_key, complaining, claiming, awaiting_award, held, unknown };

constexpr auto names_of(DisputeStage /*any*/) {
    using enum DisputeStage;
    return std::to_array<Named<DisputeStage>>({{awaiting_key, "awaiting-key"},
                                               {complaining, "complaining"},
                                               {claiming, "claiming"},
                                               {awaiting_award, "awaiting-award"},
                                               {held, "held"}});
}

struct Dispute {
    /// Of the torrent.
    std::string hash;
    std::string name;
    DisputeRole role{};
    DisputedTrade trade{};
    std::int64_t amount = 0;
    /// Coins that are only held have neither of these.
    std::optional<std::int64_t> bytes;
    std::optional<std::string> contract;
    UnixTime ends = 0;
    DisputeStage stage{};
    /// The stage, in sentences for people.
    std::string explanation;

    bool operator==(Dispute const&) const = default;

    static constexpr void keys(auto& key) {
        key("hash", &Dispute::hash);
        key("name", &Dispute::name);
        key("role", &Dispute::role);
        key("trade", &Dispute::trade);
        key("amount", &Dispute::amount);
        key("bytes", &Dispute::bytes, nullable);
        key("contract", &Dispute::contract, nullable);
        key("ends", &Dispute::ends);
        key("stage", &Dispute::stage);
        key("explanation", &Dispute::explanation);
    }
};

struct DisputeList {
    /// The one that ends first comes first.
    std::vector<Dispute> disputes;

    static constexpr void keys(auto& key) { key("disputes", &DisputeList::disputes); }
};

struct GetDisputes : Nothing {
    static constexpr Method<DisputeList> method{"wallet-disputes", Reading::question};
};

} // namespace quid::api
