#pragma once

#include "quid/gui/link/snapshot.hpp"

namespace quid::gui {

enum class StateGroup : std::uint8_t { all, downloading, seeding, completed, waiting, paused, trouble, last = trouble };

[[nodiscard]] bool is_in(StateGroup group, Torrent const& torrent);

/// Which torrents the list shows.
struct Filter {
    StateGroup group = StateGroup::all;
    /// Any, if empty.
    QString label;
    /// Search keys. Each must be in the name or a label, or start the hash.
    QStringList words;

    [[nodiscard]] bool admits(Torrent const& torrent) const;
};

} // namespace quid::gui
