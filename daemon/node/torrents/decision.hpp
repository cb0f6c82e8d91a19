// What a torrent should do next. These functions do no I/O and read no clock.
#pragma once

#include "quid/p2p/policy/torrent_terms.hpp"

namespace quid::node {

struct Situation {
    bool has_metadata = false;
    /// It is in libtorrent, and libtorrent has been given its files.
    bool is_attached = false;
    bool has_access = false;
    /// Its metadata was refused, or libtorrent would not take it.
    bool was_refused = false;
    /// A job is under way on its drive.
    bool is_busy = false;

    bool must_move = false;
    bool needs_survey = false;
    /// The survey must read whole files.
    bool needs_check = false;
    /// The last survey found trouble, or another torrent sells its data.
    bool is_kept_from_files = false;

    /// Its drive has room for one more.
    bool may_move = false;
    bool may_check = false;
};

enum class Step {
    none,
    attach,
    give_access,
    detach,
    /// A survey that reads no whole file.
    look,
    check,
    move,
};

/// libtorrent has access to the files only after a survey has cleared them, and never during a survey or a move.
[[nodiscard]] Step next_step(Situation const& torrent);

/// Whether serving a file on our terms would give away, or sell for less, what another torrent sells. A price that the
/// user named for this very torrent stands.
[[nodiscard]] bool undercuts(p2p::Stance const& ours, bool user_named_price, p2p::Stance const& other);

} // namespace quid::node
