// What a patron tells trading of a round of wages, and what it hears back.
#pragma once

#include "quid/p2p/trader/status.hpp"

namespace quid::p2p {

struct Payroll {
    Credits purse{};
    Credits least_wage{};
    /// If set, no member gets more than this, with what it has `earned` before.
    std::optional<Credits> most_for_member;
    std::map<Pseudonym, Credits> earned;
    /// Chooses the piece, and the seeders if the purse cannot pay all. Nobody must be able to guess it.
    std::uint64_t seed = 0;
};

/// What it takes to keep a torrent.
struct Bulk {
    /// Pieces with the same hash count once.
    std::int64_t bytes = 0;
    std::int64_t piece_bytes = 0;
};

struct Wage {
    enum class Fate : std::uint8_t {
        pending,
        paid,
        /// Its contract is signed and has no right key yet, so it may still be paid.
        undecided,
        /// The piece was late, refused or wrong.
        undelivered,
        /// We had no coins for it in time.
        unfunded,
        /// The seeder asks as much for the piece, or more.
        too_dear,
        /// The seeder has earned all that one member can.
        capped,
    };

    Pseudonym member;
    Credits credits{};
    Fate fate = Fate::pending;
};

struct WageReport {
    /// Known once a member is connected.
    std::optional<Bulk> bulk;
    /// The members that say that they have every piece, and can be ordered from.
    std::size_t seeders = 0;
    std::vector<Wage> wages;
    /// What keeps us from paying anybody.
    WaitReason obstacle = WaitReason::none;
    bool is_over = false;

    [[nodiscard]] Credits sum_of(Wage::Fate fate) const {
        Credits sum{};
        for (auto const& wage : wages) {
            sum += wage.fate == fate ? wage.credits : Credits{};
        }
        return sum;
    }
};

} // namespace quid::p2p
