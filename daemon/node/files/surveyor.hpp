// One attempt at a survey. survey.cpp sorts out the files, and survey_ending.cpp draws the conclusions.
#pragma once

#include "quid/daemon/node/files/checker.hpp"
#include "quid/daemon/node/files/paths.hpp"
#include "quid/daemon/node/files/survey.hpp"

#include <libtorrent/torrent_info.hpp>

#include <ranges>

namespace quid::node {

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
    bool had_unfinished_blocks = false;

    State state = State::absent;
    Sight sight;
    Evidence evidence;
    Holding holding;

    [[nodiscard]] bool is_read() const {
        return state == State::on_trial || state == State::held || state == State::in_doubt;
    }
};

[[nodiscard]] Trouble whole_data_missing(Trouble::Kind kind, std::filesystem::path const& folder);

class Surveyor {
public:
    Surveyor(SurveyOrder const& order, FileOwner& owner, std::atomic<double>& progress, std::stop_token stop)
        : order_(order), layout_(order.layout), owner_(owner), progress_(progress), stop_(std::move(stop)),
          folder_(layout_.folder), paths_(layout_), hashes_(*layout_.info, order.resume_data), parts_(*layout_.info),
          pieces_(layout_.info->num_pieces(), order.depth == SurveyOrder::Depth::none) {}

    /// Nothing if another torrent has taken one of the chosen names meanwhile.
    std::optional<Survey> run();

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
    [[nodiscard]] Files all_files();
    [[nodiscard]] Files files_in(State state);
    [[nodiscard]] Checker make_checker();
    /// What the torrent had before.
    void recall();
    void recall_part_file();
    void recall_unfinished_blocks();
    void count_creation_as_check();
    void doubt(int piece);
    /// Its pieces are gone, unless the part file has them.
    void drop(SurveyedFile& file, State state);
    void look_at(Files const& files);
    /// Gives the file its state. Returns true if it is held on the condition that a sample of it is right.
    bool sort_out(SurveyedFile& file);
    void put_on_trial(SurveyedFile& file);
    void check_due_pieces();
    void decide(SurveyedFile& file);
    /// Gives other names to what is blocked, and returns the files whose paths have changed.
    Files step_aside();
    /// Ends the survey short of a clearance.
    [[nodiscard]] Survey held_up(std::optional<Trouble> trouble);
    [[nodiscard]] std::optional<Trouble> missing_files();
    [[nodiscard]] bool can_replace(SurveyedFile const& file) const;
    [[nodiscard]] std::optional<Trouble> unanswered_doubts();
    void carry_out_answer(SurveyedFile& file);

    [[nodiscard]] std::filesystem::path full_path(SurveyedFile const& file) const {
        return layout_.folder / paths_[file.index];
    }

    void describe(Files const& files, Trouble& trouble) const;
    [[nodiscard]] std::shared_ptr<Sightings const> held_files();
    [[nodiscard]] std::int64_t bytes_lacking() const;
    [[nodiscard]] std::vector<FileUse> uses() const;
    [[nodiscard]] Survey outcome();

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
    std::vector<bool> pieces_before_;
    /// The pieces that are yet to be hashed.
    std::set<int> due_;
    std::shared_ptr<p2p::FreshHashes> fresh_hashes_ = std::make_shared<p2p::FreshHashes>();
    bool found_changes_ = false;
    bool has_restored_colons_ = false;
};

} // namespace quid::node
