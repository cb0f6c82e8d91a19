// Whose is the file that lies where a torrent wants its own? This decides it from what a check found, with no I/O.
#pragma once

#include <cstdint>

namespace quid::node {

struct Evidence {
    std::int64_t expected_size = 0;
    std::int64_t size = 0;

    /// Every piece that reaches into the file is right.
    bool is_whole = false;
    /// Some piece is right, and by more than zeros.
    bool has_right_data = false;
    /// Some piece is wrong, and no missing end, run of zeros or neighbouring file explains it.
    bool has_wrong_data = false;
    /// It lacks its end, or has a run of zeros in a piece that is wrong.
    bool has_gaps = false;
    /// It has a run of zeros in a piece that cannot be checked, for want of its hash or of a neighbouring file.
    bool may_have_gaps = false;
    /// It has other bytes than zeros in a piece that is not right.
    bool has_unproven_data = false;
    /// The same in a piece that the torrent had, and that is now wrong.
    bool has_spoiled_data = false;
    bool is_all_zeros = false;

    /// A hard link, or a symbolic one on the way to it.
    bool has_other_names = false;
    bool is_another_torrents = false;

    /// The torrent had pieces in the file at this path.
    bool had_data = false;
    /// Its size or date is not what the torrent left it with.
    bool was_changed = false;
    /// The torrent created this very file, and nobody has touched it since.
    bool is_untouched_creation = false;
    /// The torrent owned it, and its size and date are as they were.
    bool is_owned_still = false;
    /// The torrent was writing to this very file when it stopped, or its resume data says so.
    bool was_being_written = false;
};

enum class Verdict {
    /// The torrent holds it, with the Claim of this name.
    created,
    adopted,
    borrowed,
    unproven,
    /// It is something else. The download takes another name.
    foreign,
    /// Only the user can say.
    in_doubt,
};

[[nodiscard]] Verdict judge(Evidence const& file);

} // namespace quid::node
