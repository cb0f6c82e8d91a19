#include "quid/daemon/node/files/survey.hpp"

#include "quid/daemon/node/files/checker.hpp"
#include "quid/daemon/node/files/paths.hpp"

#include <libtorrent/torrent_info.hpp>
#include <sys/stat.h>
#include <unistd.h>

#include <ranges>

namespace quid::node {
namespace {

/// After a crash, a larger file that was being written is only sampled.
constexpr std::int64_t largest_file_read_again = 256 << 20;
constexpr int pieces_sampled = 4;
constexpr std::size_t most_watched_paths = 16;

struct SurveyedFile {
    enum class State {
        /// Nothing is there, or nothing that the torrent will use.
        absent,
        on_trial,
        held,
        /// Something else is in its way.
        blocked,
        in_doubt,
    };

    int index = 0;
    bool is_wanted = false;
    std::optional<Holding> before;
    bool had_data = false;

    State state = State::absent;
    Sight sight;
    Evidence evidence;
    Holding holding;

    [[nodiscard]] bool is_read() const {
        return state == State::on_trial || state == State::held || state == State::in_doubt;
    }
};

std::string and_more(std::size_t count) {
    return count == 1 ? "" : fmt::format(" (and {} more {})", count - 1, count == 2 ? "file" : "files");
}

Trouble whole_data_missing(Trouble::Kind kind, std::filesystem::path const& folder) {
    return {.kind = kind,
            .message =
                fmt::format("its data is missing from {}: bring the drive back, name the new place, or recheck to "
                            "download it again",
                            folder.string()),
            .watched = {{folder, stamp_at(folder)}}};
}

class Surveyor {
public:
    Surveyor(SurveyOrder const& order, FileOwner& owner, std::atomic<double>& progress, std::stop_token stop)
        : order_(order), layout_(order.layout), owner_(owner), progress_(progress), stop_(std::move(stop)),
          folder_(layout_.folder), paths_(layout_), hashes_(*layout_.info, order.resume_data), parts_(*layout_.info),
          pieces_(layout_.info->num_pieces(), order.depth == SurveyOrder::Depth::none) {}

    /// Nothing if another torrent has taken one of the chosen names meanwhile.
    std::optional<Survey> run() {
        recall();
        auto pending = all_files();
        look_at(pending);
        if (auto trouble = missing_files()) {
            return Survey{.trouble = std::move(trouble), .bytes_lacking = bytes_lacking()};
        }
        for (;;) {
            if (!order_.may_check && std::ranges::count(pending, State::on_trial, &SurveyedFile::state) > 0) {
                return Survey{.needs_check = true, .bytes_lacking = bytes_lacking()};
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
            return Survey{.trouble = std::move(trouble), .bytes_lacking = bytes_lacking()};
        }
        std::ranges::for_each(files_in(State::in_doubt), [&](SurveyedFile* file) { carry_out_answer(*file); });
        check_due_pieces();
        return owner_.use_only(uses()) ? std::optional(outcome()) : std::nullopt;
    }

private:
    using State = SurveyedFile::State;
    using Files = std::vector<SurveyedFile*>;

    [[nodiscard]] auto pieces_of(SurveyedFile const& file) const {
        auto const [first, last] = layout_.pieces_of(file.index);
        return std::views::iota(first, last + 1);
    }
    [[nodiscard]] bool is_whole(SurveyedFile const& file) const {
        return std::ranges::all_of(pieces_of(file), [&](int piece) { return pieces_[piece]; });
    }
    [[nodiscard]] Files all_files() {
        Files all;
        std::ranges::transform(std::views::values(files_), std::back_inserter(all), [](auto& file) { return &file; });
        return all;
    }
    [[nodiscard]] Files files_in(State state) {
        auto files = all_files();
        std::erase_if(files, [&](SurveyedFile const* file) { return file->state != state; });
        return files;
    }
    [[nodiscard]] Checker make_checker() {
        return {layout_, folder_, parts_, hashes_, [this](int index) {
                    auto& file = files_.at(index);
                    return Checker::Source{file.is_read() ? &paths_[index] : nullptr,
                                           file.state == State::on_trial ? &file.evidence : nullptr};
                }};
    }

    /// What the torrent had before.
    void recall() {
        auto const& stored = order_.resume_data.have_pieces;
        for (int piece = 0; piece < std::min(stored.size(), layout_.info->num_pieces()); ++piece) {
            pieces_[piece] = pieces_[piece] || stored[lt::piece_index_t(piece)];
        }
        recall_part_file();
        for (int index = 0; index < layout_.part_file(); ++index) {
            if (layout_.is_padding(index)) {
                continue;
            }
            auto& file =
                files_[index] = {.index = index, .is_wanted = order_.wanted[index], .before = owner_.holding(index)};
            file.had_data = std::ranges::any_of(pieces_of(file), [&](int piece) {
                return pieces_[piece] && (file.before || !parts_.offset_of(piece));
            });
            if (file.before) {
                held_identities_.insert(key_of(file.before->stamp));
            }
        }
    }

    void recall_part_file() {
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

    void doubt(int piece) {
        found_changes_ = true;
        pieces_[piece] = false;
        due_.insert(piece);
    }

    /// Its pieces are gone, unless the part file has them.
    void drop(SurveyedFile& file, State state) {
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

    void look_at(Files const& files) {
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
                    sampled[piece] = checker.check(piece);
                }
                is_right = sampled[piece];
            }
            if (!is_right) {
                put_on_trial(*file);
            }
        }
    }

    /// Gives the file its state. Returns true if it is held on the condition that a sample of it is right.
    bool sort_out(SurveyedFile& file) {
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
        bool const would_write_through_link = !sight.link.empty() && file.is_wanted && !is_whole(file);
        if (before && order_.depth == SurveyOrder::Depth::changed_files && !order_.differing.contains(file.index) &&
            !would_write_through_link) {
            if (before->stamp.looks_like(sight.stamp)) {
                file.holding = {before->claim, sight.stamp};
                return !before->stamp.is_same_file(sight.stamp);
            }
            if (before->fits(sight.stamp) && sight.stamp.size == layout_.size_of(file.index) &&
                sight.stamp.size > largest_file_read_again) {
                file.holding = {Claim::adopted, sight.stamp};
                return true;
            }
        }
        put_on_trial(file);
        return false;
    }

    void put_on_trial(SurveyedFile& file) {
        auto const& [path, sight, before] = std::tie(paths_[file.index], file.sight, file.before);
        bool const is_same_file = before && before->stamp.is_same_file(sight.stamp);
        // Where case does not count, two of the torrent's own paths can lead to one file.
        bool const is_twin = !is_same_file && held_identities_.contains(key_of(sight.stamp));
        file.state = State::on_trial;
        file.evidence = {
            .expected_size = layout_.size_of(file.index),
            .size = sight.stamp.size,
            .has_wrong_data = order_.differing.contains(file.index) && !paths_.is_renamed(file.index),
            .is_all_zeros = true,
            .has_other_names = sight.has_hard_links || !sight.link.empty(),
            .is_another_torrents = is_twin || owner_.is_taken(layout_, folder_, path, sight),
            .had_data = file.had_data,
            .was_changed = is_same_file ? !before->fits(sight.stamp) : before && !before->stamp.looks_like(sight.stamp),
            .is_untouched_creation =
                is_same_file && before->claim == Claim::created && before->stamp.looks_like(sight.stamp),
            .was_being_written = is_same_file && before->is_being_written,
        };
        std::ranges::for_each(pieces_of(file), [&](int piece) { doubt(piece); });
    }

    void check_due_pieces() {
        auto checker = make_checker();
        double done = 0;
        for (auto const piece : due_) {
            if (stop_.stop_requested()) {
                throw FileFailure("check", layout_.folder, ECANCELED);
            }
            pieces_[piece] = checker.check(piece);
            progress_ = ++done / static_cast<double>(due_.size());
        }
        due_.clear();
    }

    void decide(SurveyedFile& file) {
        if (file.state != State::on_trial) {
            return;
        }
        // An empty file has no piece to show that a full one is not it.
        file.evidence.is_whole = is_whole(file) && (file.evidence.expected_size > 0 || file.evidence.size == 0);
        auto const hold = [&](Claim claim) {
            file.state = State::held;
            file.holding = {claim, file.sight.stamp};
        };
        switch (judge(file.evidence)) {
        case Verdict::created:
            return hold(Claim::created);
        case Verdict::adopted:
            // A file that is not wanted, and only blank, is none of the torrent's business.
            return file.is_wanted || file.evidence.has_right_data || file.before ? hold(Claim::adopted)
                                                                                 : drop(file, State::absent);
        case Verdict::borrowed:
            return hold(Claim::borrowed);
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

    /// Gives other names to what is blocked, and returns the files whose paths have changed.
    Files step_aside() {
        auto const blocked = files_in(State::blocked);
        bool const has_data_here = std::ranges::any_of(std::views::values(files_), [&](SurveyedFile const& file) {
            bool const was_written =
                file.before && file.before->claim != Claim::borrowed && layout_.size_of(file.index) > 0;
            return file.is_read() && (was_written || file.had_data || file.evidence.has_right_data);
        });
        auto const moved = blocked.empty() || has_data_here ? blocked : all_files();
        if (!blocked.empty() && !has_data_here) {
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

    [[nodiscard]] std::optional<Trouble> missing_files() {
        auto missing = all_files();
        std::erase_if(missing, [](auto const* file) { return !file->is_wanted || !file->had_data || file->is_read(); });
        if (missing.empty() || order_.accepts_loss) {
            return std::nullopt;
        }
        auto trouble = whole_data_missing(Trouble::Kind::data_missing, layout_.folder);
        if (std::ranges::any_of(std::views::values(files_), &SurveyedFile::is_read)) {
            trouble.message = fmt::format("{}{} is missing: bring it back, skip it, or recheck to download it again",
                                          full_path(*missing.front()).string(), and_more(missing.size()));
        }
        describe(missing, trouble);
        return trouble;
    }

    [[nodiscard]] bool can_replace(SurveyedFile const& file) const {
        auto const& path = paths_[file.index];
        return (file.sight.link.empty() || file.sight.link == path) &&
               owner_.dependants(layout_, folder_, path, file.sight).empty();
    }

    [[nodiscard]] std::optional<Trouble> unanswered_doubts() {
        auto const doubts = files_in(State::in_doubt);
        if (std::ranges::all_of(doubts, [&](SurveyedFile const* file) {
                auto const answer = order_.answers.find(file->index);
                return answer != order_.answers.end() &&
                       (answer->second == ConflictAnswer::keep_both || can_replace(*file));
            })) {
            return std::nullopt;
        }
        Trouble trouble{.kind = Trouble::Kind::conflict,
                        .can_replace =
                            std::ranges::all_of(doubts, [&](auto const* file) { return can_replace(*file); })};
        std::ranges::transform(doubts, std::back_inserter(trouble.files), &SurveyedFile::index);
        auto const& first = doubts.front()->evidence;
        bool const differs = first.has_wrong_data || !first.has_gaps || first.size > first.expected_size;
        auto const* const cause = first.is_another_torrents ? "belongs to another torrent"
                                  : !first.has_right_data   ? "is not the file that the torrent had"
                                  : differs                 ? "matches the torrent only in part"
                                                            : "is incomplete, and a link gives it another name";
        trouble.message =
            fmt::format("{}{} {}: {}", full_path(*doubts.front()).string(), and_more(doubts.size()), cause,
                        trouble.can_replace ? "keep both, or replace it" : "keep both, or name another place");
        describe(doubts, trouble);
        return trouble;
    }

    void carry_out_answer(SurveyedFile& file) {
        auto const old_path = paths_[file.index];
        bool const replaces = order_.answers.at(file.index) == ConflictAnswer::replace;
        while (!replaces &&
               (!file.sight.obstacle.empty() || owner_.is_taken(layout_, folder_, paths_[file.index], {}))) {
            paths_.number(file.index, file.sight.obstacle);
            file.sight = folder_.look(paths_[file.index]);
        }
        auto const& path = paths_[file.index];
        // The right pieces are kept, so that they are not fetched or bought again. Another torrent's may be for sale.
        if (!file.evidence.has_right_data || file.evidence.is_another_torrents) {
            if (replaces) {
                folder_.remove(path);
            }
            return drop(file, State::absent);
        }
        if (!replaces || file.evidence.has_other_names) {
            folder_.copy(old_path, folder_, path, layout_.scratch_name(),
                         replaces ? Folder::Existing::replace : Folder::Existing::keep, stop_);
            fchmod(folder_.open_to_read(path).get(), folder_.look(path).mode | S_IWUSR);
        }
        if (ftruncate(folder_.open_to_write(path).get(), layout_.size_of(file.index)) != 0) {
            throw FileFailure("write", full_path(file));
        }
        file.sight = folder_.look(path);
        file.state = State::held;
        file.holding = {Claim::created, file.sight.stamp};
        file.evidence = {};
    }

    [[nodiscard]] std::filesystem::path full_path(SurveyedFile const& file) const {
        return layout_.folder / paths_[file.index];
    }

    void describe(Files const& files, Trouble& trouble) const {
        trouble.pieces = pieces_;
        for (auto const* const file : files | std::views::take(most_watched_paths)) {
            bool const is_there = file->sight.kind != Sight::Kind::nothing;
            trouble.watched.emplace_back(full_path(*file), is_there ? std::optional(file->sight.stamp) : std::nullopt);
        }
    }

    [[nodiscard]] std::int64_t bytes_lacking() const {
        std::int64_t bytes = 0;
        for (auto const& [index, file] : files_) {
            for (auto const piece : pieces_of(file)) {
                bytes += file.is_wanted && !pieces_[piece] ? layout_.overlap(piece, index).size : 0;
            }
        }
        return bytes;
    }

    [[nodiscard]] std::vector<FileUse> uses() const {
        std::vector<FileUse> uses;
        for (auto const& [index, file] : files_) {
            bool const is_held = file.state == State::held;
            if (!is_held && !file.is_wanted) {
                continue;
            }
            bool const fills_in =
                file.holding.claim == Claim::adopted && file.evidence.expected_size > 0 && !file.evidence.is_whole;
            bool const is_first = !is_held || fills_in;
            uses.push_back({key_of(full_path(file)), Use::name, is_first});
            uses.push_back({key_of(folder_.path() / paths_[index]), Use::name, is_first});
            if (is_held && !layout_.link_text(index)) {
                uses.push_back({key_of(file.holding.stamp), Use::data, is_first});
            }
            if (std::error_code dangles; is_held && !file.sight.link.empty()) {
                uses.push_back({key_of(canonical(full_path(file), dangles)), Use::name});
            }
        }
        if (part_file_) {
            uses.push_back({key_of(part_file_->stamp), Use::data});
        }
        return uses;
    }

    [[nodiscard]] Survey outcome() {
        Survey survey{.bytes_lacking = bytes_lacking(),
                      .pieces = pieces_,
                      .found_changes = found_changes_,
                      .renamed = paths_.renamed(),
                      .folder = folder_.stamp(),
                      .part_index = parts_};
        for (auto const* const file : files_in(State::held)) {
            survey.holdings[file->index] = file->holding;
            survey.lacks_hashes |=
                (file->holding.claim == Claim::borrowed || is_whole(*file)) && hashes_.lacks_v2_hashes(file->index);
        }
        if (part_file_) {
            survey.holdings[layout_.part_file()] = *part_file_;
        }
        return survey;
    }

    SurveyOrder const& order_;
    Layout const& layout_;
    FileOwner& owner_;
    std::atomic<double>& progress_;
    std::stop_token stop_;
    Folder folder_;
    Paths paths_;
    PieceHashes hashes_;

    std::map<int, SurveyedFile> files_;
    std::set<FileKey> held_identities_;
    PartIndex parts_;
    std::optional<Holding> part_file_;
    std::vector<bool> pieces_;
    /// The pieces that are yet to be hashed.
    std::set<int> due_;
    bool found_changes_ = false;
};

} // namespace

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
