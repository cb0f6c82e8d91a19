// The requests about the patron, which pays members to keep rare torrents. Amounts are credits.
// It is switched and given its budget by the settings whose names start with "patron-".
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::api {

/// A torrent that the patron looks after.
struct PatronTorrent {
    std::string hash;
    /// Empty until it is known.
    std::string name;
    std::int64_t size = 0;
    /// The user chose it. Otherwise it is one of the catalogue's rare torrents.
    bool is_named = false;
    /// By the community's tracker, if that has said.
    std::optional<std::int64_t> seeders;
    /// What one round pays to all its seeders together, and the mean time between rounds. Zero while none is planned.
    std::int64_t purse = 0;
    std::int64_t gap_seconds = 0;
    /// Since it is looked after.
    std::int64_t rounds = 0;
    std::int64_t paid = 0;
    std::optional<UnixTime> last_round;
    /// The seeders that delivered in that round.
    std::int64_t keepers = 0;
    bool is_in_round = false;
    /// Why it has no rounds, or why the last one paid nobody. Else empty.
    std::string problem;

    bool operator==(PatronTorrent const&) const = default;

    static constexpr void keys(auto& key) {
        key("hash", &PatronTorrent::hash);
        key("name", &PatronTorrent::name);
        key("size", &PatronTorrent::size);
        key("named", &PatronTorrent::is_named);
        key("seeders", &PatronTorrent::seeders, nullable);
        key("purse", &PatronTorrent::purse);
        key("gap-seconds", &PatronTorrent::gap_seconds);
        key("rounds", &PatronTorrent::rounds);
        key("paid", &PatronTorrent::paid);
        key("last-round", &PatronTorrent::last_round, nullable);
        key("keepers", &PatronTorrent::keepers);
        key("in-round", &PatronTorrent::is_in_round);
        key("problem", &PatronTorrent::problem);
    }
};

struct PatronStatus {
    bool is_enabled = false;
    std::int64_t budget = 0;
    std::int64_t period_seconds = 0;
    bool follows_catalogue = false;
    /// Within the last period, with the purses of the rounds under way.
    std::int64_t spent = 0;
    /// Ever.
    std::int64_t paid = 0;
    /// The catalogue's rare torrents that are too new to be looked after.
    std::int64_t too_new = 0;
    /// Why no round can be held now. Else empty.
    std::string problem;
    /// The named ones first.
    std::vector<PatronTorrent> torrents;

    bool operator==(PatronStatus const&) const = default;

    static constexpr void keys(auto& key) {
        key("enabled", &PatronStatus::is_enabled);
        key("budget", &PatronStatus::budget);
        key("period-seconds", &PatronStatus::period_seconds);
        key("catalogue", &PatronStatus::follows_catalogue);
        key("spent", &PatronStatus::spent);
        key("paid", &PatronStatus::paid);
        key("too-new", &PatronStatus::too_new);
        key("problem", &PatronStatus::problem);
        key("torrents", &PatronStatus::torrents);
    }
};

struct GetPatron : Nothing {
    static constexpr Method<PatronStatus> method{"patron-get", Reading::question};
};

/// Names a torrent for the patron to look after.
struct AddToPatron {
    static constexpr Method<PatronTorrent> method{"patron-add"};
    /// A hash, the start of one in the catalogue, or a magnet link.
    std::string torrent;

    static constexpr void keys(auto& key) { key("torrent", &AddToPatron::torrent, mandatory); }
};

/// The patron leaves the torrent alone from now on, also if it is one of the catalogue's rare ones.
struct RemoveFromPatron {
    static constexpr Method<PatronTorrent> method{"patron-remove"};
    /// A hash, or its start.
    std::string torrent;

    static constexpr void keys(auto& key) { key("torrent", &RemoveFromPatron::torrent, mandatory); }
};

/// Begins an extra round, within the budget. `patron-get` shows it as `in-round` until it has ended.
struct HoldPatronRound {
    static constexpr Method<PatronTorrent> method{"patron-round"};
    /// A hash, or its start.
    std::string torrent;

    static constexpr void keys(auto& key) { key("torrent", &HoldPatronRound::torrent, mandatory); }
};

} // namespace quid::api
