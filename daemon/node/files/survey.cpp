#include "quid/daemon/node/files/surveyor.hpp"
#include "quid/p2p/plugin/running_clock.hpp"

#include <libtorrent/disk_interface.hpp>

namespace quid::node {
namespace {

/// After a crash, a larger file that was being written is only sampled.
constexpr std::int64_t largest_file_read_again = 256 << 20;
constexpr int pieces_sampled = 4;

} // namespace

std::optional<Survey> Surveyor::run() {
    recall();
    // The user may have brought data under the torrent's own name since the download gave that up.
    has_restored_colons_ = order_.depth == SurveyOrder::Depth::all_files && paths_.restore_root_colons(folder_);
    auto pending = all_files();
    look_at(pending);
    if (auto trouble = missing_files()) {
        return held_up(std::move(trouble));
    }
    if (order_.depth == SurveyOrder::Depth::none) {
        count_creation_as_check();
    }
    for (;;) {
        if (!order_.may_check && std::ranges::count(pending, State::on_trial, &SurveyedFile::state) > 0) {
            return held_up(std::nullopt);
        }
        check_due_pieces();
        std::ranges::for_each(pending, [&](SurveyedFile* file) { decide(*file); });
        pending = step_aside();
        if (pending.empty()) {
            break;
        }
        look_at(pending);
    }
    check_due_pieces();
    if (auto trouble = unanswered_doubts()) {
        return held_up(std::move(trouble));
    }
    std::ranges::for_each(files_in(State::in_doubt), [&](SurveyedFile* file) { carry_out_answer(*file); });
    check_due_pieces();
    return owner_.use_only(uses()) ? std::optional(outcome()) : std::nullopt;
}

Surveyor::Files Surveyor::all_files() {
    Files all;
    std::ranges::transform(std::views::values(files_), std::back_inserter(all), [](auto& file) { return &file; });
    return all;
}

Surveyor::Files Surveyor::files_in(State state) {
    auto files = all_files();
    std::erase_if(files, [&](SurveyedFile const* file) { return file->state != state; });
    return files;
}

Checker Surveyor::make_checker() {
    return {layout_, folder_, parts_, hashes_, [this](int index) {
                auto& file = files_.at(index);
                return Checker::Source{file.is_read() ? &paths_[index] : nullptr,
                                       file.state == State::on_trial ? &file.evidence : nullptr};
            }};
}

void Surveyor::recall() {
    auto const& stored = order_.resume_data.have_pieces;
    for (int piece = 0; piece < std::min(stored.size(), layout_.info->num_pieces()); ++piece) {
        pieces_[piece] = pieces_[piece] || stored[lt::piece_index_t(piece)];
    }
    pieces_before_ = pieces_;
    recall_part_file();
    std::ranges::for_each(order_.doubted_pieces, [&](int piece) { doubt(piece); });
    for (int index = 0; index < layout_.part_file(); ++index) {
        if (layout_.is_padding(index)) {
            continue;
        }
        auto& file =
            files_[index] = {.index = index, .is_wanted = order_.wanted[index], .before = owner_.holding(index)};
        file.had_data = std::ranges::any_of(
            pieces_of(file), [&](int piece) { return pieces_[piece] && (file.before || !parts_.offset_of(piece)); });
        if (file.before) {
            held_identities_.insert(key_of(file.before->stamp));
        }
    }
    if (owner_.holdings().empty()) {
        recall_unfinished_blocks();
    }
}

/// For a torrent from before Quid kept holdings, only they show that a file with no whole piece is its own.
void Surveyor::recall_unfinished_blocks() {
    for (auto const& [piece, blocks] : order_.resume_data.unfinished_pieces) {
        auto const size =
            piece >= lt::piece_index_t(0) && piece < layout_.info->end_piece() ? layout_.info->piece_size(piece) : 0;
        for (int block = 0, start = 0; block < blocks.size() && start < size;
             ++block, start += lt::default_block_size) {
            for (auto const& slice :
                 layout_.info->map_block(piece, start, std::min(lt::default_block_size, size - start))) {
                if (auto const file = files_.find(static_cast<int>(slice.file_index)); file != files_.end()) {
                    file->second.had_unfinished_blocks |= blocks[block] && file->second.is_wanted;
                }
            }
        }
    }
}

void Surveyor::recall_part_file() {
    auto const path = layout_.path_of(layout_.part_file());
    auto const sight = folder_.look(path);
    if (sight.kind != Sight::Kind::file || !sight.link.empty() || owner_.is_taken(layout_, folder_, path, sight)) {
        return;
    }
    if (auto index = PartIndex::read(*layout_.info, folder_.open_to_read(path), folder_.path() / path)) {
        parts_ = std::move(*index);
        part_file_ = {Claim::created, sight.stamp};
        if (owner_.holding(layout_.part_file()) != part_file_ || order_.depth == SurveyOrder::Depth::all_files) {
            std::ranges::for_each(parts_.pieces_within(0, layout_.info->num_pieces()),
                                  [&](int piece) { doubt(piece); });
        }
    }
}

void Surveyor::count_creation_as_check() {
    auto const began = p2p::running_clock() - std::max(wall_clock() - order_.hashing_began, Duration());
    std::vector<bool> is_unchanged(pieces_.size(), true);
    for (auto const& file : std::views::values(files_)) {
        if (std::chrono::nanoseconds(file.sight.stamp.touched) > order_.hashing_began.time_since_epoch()) {
            std::ranges::for_each(pieces_of(file), [&](int piece) { is_unchanged[piece] = false; });
        }
    }
    for (int piece = 0; piece < std::ssize(pieces_); ++piece) {
        if (pieces_[piece] && is_unchanged[piece]) {
            fresh_hashes_->note(began, piece);
        }
    }
}

void Surveyor::doubt(int piece) {
    found_changes_ = true;
    pieces_[piece] = false;
    due_.insert(piece);
}

void Surveyor::drop(SurveyedFile& file, State state) {
    bool const was_used = file.before || file.is_read();
    found_changes_ |= was_used;
    file.state = state;
    for (auto const piece : pieces_of(file)) {
        if (!parts_.offset_of(piece)) {
            pieces_[piece] = false;
        } else if (was_used) {
            doubt(piece);
        }
    }
}

void Surveyor::look_at(Files const& files) {
    Files to_sample;
    for (auto* const file : files) {
        if (stop_.stop_requested()) {
            throw FileFailure("check", layout_.folder, ECANCELED);
        }
        file->sight = folder_.look(paths_[file->index]);
        if (file->sight.kind == Sight::Kind::nothing && paths_.respell(file->index, folder_)) {
            file->sight = folder_.look(paths_[file->index]);
        }
        if (sort_out(*file)) {
            to_sample.push_back(file);
        }
    }
    auto checker = make_checker();
    std::map<int, bool> sampled;
    for (auto* const file : to_sample) {
        std::vector<int> had;
        std::ranges::copy_if(pieces_of(*file), std::back_inserter(had), [&](int piece) { return pieces_[piece]; });
        bool is_right = !had.empty() || file->before->stamp.looks_like(file->sight.stamp);
        for (std::size_t turn = 0; turn < pieces_sampled && !had.empty() && is_right; ++turn) {
            auto const piece = had[turn * (had.size() - 1) / (pieces_sampled - 1)];
            if (!sampled.contains(piece)) {
                sampled[piece] = checker.check(piece, true);
            }
            is_right = sampled[piece];
        }
        if (!is_right) {
            put_on_trial(*file);
        }
    }
}

bool Surveyor::sort_out(SurveyedFile& file) {
    auto const& [path, sight, before] = std::tie(paths_[file.index], file.sight, file.before);
    auto const link_text = layout_.link_text(file.index);
    if (link_text && sight.link == path && (before || folder_.link_text(path) == link_text)) {
        file.state = State::held;
        file.holding = {Claim::adopted};
        return false;
    }
    if (link_text || sight.kind != Sight::Kind::file) {
        bool const is_free = sight.obstacle.empty() && !owner_.is_taken(layout_, folder_, path, sight);
        drop(file, is_free || !file.is_wanted ? State::absent : State::blocked);
        return false;
    }
    file.state = State::held;
    if (order_.depth == SurveyOrder::Depth::none && sight.stamp.size == layout_.size_of(file.index)) {
        file.holding = {Claim::adopted, sight.stamp};
        return false;
    }
    bool const is_linked = !sight.link.empty() || (sight.has_hard_links && before && before->claim != Claim::created);
    bool const would_write_through_link = is_linked && file.is_wanted && !is_whole(file);
    if (before && order_.depth == SurveyOrder::Depth::changed_files && !order_.mismatches.contains(file.index) &&
        !would_write_through_link) {
        if (before->stamp.looks_like(sight.stamp)) {
            file.holding = {before->claim_on(sight.stamp), sight.stamp};
            return !before->stamp.is_same_file(sight.stamp);
        }
        if (before->fits(sight.stamp) && sight.stamp.size == layout_.size_of(file.index) &&
            sight.stamp.size > largest_file_read_again) {
            file.holding = {before->claim == Claim::created ? Claim::adopted : before->claim, sight.stamp};
            return true;
        }
    }
    put_on_trial(file);
    return false;
}

void Surveyor::put_on_trial(SurveyedFile& file) {
    auto const& [path, sight, before] = std::tie(paths_[file.index], file.sight, file.before);
    bool const is_same_file = before && before->stamp.is_same_file(sight.stamp);
    // Where case does not count, two of the torrent's own paths can lead to one file.
    bool const is_twin = !is_same_file && held_identities_.contains(key_of(sight.stamp));
    auto const met = [&](Mismatch mismatch) {
        auto const found = order_.mismatches.find(file.index);
        return found != order_.mismatches.end() && found->second == mismatch && !paths_.is_renamed(file.index);
    };
    file.state = State::on_trial;
    file.evidence = {
        .expected_size = layout_.size_of(file.index),
        .size = sight.stamp.size,
        .has_wrong_data = met(Mismatch::other_bytes),
        .has_gaps = met(Mismatch::zeros),
        .is_all_zeros = true,
        .has_other_names = sight.has_hard_links || !sight.link.empty(),
        .is_another_torrents = is_twin || owner_.is_taken(layout_, folder_, path, sight),
        .had_data = file.had_data,
        .was_changed = is_same_file ? !before->fits(sight.stamp) : before && !before->stamp.looks_like(sight.stamp),
        .is_untouched_creation =
            is_same_file && before->claim_on(sight.stamp) == Claim::created && before->stamp.looks_like(sight.stamp),
        .is_owned_still = before && before->is_owned() && before->stamp.looks_like(sight.stamp),
        .was_being_written = is_same_file
                                 ? before->is_being_written && before->claim != Claim::unproven
                                 : file.had_unfinished_blocks && sight.stamp.size == layout_.size_of(file.index),
    };
    std::ranges::for_each(pieces_of(file), [&](int piece) { doubt(piece); });
}

void Surveyor::check_due_pieces() {
    auto checker = make_checker();
    double done = 0;
    for (auto const piece : due_) {
        if (stop_.stop_requested()) {
            throw FileFailure("check", layout_.folder, ECANCELED);
        }
        pieces_[piece] = checker.check(piece, pieces_before_[piece]);
        if (pieces_[piece]) {
            fresh_hashes_->note(p2p::running_clock(), piece);
        }
        progress_ = ++done / static_cast<double>(due_.size());
    }
    due_.clear();
}

void Surveyor::decide(SurveyedFile& file) {
    if (file.state != State::on_trial) {
        return;
    }
    // An empty file has no piece to show that a full one is not it.
    file.evidence.is_whole = is_whole(file) && (file.evidence.expected_size > 0 || file.evidence.size == 0);
    // The piece was right with the bytes that the part file keeps for this file, so it is this file that differs.
    file.evidence.has_wrong_data |= file.evidence.has_spoiled_data && !file.had_data;
    auto const hold = [&](Claim claim) {
        file.state = State::held;
        file.holding = {claim, file.sight.stamp};
    };
    auto const verdict = judge(file.evidence);
    // A file that is not wanted is none of the torrent's business, unless something shows it to be its data.
    if (!file.is_wanted && !file.evidence.has_right_data && !file.evidence.is_whole && !file.had_data &&
        verdict != Verdict::created && !file.evidence.was_being_written) {
        return drop(file, State::absent);
    }
    switch (verdict) {
    case Verdict::created:
        return hold(Claim::created);
    case Verdict::adopted:
        return hold(Claim::adopted);
    case Verdict::borrowed:
        return hold(Claim::borrowed);
    case Verdict::unproven:
        return hold(Claim::unproven);
    case Verdict::foreign:
        return drop(file, file.is_wanted ? State::blocked : State::absent);
    case Verdict::in_doubt:
        break;
    }
    if (file.is_wanted) {
        file.state = State::in_doubt;
    } else {
        drop(file, State::absent);
    }
}

Surveyor::Files Surveyor::step_aside() {
    auto const blocked = files_in(State::blocked);
    bool const has_data_here = std::ranges::any_of(std::views::values(files_), [&](SurveyedFile const& file) {
        bool const was_written =
            file.before && file.before->claim != Claim::borrowed && layout_.size_of(file.index) > 0;
        return file.is_read() && (was_written || file.had_data || file.evidence.has_right_data);
    });
    bool const may_have_data_here = std::ranges::any_of(std::views::values(files_), [&](SurveyedFile const& file) {
        return file.is_read() && layout_.size_of(file.index) > 0;
    });
    bool const drops_colons = (order_.is_new_download || has_restored_colons_) && !has_data_here &&
                              !may_have_data_here && paths_.drop_root_colons();
    bool const numbers_root = !drops_colons && !blocked.empty() && !has_data_here;
    auto const moved = drops_colons || numbers_root ? all_files() : blocked;
    if (numbers_root) {
        paths_.number_root();
    }
    for (auto* const file : moved) {
        if (has_data_here) {
            paths_.number(file->index, file->sight.obstacle);
        }
        drop(*file, State::absent);
        *file = {.index = file->index, .is_wanted = file->is_wanted};
    }
    return moved;
}

Survey survey_files(SurveyOrder const& order, FileOwner& owner, std::atomic<double>& progress,
                    std::stop_token const& stop) try {
    auto const& folder = order.layout.folder;
    if (!is_mount_point(order.mount_point)) {
        return {.trouble = whole_data_missing(Trouble::Kind::drive_missing, folder)};
    }
    if (std::error_code shown_by_opening; order.accepts_loss) {
        create_directories(folder, shown_by_opening);
    } else if (!stamp_at(folder) && errno == ENOENT) {
        return {.trouble = whole_data_missing(Trouble::Kind::data_missing, folder),
                .bytes_lacking = order.layout.info->total_size()};
    }
    for (;;) {
        if (auto survey = Surveyor(order, owner, progress, stop).run()) {
            return std::move(*survey);
        }
    }
} catch (std::exception const& failure) {
    return {.trouble = Trouble{Trouble::Kind::disk, failure.what()}};
}

} // namespace quid::node
