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
    // The wrong piece may have zeros of its own, or reach into other files. It is put down to the one that was changed.
    if (file.was_changed && file.has_spoiled_data) {
        return Verdict::in_doubt;
    }
    bool const is_recognised = file.has_right_data || file.was_being_written;
    bool const can_be_filled_in =
        (is_recognised || file.is_all_zeros) && !file.has_wrong_data && !is_longer && !file.has_other_names;
    if (may_be_right && !(file.may_have_gaps && can_be_filled_in)) {
        return Verdict::borrowed;
    }
    if (can_be_filled_in) {
        bool const is_vouched_for = file.was_being_written || (file.is_owned_still && !file.has_spoiled_data);
        return file.has_unproven_data && !is_vouched_for ? Verdict::unproven : Verdict::adopted;
    }
    return is_recognised ? Verdict::in_doubt : not_ours;
}

} // namespace quid::node
