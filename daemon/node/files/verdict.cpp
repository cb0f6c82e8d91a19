#include "quid/daemon/node/files/verdict.hpp"

namespace quid::node {

Verdict judge(Evidence const& file) {
    bool const is_longer = file.size > file.expected_size;
    if (file.is_whole) {
        return is_longer ? Verdict::borrowed : file.is_untouched_creation ? Verdict::created : Verdict::adopted;
    }
    // Going on under another name would fetch everything again, which the user may not want.
    auto const not_ours = file.had_data ? Verdict::in_doubt : Verdict::foreign;
    bool const may_be_right = file.size == file.expected_size && !file.has_gaps && !file.has_wrong_data;

    if (file.is_untouched_creation && !file.has_other_names) {
        return Verdict::created;
    }
    if (file.is_another_torrents) {
        return may_be_right && file.has_right_data ? Verdict::borrowed : not_ours;
    }
    if (may_be_right) {
        // A wrong piece that it shares with its neighbours is put down to the file that was changed.
        return file.had_data && file.was_changed ? Verdict::in_doubt : Verdict::borrowed;
    }
    bool const can_be_filled_in = !file.has_wrong_data && !is_longer && !file.has_other_names;
    if (file.has_right_data || file.was_being_written) {
        return can_be_filled_in ? Verdict::adopted : Verdict::in_doubt;
    }
    return file.is_all_zeros && can_be_filled_in ? Verdict::adopted : not_ours;
}

} // namespace quid::node
