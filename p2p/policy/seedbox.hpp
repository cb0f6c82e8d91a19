// What a seedbox that earns by itself buys, asks and drops. The daemon and the simulator both run it.
#pragma once

#include "quid/base/time.hpp"
#include "quid/cashlib/exchange/price.hpp"

#include <map>
#include <optional>
#include <span>
#include <vector>

namespace quid::p2p {

/// What the user allows.
struct SeedboxRules {
    /// Bytes.
    std::int64_t space = 0;
    /// For one period. The caller keeps the periods, and says what is left in `SeedboxMeans`.
    Credits budget{};
    /// Bounds on what it asks. Without them it asks from half of a torrent's usual price to all of it.
    std::optional<Price> lowest;
    std::optional<Price> highest;
    /// The most that it pays.
    Price max_price = Price::standard;
    /// The most that members pay by default.
    Price standard = Price::standard;
    /// How long a torrent may earn nothing before it is dropped. The policy's other times are fractions of it.
    Duration trial = std::chrono::days(7);

    bool operator==(SeedboxRules const&) const = default;
};

/// Other members only: the caller leaves itself out.
struct Crowd {
    std::int64_t seeders = 0;
    std::int64_t wanting = 0;
    std::int64_t wishes = 0;

    bool operator==(Crowd const&) const = default;
};

/// An entry of the catalogue that this member does not have. Nobody has checked its size.
struct SeedboxOffer {
    TorrentId torrent;
    std::int64_t size = 0;
    Price price = Price::standard;
    Duration age{};
    Crowd crowd;
    /// Set if the seedbox has had it before.
    std::optional<Duration> since_dropped;
};

/// A torrent that the seedbox chose, and still has.
struct SeedboxHolding {
    TorrentId torrent;
    std::int64_t size = 0;
    Price listed = Price::standard;
    Price asking = Price::standard;
    Crowd crowd;
    bool is_whole = false;
    Credits spent{};
    /// Since it last gained a piece, or was chosen. So for a whole one, since it became whole.
    Duration since_progress{};
    /// Within the last `trial`.
    Credits earned_lately{};
    /// Since it was chosen, or last stood in `SeedboxPlan::prices`.
    Duration since_priced{};
    Credits earned_since_priced{};
};

struct SeedboxMeans {
    /// The budget, less what was spent in the last period and what unfinished choices may still spend.
    Credits budget_left{};
    /// The member's credit, less what all its unfinished torrents may still spend.
    Credits spare{};
    /// What the choices on thin demand count against the budget, each less what it has earned back.
    Credits thin_stakes{};
    /// What its drive has room for, in bytes.
    std::int64_t free_disk = std::numeric_limits<std::int64_t>::max();
};

enum class DropReason : std::uint8_t { idle, stalled, displaced, over_space };

/// Why the best of the other offers was not bought. A later one is nearer to a purchase.
enum class Restraint : std::uint8_t { nothing_wanted, price, space, disk, budget, thin_demand, credit, busy };

struct SeedboxPlan {
    struct Buy {
        TorrentId torrent;
        /// It may spend no more, and pay no more than the offer's price.
        Credits allowance{};
        Price asking{};
        /// One member, such as its publisher, could have made up all of its demand.
        bool is_thin = false;
    };
    struct Ask {
        TorrentId torrent;
        /// It may be the same as before.
        Price price{};
    };
    struct Drop {
        TorrentId torrent;
        DropReason reason{};
    };

    /// To be carried out in this order.
    std::vector<Drop> drops;
    std::vector<Ask> prices;
    std::vector<Buy> buys;
    Restraint restraint = Restraint::nothing_wanted;
};

/// It remembers only the demand that it has seen, and can begin anew at any time.
class SeedboxPolicy {
public:
    /// Each seedbox needs a `taste` of its own, drawn at random, or all would buy the same torrent.
    explicit SeedboxPolicy(std::uint64_t taste) : taste_(taste) {}

    /// Call it every minute or so, with the time that has passed since the last call. An offer that nobody wants may be
    /// left out, unless it is `watched`.
    [[nodiscard]] SeedboxPlan plan(SeedboxRules const& rules, SeedboxMeans means, std::span<SeedboxOffer const> offers,
                                   std::span<SeedboxHolding const> holdings, Duration passed);
    /// The offers that were in demand lately.
    [[nodiscard]] std::vector<TorrentId> watched() const;

private:
    /// A count shows only who is downloading at that moment, so the counts of a torrent are added up over time.
    struct Interest {
        std::int64_t last_wanting = 0;
        /// Both fade.
        double arrivals = 0;
        double most_at_once = 0;
    };
    struct Candidate;

    void watch(SeedboxRules const& rules, std::span<SeedboxOffer const> offers, Duration passed);
    /// Best first.
    [[nodiscard]] std::vector<Candidate> candidates(SeedboxRules const& rules,
                                                    std::span<SeedboxOffer const> offers) const;

    std::uint64_t taste_;
    std::map<TorrentId, Interest> interests_;
};

/// The cost of a torrent, and what rounding up to whole credits can add to it.
[[nodiscard]] Credits seedbox_allowance(std::int64_t size, Price price);
/// What a torrent with this listed price is first offered at.
[[nodiscard]] Price opening_price(SeedboxRules const& rules, Price listed);

} // namespace quid::p2p
