// A scenario about months of a whole community. docs/simulated-economy.md explains every key.
#pragma once

#include "quid/p2p/policy/seedbox.hpp"
#include "quid/p2p/policy/wage.hpp"

#include <array>
#include <optional>
#include <string_view>

namespace quid::sim {

class Section;

enum class Comparison : std::uint8_t { seedboxes, support };
/// How a seedbox chooses what to buy.
enum class Pick : std::uint8_t { earning, random, newest };
/// What the operator does for old torrents.
enum class Support : std::uint8_t { none, wage, allowance };

constexpr std::array<std::string_view, 2> comparison_names{"seedboxes", "support"};
constexpr std::array<std::string_view, 3> pick_names{"earning", "random", "newest"};
constexpr std::array<std::string_view, 3> support_names{"none", "wage", "allowance"};

struct CataloguePlan {
    Duration publish_every = std::chrono::hours(12);
    /// The median.
    std::int64_t size = gibibyte;
    /// A spread is the standard deviation of a logarithm.
    double size_spread = 0.7;
    /// A torrent has at most so many. Their size is a power of two.
    std::int64_t pieces = 1024;
    /// How many members want the average torrent because it is new.
    double rush = 20;
    Duration half_life = std::chrono::days(3);
    /// How many want it each year, whatever its age.
    double yearly = 6;
    double popularity_spread = 1;
    Duration old_after = std::chrono::days(60);
};

struct MembersPlan {
    std::size_t count = 200;
    Credits grant{3072};
    double activity_spread = 0.5;
    std::int64_t upload = mebibyte;
    std::int64_t download = 8 * mebibyte;
    /// The share of its sessions in which a member's daemon runs.
    double online = 0.5;
    Duration session = std::chrono::hours(8);
    Duration patience = std::chrono::days(2);
    /// The share of those who give up on a torrent without seeders that leave a request.
    double requests = 0.5;
    double price_sensitivity = 0;
    /// The mean.
    Duration keep_for = std::chrono::days(30);
    /// The share of members who go on keeping a torrent while it earns its `rent`.
    double mind_income = 0;
    /// Credits for a GiB and 30 days. The median.
    double rent = 64;
    Duration looks_back = std::chrono::days(30);
    /// The share of members who delete nothing while they have less than `credit_target`.
    double mind_credit = 0;
    Credits credit_target{3072};
};

struct SeedboxesPlan {
    std::size_t count = 0;
    /// Further seedboxes, which pick in the same way in every regime.
    std::size_t rivals = 0;
    Pick rivals_pick = Pick::newest;
    Credits credit{16'384};
    std::int64_t space = 100 * gibibyte;
    Credits budget{8192};
    Duration period = std::chrono::days(7);
    Duration trial = p2p::SeedboxRules().trial;
    std::int64_t upload = 8 * mebibyte;
    std::int64_t download = 8 * mebibyte;
    Duration looks_every = std::chrono::minutes(1);
    /// One that picks the newest buys nothing older.
    Duration new_for = std::chrono::days(1);
};

struct PatronPlan {
    Credits budget{1024};
    Duration period = std::chrono::days(1);
    std::int64_t most_seeders = p2p::Patronage().most_seeders;
};

struct EconomyPlan {
    Comparison comparison = Comparison::seedboxes;
    /// The community's life before there are seedboxes or support, and before anything is measured.
    Duration warm_up = std::chrono::days(90);
    Duration duration = std::chrono::days(90);
    CataloguePlan catalogue;
    MembersPlan members;
    SeedboxesPlan seedbox;
    PatronPlan patron;

    [[nodiscard]] Duration length() const { return warm_up + duration; }
};

/// Nothing if the scenario is a swarm's. Throws as Section does.
[[nodiscard]] std::optional<EconomyPlan> read_economy(Section& root);

} // namespace quid::sim
