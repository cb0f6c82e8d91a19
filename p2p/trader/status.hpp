// What trading tells users.
#pragma once

#include "quid/cashlib/exchange/gravity.hpp"
#include "quid/cashlib/exchange/records.hpp"
#include "quid/p2p/policy/torrent_terms.hpp"

#include <functional>

namespace quid::p2p {

/// Why pieces that are for sale are not being fetched. Where several reasons hold, the last in this list is given.
enum class WaitReason : std::uint8_t {
    none,
    /// The sellers refuse orders for now, as they do when they are at their caps.
    sellers_busy,
    /// The sellers speak no version of the protocol that we do.
    sellers_too_old,
    sellers_too_new,
    /// Trading::unban lifts a ban.
    sellers_banned,
    price_above_limit,
    /// The only pieces left are under contracts whose seller has failed us, and we are getting their keys.
    pieces_in_dispute,
    /// Neither seller nor arbiter gave their keys in time, and the budget has no room to buy them a second time.
    /// Trading::buy_again allows that.
    key_overdue,
    /// The pieces that are left were paid for once and have gone missing. Trading::buy_again allows buying them anew.
    paid_before,
    /// What we could pay with is promised to sellers or held by the bank, or sellers hold as much as we allow.
    coins_tied_up,
    /// The wallet needs other coins, and the account has used up its quota or allowance, or the bank's key is
    /// exhausted.
    bank_limit,
    /// The credit is in the coins of another machine of the account, which has been asked for them.
    coins_elsewhere,
    budget_used,
    /// The daily cap, or that of one of the torrent's labels.
    spending_cap,
    no_credit,
    /// The bank has given us no pass for today.
    no_pass,
    /// Its feed has not been read since the start, so no deadline can be set.
    arbiter_unreachable,
    bank_unreachable,
    /// This machine's clock is hours away from the bank's.
    wrong_clock,
    account_frozen,
    superseded,
    disk,
    /// A contract has stopped at an error of Quid's own, which the torrent's events name.
    internal_error,
    /// The torrent or its sellers belong to a community that this daemon has not joined.
    not_a_member,
    wallet_locked,
    pieces_too_large,
};

/// One line for people: the cause and the way out.
[[nodiscard]] std::string_view explain(WaitReason reason);

/// What would let a download finish that waits for its price limit.
struct Quote {
    /// The lowest limit that takes every missing piece that is on offer.
    Price price{};
    /// Of all missing pieces, at that price.
    Credits cost{};
    /// Set if the budget would have to be raised too.
    std::optional<Credits> budget;
};

struct TradeStatus {
    Stance stance;
    /// The most that the torrent may spend, with the default worked out.
    Credits budget{};
    /// Over the torrent's whole life. libtorrent's payload counters include none of these bytes.
    Tally tally;
    /// Traded bytes a second, which libtorrent's payload rates do not include either.
    std::int64_t download_rate = 0;
    std::int64_t upload_rate = 0;
    /// Peers from which, and to which, lots are travelling.
    int peers_sending = 0;
    int peers_receiving = 0;
    WaitReason waiting = WaitReason::none;
    /// When that wait ends at the latest, if time alone ends it.
    std::optional<Instant> wait_ends;
    /// The bytes of wanted pieces that were paid for once and have gone missing, or whose key is overdue.
    std::int64_t paid_bytes_missing = 0;
    std::optional<Quote> quote;
};

/// A member with which we do not trade for a time.
struct Ban {
    /// The short name of its pseudonym.
    std::string peer;
    /// Where it connected from. Others at that address are not affected.
    std::string address;
    Instant until;
    std::string reason;
};

/// Something that happened to a torrent's trading, in plain words.
struct TradeEvent {
    Instant time;
    std::string text;
    /// Something was lost, or needs the user.
    bool is_warning = false;
};

/// Takes a line for the daemon's log.
using LogSink = std::function<void(Gravity, std::string const&)>;

/// What becomes of the memory that pieces were paid for, when their torrent is removed.
enum class PaidPieces : std::uint8_t {
    remember,
    /// The user deleted them, and so knows that getting them again will cost.
    forget,
};

struct PeerTradeStatus {
    /// As libtorrent prints an endpoint: "192.0.2.1:6881" or "[2001:db8::1]:6881".
    std::string endpoint;
    /// The short name of its pseudonym, once it has shown its pass.
    std::string member;
    /// What the peer asks.
    std::optional<Price> price;
    /// What we did with it in the last seconds. A peer with none of these trades for free, or not at all.
    bool buying = false;
    bool selling = false;
    bool bartering = false;
    /// On this connection.
    Tally tally;
    std::int64_t download_rate = 0;
    std::int64_t upload_rate = 0;
};

/// A contract that did not end by itself.
struct DisputeStatus {
    enum class Stage : std::uint8_t {
        /// We are the buyer and have no right key. Without a claim, the contract lapses at `ends`.
        awaiting_key,
        /// We are the buyer and are showing the arbiter a wrong piece.
        complaining,
        /// We are the seller, unpaid, and must complete our claim by `ends`.
        claiming,
        /// We are the seller and our claim stands. The award is due at `ends`.
        awaiting_award,
    };

    ContractId contract;
    SetupId setup;
    Memo memo;
    bool we_sell = false;
    Credits price{};
    std::int64_t bytes = 0;
    Stage stage{};
    Instant ends;
};

} // namespace quid::p2p
