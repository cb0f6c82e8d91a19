// The states and kinds that torrent-get tells of.
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::api {

/// `finished` is stopped by a seeding limit.
enum class TorrentState { downloading, waiting, checking, moving, queued, seeding, finished, paused, unknown };

constexpr auto names_of(TorrentState /*any*/) {
    using enum TorrentState;
    return std::to_array<Named<TorrentState>>({{downloading, "downloading"},
                                               {waiting, "waiting"},
                                               {checking, "checking"},
                                               {moving, "moving"},
                                               {queued, "queued"},
                                               {seeding, "seeding"},
                                               {finished, "finished"},
                                               {paused, "paused"}});
}

enum class WaitReason {
    none,
    no_peers,
    no_source,
    sellers_busy,
    price_above_limit,
    pieces_in_dispute,
    coins_tied_up,
    budget_used,
    spending_cap,
    no_credit,
    bank_unreachable,
    account_frozen,
    superseded,
    not_a_member,
    wallet_locked,
    pieces_too_large,
    sellers_too_old,
    sellers_too_new,
    paid_before,
    internal_error,
    disk,
    data_missing,
    file_conflict,
    sold_elsewhere,
    interface_down,
    sellers_banned,
    key_overdue,
    no_pass,
    arbiter_unreachable,
    wrong_clock,
    bank_limit,
    coins_elsewhere,
    refused,
    unknown
};

constexpr auto names_of(WaitReason /*any*/) {
    using enum WaitReason;
    return std::to_array<Named<WaitReason>>({{none, ""},
                                             {no_peers, "no-peers"},
                                             {no_source, "no-source"},
                                             {sellers_busy, "sellers-busy"},
                                             {price_above_limit, "price-above-limit"},
                                             {pieces_in_dispute, "pieces-in-dispute"},
                                             {coins_tied_up, "coins-tied-up"},
                                             {budget_used, "budget-used"},
                                             {spending_cap, "spending-cap"},
                                             {no_credit, "no-credit"},
                                             {bank_unreachable, "bank-unreachable"},
                                             {account_frozen, "account-frozen"},
                                             {superseded, "superseded"},
                                             {not_a_member, "not-a-member"},
                                             {wallet_locked, "wallet-locked"},
                                             {pieces_too_large, "pieces-too-large"},
                                             {sellers_too_old, "sellers-too-old"},
                                             {sellers_too_new, "sellers-too-new"},
                                             {paid_before, "paid-before"},
                                             {internal_error, "internal-error"},
                                             {disk, "disk"},
                                             {data_missing, "data-missing"},
                                             {file_conflict, "file-conflict"},
                                             {sold_elsewhere, "sold-elsewhere"},
                                             {interface_down, "interface-down"},
                                             {sellers_banned, "sellers-banned"},
                                             {key_overdue, "key-overdue"},
                                             {no_pass, "no-pass"},
                                             {arbiter_unreachable, "arbiter-unreachable"},
                                             {wrong_clock, "wrong-clock"},
                                             {bank_limit, "bank-limit"},
                                             {coins_elsewhere, "coins-elsewhere"},
                                             {refused, "refused"}});
}

/// What the user can say to a torrent that waits for it. Each is named after its command.
enum class Remedy { keep_both, replace, buy_again, recheck, unknown };

constexpr auto names_of(Remedy /*any*/) {
    using enum Remedy;
    return std::to_array<Named<Remedy>>(
        {{keep_both, "keep-both"}, {replace, "replace"}, {buy_again, "buy-again"}, {recheck, "recheck"}});
}

enum class SaleMode { ordinary, priority, paid, unknown };

constexpr auto names_of(SaleMode /*any*/) {
    using enum SaleMode;
    return std::to_array<Named<SaleMode>>({{ordinary, "ordinary"}, {priority, "priority"}, {paid, "paid"}});
}

/// What we do with a peer.
enum class PeerTrade { free, barter, buying, selling, unknown };

constexpr auto names_of(PeerTrade /*any*/) {
    using enum PeerTrade;
    return std::to_array<Named<PeerTrade>>(
        {{free, "free"}, {barter, "barter"}, {buying, "buying"}, {selling, "selling"}});
}

// These travel as Transmission's numbers.
enum class TransmissionStatus { stopped, check_queued, checking, download_queued, downloading, seed_queued, seeding };
enum class ErrorSource { none = 0, tracker = 2, this_machine = 3 };
enum class SeedLimitMode { as_settings, own, unlimited };
enum class FilePriority { low = -1, normal = 0, high = 1 };
enum class AnnounceState { idle = 0, waiting = 1, active = 3 };

/// The letters of `piece_origins`.
enum class PieceLetter : char { missing = '.', free = 'f', bartered = 'b', bought = '$' };

/// For `eta` and `eta_idle`.
constexpr std::int64_t no_eta = -1;
constexpr std::int64_t unknown_eta = -2;

} // namespace quid::api
