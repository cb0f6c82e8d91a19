// What a user decides about money, and what follows from it for one torrent.
#pragma once

#include "quid/cashlib/exchange/price.hpp"

#include <map>
#include <optional>

namespace quid::p2p {

/// The community that a torrent belongs to, and the price that it suggests. Marks hold relative prices: see
/// `at_standard`.
struct PaidMark {
    CommunityId community;
    Price price = Price::standard;

    bool operator==(PaidMark const&) const = default;
};

/// What a magnet link says of the same, or a .torrent file outside its info dictionary. No info hash covers it, so the
/// same data is one swarm at every price.
struct OuterMark {
    std::optional<CommunityId> community;
    std::optional<Price> price;

    bool operator==(OuterMark const&) const = default;
    static auto fields(auto& self) { return std::tie(self.community, self.price); }
};

/// Nothing unless it is a community torrent. The info dictionary has the last word on the community, and the outer mark
/// on the price.
[[nodiscard]] std::optional<PaidMark> combined(std::optional<PaidMark> const& inner, OuterMark const& outer);

/// What the catalogue said of a torrent when it was last added. Nobody checks an entry, so these bound the default
/// budget and price limit. The price is relative.
struct ListedTerms {
    std::int64_t bytes = 0;
    Price price = Price::standard;

    static auto fields(auto& self) { return std::tie(self.bytes, self.price); }
};

/// What a torrent remembers of the community's standard price.
struct PastStandards {
    /// When the user added it. Its default price limit and budget stay at that.
    Price agreed = Price::standard;
    /// Since then. What it paid counts for less by as much as the standard price is now below that.
    Price highest = Price::standard;

    static auto fields(auto& self) { return std::tie(self.agreed, self.highest); }
};

/// The user's choices for one torrent.
struct TorrentTerms {
    /// What this daemon asks. Naming one makes any torrent paid here.
    std::optional<Price> price;
    /// The most that it pays, whatever the torrent says.
    Price max_price = Price::standard;
    /// Without one, a paid torrent may spend its wanted bytes at `max_price`, and any other torrent nothing.
    std::optional<Credits> budget;
    /// Lowers that default budget of a paid torrent.
    std::optional<Credits> default_budget_cap;
    /// Priority mode, for a torrent with no PaidMark: everyone is served at this many bytes a second in all, and
    /// members can buy full speed at `price` or the standard price.
    std::optional<std::int64_t> free_rate;
    std::vector<std::string> labels;
    /// Only the simulator turns it off, to measure what barter saves.
    bool barters = true;
    OuterMark outer_mark;
    std::optional<ListedTerms> listed;
    /// The community's, now.
    Price standard_price = Price::standard;
    PastStandards past_standards;

    /// How many of the wanted bytes the default budget pays for.
    [[nodiscard]] std::int64_t budgeted(std::int64_t bytes) const {
        return listed ? std::min(bytes, listed->bytes) : bytes;
    }
};

/// Limits on what all torrents spend together.
struct SpendingCaps {
    /// Per calendar day in UTC.
    std::optional<Credits> daily;
    /// On the sum of what the torrents with a label have spent.
    std::map<std::string, Credits> by_label;
};

enum class TradeMode : std::uint8_t { ordinary, priority, paid };

struct Stance {
    TradeMode mode = TradeMode::ordinary;
    /// What we ask, in credits per GiB. Nothing for an ordinary torrent.
    std::optional<Price> price;
};

/// `mark` is the one in the info dictionary. Only the user, or a fall of the standard price, takes the price
/// below `average_paid`.
[[nodiscard]] Stance stance_of(TorrentTerms const& terms, std::optional<PaidMark> const& mark,
                               Price average_paid = Price::free);

/// For a torrent whose metadata has not come.
[[nodiscard]] constexpr std::size_t most_pieces_in(std::int64_t bytes) {
    constexpr std::int64_t smallest_piece = 16 << 10;
    return bytes / smallest_piece + 1;
}

/// The most that a torrent may spend.
[[nodiscard]] Credits budget_of(TorrentTerms const& terms, TradeMode mode, std::int64_t wanted_bytes,
                                std::size_t wanted_pieces);

} // namespace quid::p2p
