// What the seedbox remembers of each torrent that it chose.
#pragma once

#include "quid/p2p/policy/seedbox.hpp"

#include <string>

namespace quid::node {

struct Torrent;

/// The time for which the daemon has run while that mattered to the seedbox. No setting of the machine's clock moves
/// it, and a kill can only hold it back.
using RunTime = Duration;

/// The numbers are stored.
enum class Fate : std::uint8_t { held, leaving, dropped, taken_over, removed };
enum class DropCause : std::uint8_t { none, idle, stalled, displaced, over_space, larger_than_listed };

struct Choice {
    std::int64_t number = 0;
    /// As the catalogue names it, and as the library does.
    TorrentId torrent;
    std::int64_t id = 0;
    std::string name;
    /// It was empty, and is for this torrent alone. Cleared when nothing of a dropped torrent is left there.
    std::string folder;
    /// As listed, until the metadata shows that it is less.
    std::int64_t size = 0;
    /// From the metadata. It is not stored.
    std::int64_t file_count = 0;
    /// A relative price.
    Price listed{};
    Instant chosen;
    /// When it was chosen. No seeders means that this was lost.
    p2p::Crowd crowd;
    bool is_thin = true;

    Credits allowance{};
    /// What counts against the budget, until a period after `last_payable`.
    Credits charge{};
    /// Nothing while it may still spend.
    std::optional<RunTime> last_payable;
    Credits spent{};
    Credits earned{};

    std::int64_t bytes_held = 0;
    bool is_whole = false;
    RunTime progressed{};
    Price asking{};
    RunTime priced{};
    Credits earned_when_priced{};

    Fate fate = Fate::held;
    DropCause cause = DropCause::none;
    RunTime ended{};
    Instant end_date;

    [[nodiscard]] bool is_open() const { return fate == Fate::held || fate == Fate::leaving; }
    /// What it counts against the space. However small a file is, it fills a block of the drive.
    [[nodiscard]] std::int64_t space() const { return size + 4096 * file_count; }
    [[nodiscard]] bool is_charged(Duration period, RunTime now) const {
        return !last_payable || now - *last_payable < period;
    }
    /// Takes in what has become of its torrent, which is null if it is gone.
    void follow(Torrent const* found, RunTime now);
    void end(Fate how, RunTime now);

    bool operator==(Choice const&) const = default;
};

/// For a torrent that the seedbox has just added.
[[nodiscard]] Choice choice_of(Torrent const& torrent, RunTime now);
/// Of those that are open.
[[nodiscard]] std::int64_t space_used(std::span<Choice const> choices);
/// If this stays within the budget at each purchase, no stretch of one period spends more.
[[nodiscard]] Credits budget_used(std::span<Choice const> choices, Duration period, RunTime now);
/// As in p2p::SeedboxMeans.
[[nodiscard]] Credits thin_stakes(std::span<Choice const> choices, Duration period, RunTime now);

} // namespace quid::node
