#include "quid/daemon/node/seedbox/earnings.hpp"

#include "quid/base/ticker.hpp"

#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

constexpr Duration earnings_window = std::chrono::days(7);
constexpr Duration earnings_pause = std::chrono::seconds(30);

} // namespace

RecentEarnings::RecentEarnings(Library& library, store::Database& database)
    : library_(library), takings_(database, Takings::Series::torrents_by_date) {
    note();
    thread_ = repeat(earnings_pause, [this] { note(); });
}

Credits RecentEarnings::of(Torrent const& torrent) const {
    return takings_.lately(torrent.id, torrent.trade.tally.earned, wall_clock().time_since_epoch(), earnings_window);
}

void RecentEarnings::note() try {
    auto const now = wall_clock();
    Takings::Totals totals;
    Takings::Totals of_old_torrents;
    {
        auto const lock = library_.enter();
        for (auto const* const torrent : library_.torrents().queue()) {
            totals[torrent->id] = torrent->trade.tally.earned;
            if (!has_begun_ && now - torrent->record.added > earnings_window) {
                of_old_torrents[torrent->id] = torrent->trade.tally.earned;
            }
        }
    }
    // Nobody knows when these earned what they had before the first note.
    if (!has_begun_) {
        takings_.note(of_old_torrents, {}, earnings_window);
        has_begun_ = true;
    }
    takings_.note(totals, now.time_since_epoch(), earnings_window);
} catch (std::runtime_error const& error) {
    spdlog::debug("Cannot note what the torrents have earned, and will try again: {}", error.what());
}

} // namespace quid::node
