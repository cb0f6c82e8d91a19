// What a patron pays for the keeping of rare torrents, and when. The caller brings the time and the random numbers.
#pragma once

#include "quid/base/time.hpp"
#include "quid/cashlib/exchange/price.hpp"

#include <span>
#include <vector>

namespace quid::p2p {

/// The user's choices, and the price that they are measured by.
struct Patronage {
    /// The most that is spent within any `period`.
    Credits budget{};
    Duration period = std::chrono::days(1);
    /// Besides the named torrents, it looks after the catalogue's rare ones.
    bool follows_catalogue = false;
    /// A torrent with more seeders is not rare.
    std::int64_t most_seeders = 3;
    /// A newer entry is left alone, which gives the operator time to remove junk.
    Duration least_age = std::chrono::days(7);
    Price standard_price = Price::standard;

    bool operator==(Patronage const&) const = default;
};

/// A torrent that a patron might look after.
struct Ward {
    TorrentId id;
    /// Pieces with the same hash count once, so a file of zeros weighs next to nothing.
    std::int64_t bytes = 0;
    std::int64_t piece_bytes = mebibyte;
    std::int64_t seeders = 0;
    /// Of its entry in the catalogue.
    Duration age{};
    /// The user chose it. It is looked after whatever its age and its seeders.
    bool is_named = false;
};

/// How one torrent is paid for. None of it depends on the number of its seeders.
struct Stipend {
    TorrentId id;
    /// What one round pays to all seeders together.
    Credits purse{};
    /// Twice what a piece costs at the standard price.
    Credits least_wage{};
    Duration mean_gap{};

    /// What its rounds pay in that time, on average.
    [[nodiscard]] double credits_in(Duration time) const;
};

/// Of the catalogue's rare torrents, only so many are looked after. The oldest come first, so that a flood of new
/// entries displaces none.
constexpr std::size_t most_listed_wards = 1000;

[[nodiscard]] bool is_looked_after(Patronage const& patronage, Ward const& ward);

/// Shares the budget out by size. Named torrents get at least half of it. A torrent gets no stipend if it is not looked
/// after, or if the budget cannot pay one wage for it.
[[nodiscard]] std::vector<Stipend> plan_stipends(Patronage const& patronage, std::span<Ward const> wards);

/// `chance` is uniform in [0, 1). The wait is memoryless: no round says anything about the next, and a new plan or a
/// restart may simply draw again.
[[nodiscard]] Duration time_to_next_round(Duration mean_gap, double chance);

/// The wages of one round, for seeders in random order. They add up to the purse. If that cannot give each seeder the
/// least wage, there are fewer wages than seeders.
[[nodiscard]] std::vector<Credits> split_purse(Credits purse, Credits least_wage, std::size_t seeders);

/// What one pseudonym can earn in a period from all torrents that the user did not name.
[[nodiscard]] Credits most_for_one_member(Patronage const& patronage);

/// The price per GiB at which a piece costs `wage`, or as near below it as a price can be.
[[nodiscard]] Price wage_rate(Credits wage, std::int64_t piece_bytes);

/// How long a seeder has from the order until the piece and its offer have come. Patrons and seeders must agree on it.
[[nodiscard]] constexpr Duration wage_deadline(std::int64_t piece_bytes) {
    constexpr std::int64_t slowest_bytes_per_second = 128 << 10;
    return std::chrono::seconds(10 + piece_bytes / slowest_bytes_per_second);
}

} // namespace quid::p2p
