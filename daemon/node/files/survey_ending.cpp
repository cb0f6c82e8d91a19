// Surveyor: what keeps the torrent waiting, the user's answers to that, and else what it holds.
#include "quid/daemon/node/files/surveyor.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace quid::node {
namespace {

constexpr std::size_t most_watched_paths = 16;

std::string and_more(std::size_t count) {
    return count == 1 ? "" : fmt::format(" (and {} more {})", count - 1, count == 2 ? "file" : "files");
}

} // namespace

Trouble whole_data_missing(Trouble::Kind kind, std::filesystem::path const& folder) {
    return {.kind = kind,
            .message =
                fmt::format("its data is missing from {}: bring the drive back, name the new place, or fetch it again",
                            folder.string()),
            .watched = {{folder, stamp_at(folder)}}};
}

Survey Surveyor::held_up(std::optional<Trouble> trouble) {
    // What it sells must not be given away meanwhile, although it does not hold it yet.
    std::vector<Stamp> presumed;
    for (auto const& [index, file] : files_) {
        if (file.had_data && file.is_read() && (file.state != State::in_doubt || file.evidence.has_right_data)) {
            presumed.push_back(file.sight.stamp);
        }
    }
    owner_.announce(layout_, presumed);
    return {.needs_check = !trouble,
            .trouble = std::move(trouble),
            .bytes_lacking = bytes_lacking(),
            .held_files = held_files()};
}

std::optional<Trouble> Surveyor::missing_files() {
    auto missing = all_files();
    std::erase_if(missing, [](auto const* file) { return !file->is_wanted || !file->had_data || file->is_read(); });
    if (missing.empty() || order_.accepts_loss) {
        return std::nullopt;
    }
    auto trouble = whole_data_missing(Trouble::Kind::data_missing, layout_.folder);
    if (std::ranges::any_of(std::views::values(files_), &SurveyedFile::is_read)) {
        trouble.message = fmt::format("{}{} is missing: bring it back, skip it, or fetch it again",
                                      full_path(*missing.front()).string(), and_more(missing.size()));
    }
    describe(missing, trouble);
    return trouble;
}

bool Surveyor::can_replace(SurveyedFile const& file) const {
    auto const& path = paths_[file.index];
    return (file.sight.link.empty() || file.sight.link == path) &&
           owner_.dependants(layout_, folder_, path, file.sight).empty();
}

std::optional<Trouble> Surveyor::unanswered_doubts() {
    auto const doubts = files_in(State::in_doubt);
    if (std::ranges::all_of(doubts, [&](SurveyedFile const* file) {
            auto const answer = order_.answers.find(file->index);
            return answer != order_.answers.end() &&
                   (answer->second == ConflictAnswer::keep_both || can_replace(*file));
        })) {
        return std::nullopt;
    }
    Trouble trouble{.kind = Trouble::Kind::conflict,
                    .can_replace = std::ranges::all_of(doubts, [&](auto const* file) { return can_replace(*file); })};
    std::ranges::transform(doubts, std::back_inserter(trouble.files), &SurveyedFile::index);
    auto const& first = doubts.front()->evidence;
    bool const differs =
        first.has_wrong_data || first.has_spoiled_data || !first.has_other_names || first.size > first.expected_size;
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

void Surveyor::carry_out_answer(SurveyedFile& file) {
    auto const old_path = paths_[file.index];
    bool const replaces = order_.answers.at(file.index) == ConflictAnswer::replace;
    while (!replaces && (!file.sight.obstacle.empty() || owner_.is_taken(layout_, folder_, paths_[file.index], {}))) {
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
    std::ranges::for_each(pieces_of(file), [&](int piece) { fresh_hashes_->forget(piece); });
}

void Surveyor::describe(Files const& files, Trouble& trouble) const {
    trouble.pieces = pieces_;
    for (auto const* const file : files | std::views::take(most_watched_paths)) {
        bool const is_there = file->sight.kind != Sight::Kind::nothing;
        trouble.watched.emplace_back(full_path(*file), is_there ? std::optional(file->sight.stamp) : std::nullopt);
    }
}

std::shared_ptr<Sightings const> Surveyor::held_files() {
    auto seen = std::make_shared<Sightings>();
    for (auto const* const file : files_in(State::held)) {
        if (!layout_.link_text(file->index)) {
            seen->emplace_back(full_path(*file), file->sight.stamp);
        }
    }
    return seen;
}

std::int64_t Surveyor::bytes_lacking() const {
    std::int64_t bytes = 0;
    for (auto const& [index, file] : files_) {
        for (auto const piece : pieces_of(file)) {
            bytes += file.is_wanted && !pieces_[piece] ? layout_.overlap(piece, index).size : 0;
        }
    }
    return bytes;
}

std::vector<FileUse> Surveyor::uses() const {
    std::vector<FileUse> uses;
    for (auto const& [index, file] : files_) {
        bool const is_held = file.state == State::held;
        if (!is_held && !file.is_wanted) {
            continue;
        }
        bool const fills_in = (file.holding.claim == Claim::adopted || file.holding.claim == Claim::unproven) &&
                              file.evidence.expected_size > 0 && !file.evidence.is_whole;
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

Survey Surveyor::outcome() {
    Survey survey{.bytes_lacking = bytes_lacking(),
                  .held_files = held_files(),
                  .pieces = pieces_,
                  .found_changes = found_changes_,
                  .renamed = paths_.renamed(),
                  .folder = folder_.stamp(),
                  .part_index = parts_,
                  .fresh_hashes = fresh_hashes_};
    for (auto const* const file : files_in(State::held)) {
        auto& holding = survey.holdings[file->index] = file->holding;
        if (holding.claim != Claim::created && holding.stamp.size == layout_.size_of(file->index) && is_whole(*file)) {
            holding.claim = Claim::adopted;
        }
        survey.lacks_hashes |=
            (file->holding.claim == Claim::borrowed || is_whole(*file)) && hashes_.lacks_v2_hashes(file->index);
    }
    if (part_file_) {
        survey.holdings[layout_.part_file()] = *part_file_;
    }
    return survey;
}

} // namespace quid::node
