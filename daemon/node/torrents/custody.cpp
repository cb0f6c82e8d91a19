#include "quid/daemon/node/torrents/custody.hpp"

#include "quid/daemon/node/files/access.hpp"
#include "quid/daemon/node/files/deleting.hpp"
#include "quid/daemon/node/files/survey.hpp"
#include "quid/daemon/node/torrents/placement.hpp"

#include <libtorrent/torrent_info.hpp>
#include <libtorrent/write_resume_data.hpp>
#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

using FileJob = FileState::Job;

/// After this long, trouble that nothing shows the end of is surveyed again.
constexpr Duration trouble_patience = std::chrono::seconds(15);

Layout layout_of(Torrent const& torrent) {
    return {torrent.record.placement.folder, torrent.info};
}

lt::add_torrent_params with_pieces(lt::add_torrent_params resume_data, Survey const& survey) {
    resume_data.have_pieces = lt::typed_bitfield<lt::piece_index_t>(static_cast<int>(survey.pieces.size()), false);
    for (auto const piece : resume_data.have_pieces.range()) {
        if (survey.pieces[static_cast<int>(piece)]) {
            resume_data.have_pieces.set_bit(piece);
        }
    }
    if (survey.found_changes) {
        resume_data.unfinished_pieces.clear();
    }
    return resume_data;
}

/// With no drive, the move goes on.
void await_drive(Torrent& torrent, std::string const& drive) {
    torrent.files.job = FileJob::none;
    torrent.next_move = std::chrono::steady_clock::now() + std::chrono::seconds(drive.empty() ? 0 : 2);
    if (torrent.record.destination && std::exchange(torrent.awaited_drive, drive) != drive) {
        torrent.touched = wall_clock();
    }
}

bool finds_nothing_new(Survey const& survey, Torrent const& torrent) {
    return survey.renamed.empty() && !survey.found_changes && survey.holdings == torrent.files.owner->holdings();
}

bool has_changed(Sightings::value_type const& seen) {
    return stamp_at(seen.first) != seen.second;
}

/// Looks at some of the files, beginning where the last look ended.
bool finds_a_change(Sightings const& files, std::size_t& next) {
    for (auto left = std::min<std::size_t>(files.size(), files_per_patrol); left > 0; --left) {
        if (has_changed(files[next++ % files.size()])) {
            return true;
        }
    }
    return false;
}

/// It has never had any data.
bool is_new_download(Torrent const& torrent) {
    return !torrent.record.has_data && torrent.resume_data->have_pieces.none_set() &&
           torrent.resume_data->unfinished_pieces.empty() && torrent.files.owner->holdings().empty();
}

} // namespace

void Custody::take_in(Torrent& torrent) {
    auto save = [&store = books_.store, id = torrent.id](FileOwner::Changes const& changes) {
        try {
            store.quickly([&] {
                for (auto const& [file, holding] : changes) {
                    store.save_holding(id, file, holding);
                }
            });
            return true;
        } catch (std::runtime_error const&) {
            return false;
        }
    };
    auto& files = torrent.files;
    files.owner =
        std::make_shared<FileOwner>(torrent.id, books_.store.holdings(torrent.id), register_, std::move(save));
    files.signals = std::make_shared<FileState::Signals>();
    files.queue = {&drives_[torrent.record.placement.mount_point], Drive::make_queue()};
    announce(torrent);
}

void Custody::announce(Torrent const& torrent) {
    if (torrent.info) {
        torrent.files.owner->announce(layout_of(torrent));
    }
}

void Custody::begin(Torrent& torrent, FileJob job, std::string const& mount_point) {
    auto& files = torrent.files;
    files.job = job;
    files.stop = {};
    if (auto* const drive = &drives_[mount_point]; drive != files.queue.drive) {
        files.queue = {drive, Drive::make_queue()};
    }
}

void Custody::survey(Torrent& torrent, bool may_check) {
    auto& files = torrent.files;
    auto const& record = torrent.record;
    bool const is_new = is_new_download(torrent);
    // Data that is in the final folder already is used there.
    auto const site = is_new && torrent.arrival.searched_folder != record.final_folder
                          ? final_site(record)
                          : Site{record.placement.folder, record.placement.mount_point};
    begin(torrent, may_check ? FileJob::checking : FileJob::looking, site.mount_point);
    files.signals->check_progress = 0;
    torrent.retried = wall_clock();
    SurveyOrder order{.layout = {site.folder, torrent.info},
                      .mount_point = site.mount_point,
                      .wanted = torrent.wanted_files(),
                      .resume_data = *torrent.resume_data,
                      .depth = files.hashed_since   ? SurveyOrder::Depth::none
                               : record.must_verify ? SurveyOrder::Depth::all_files
                                                    : SurveyOrder::Depth::changed_files,
                      .may_check = may_check,
                      .accepts_loss = !record.has_data,
                      .is_new_download = is_new,
                      .mismatches = files.mismatches,
                      .answers = files.answers,
                      .doubted_pieces = files.doubted_pieces,
                      .hashing_began = files.hashed_since.value_or(Instant())};
    files.queue.run(JobKind::alone, [this, id = torrent.id, order = std::move(order), owner = files.owner,
                                     signals = files.signals, stop = files.stop.get_token()] {
        auto survey = std::make_shared<Survey>(survey_files(order, *owner, signals->check_progress, stop));
        inbox_.post({id, [this, folder = order.layout.folder, survey](Torrent& surveyed) {
                         take_survey(surveyed, folder, survey);
                     }});
    });
}

void Custody::take_survey(Torrent& torrent, std::string const& folder, std::shared_ptr<Survey> const& survey) {
    auto& files = torrent.files;
    files.job = FileJob::none;
    if (files.stop.stop_requested()) {
        return;
    }
    if (folder != torrent.record.placement.folder && !survey->needs_check &&
        !takes_final_folder(torrent, folder, *survey)) {
        return;
    }
    files.hashed_since.reset();
    // Such as a name that the file system refuses. Going on would only fail again at once.
    if (auto failure = std::exchange(files.failure, {});
        !failure.empty() && survey->part_index && finds_nothing_new(*survey, torrent)) {
        survey->trouble = {Trouble::Kind::disk, std::move(failure)};
    }
    files.needs_survey = files.needs_check = survey->needs_check;
    files.held_files = std::exchange(survey->held_files, nullptr);
    auto const before = std::exchange(files.trouble, survey->trouble);
    // The user's say was about the loss that was known then.
    torrent.may_buy_again &= !files.trouble;
    if (files.trouble && (!before || before->message != files.trouble->message)) {
        spdlog::warn("{}: {}", torrent.name(), files.trouble->message);
    }
    if (auto const lacking = survey->bytes_lacking) {
        auto const wanted = torrent.wanted_bytes();
        auto const done = std::max<std::int64_t>(wanted - *lacking, 0);
        torrent.totals_unsaved |= torrent.totals.wanted != wanted || torrent.totals.wanted_done != done;
        torrent.totals.wanted = wanted;
        torrent.totals.wanted_done = done;
    }
    torrent.touched = wall_clock();
    if (survey->needs_check) {
        return;
    }
    files.answers.clear();
    if (!files.trouble) {
        files.mismatches.clear();
        files.doubted_pieces.clear();
        files.clearance = survey;
        take_clearance(torrent, *survey);
    }
}

/// The torrent goes on even if the store is full. The next survey would come to the same end.
void Custody::take_clearance(Torrent& torrent, Survey& survey) {
    auto& record = torrent.record;
    auto const resume_data = std::make_shared<lt::add_torrent_params const>(with_pieces(*torrent.resume_data, survey));
    bool const is_as_stored = record.has_data && !record.must_verify && finds_nothing_new(survey, torrent) &&
                              resume_data->have_pieces.count() == torrent.resume_data->have_pieces.count();
    torrent.resume_data = resume_data;
    record.has_data = true;
    record.must_verify = false;
    if (survey.bytes_lacking > 0 && !survey.lacks_hashes) {
        record.completed.reset();
    }
    if (!survey.renamed.empty()) {
        auto const& [file, path] = *survey.renamed.begin();
        spdlog::info("{}: {} is saved as {}{}", torrent.name(), layout_of(torrent).path_of(file), path,
                     survey.renamed.size() > 1 ? ", and other files likewise" : "");
        record.placement = with_paths(torrent, survey.renamed);
        books_.read_info(torrent);
    }
    if (!is_as_stored) {
        books_.despite_store([&] {
            books_.store.quickly([&] {
                auto const data = lt::write_resume_data_buf(*resume_data);
                books_.store.save_resume_data(torrent.id, as_bytes({data.data(), data.size()}));
                books_.store.save(torrent.id, record);
                books_.store.save(torrent.id, survey.holdings);
            });
        });
    }
    torrent.files.owner->reset(std::move(survey.holdings));
}

void Custody::open(Torrent& torrent) {
    auto& files = torrent.files;
    auto const survey = std::exchange(files.clearance, nullptr);
    auto on_disturbance = [this, id = torrent.id](Disturbance const& disturbance) {
        inbox_.post({id, [disturbance](Torrent& disturbed) {
                         if (disturbance.mismatch) {
                             disturbed.files.mismatches.insert_or_assign(disturbance.mismatch->first,
                                                                         disturbance.mismatch->second);
                         }
                         disturbed.files.failure = disturbance.failure;
                         disturbed.may_buy_again = false;
                         disturbed.files.survey_again();
                     }});
    };
    files.completion = FileState::Completion::not_begun;
    files.held_files.reset();
    files.access = std::make_shared<FileAccess>(
        FileAccess::Parts{layout_of(torrent), files.owner, files.queue, survey->folder, *survey->part_index,
                          torrent.wanted_files(), std::move(on_disturbance), survey->fresh_hashes});
}

void Custody::close(Torrent& torrent) {
    auto& files = torrent.files;
    auto const access = std::exchange(files.access, nullptr);
    if (!access) {
        return;
    }
    access->end();
    files.survey_again();
    files.job = FileJob::closing;
    files.queue.run(JobKind::alone, [this, access, id = torrent.id] {
        access->rest();
        inbox_.post({id, [](Torrent& closed) { closed.files.job = FileJob::none; }});
    });
}

Move Custody::move_of(Torrent const& torrent, Placement const& destination) const {
    Move move{torrent.id, torrent.name(), torrent.files.owner, layout_of(torrent), destination.folder};
    for (auto const& [file, path] : destination.renamed) {
        move.new_paths[file] = path;
    }
    move.copies_unheld_files =
        torrent.resume_data && !torrent.resume_data->have_pieces.none_set() && torrent.files.owner->holdings().empty();
    move.copies_shared_files = destination.folder == torrent.record.final_folder;
    return move;
}

void Custody::move(Torrent& torrent) {
    auto const& record = torrent.record;
    begin(torrent, FileJob::moving, record.placement.mount_point);
    // The user may give up a move that waits, so the job that finds its drive back does not yet go on with it.
    torrent.files.queue.run(
        JobKind::alone, [this, move = move_of(torrent, *record.destination), only_looks = !torrent.is_moving(),
                         drives = std::array{record.placement.mount_point, record.destination->mount_point},
                         stop = torrent.files.stop.get_token()] {
            auto const away = std::ranges::find_if_not(drives, is_mount_point);
            if (away != drives.end() || only_looks) {
                inbox_.post({move.torrent, [drive = away != drives.end() ? *away : ""](Torrent& waiting) {
                                 await_drive(waiting, drive);
                             }});
                return;
            }
            inbox_.post(
                {move.torrent, [this, outcome = run_move(move, stop)](Torrent& moved) { take_move(moved, outcome); }});
        });
}

/// Until its end is stored, a move is run again and again, with nothing left to do.
void Custody::take_move(Torrent& torrent, Result<> const& outcome) {
    torrent.files.job = FileJob::none;
    torrent.next_move = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    if (!outcome && outcome.error().is_transient()) {
        return;
    }
    books_.update(torrent, [&](Record& record) {
        if (outcome) {
            // A move to any other folder is to the final one, whereas a new name changes nothing about that.
            bool const is_final = record.destination->folder != record.placement.folder;
            auto const site = final_site(record);
            record.placement = *record.destination;
            set_final_site(record, is_final ? Site{record.placement.folder} : site);
        }
        record.destination.reset();
    });
    torrent.next_move = {};
    torrent.move_error = ends_arrival(torrent, outcome) || outcome ? "" : outcome.error().message;
    if (!torrent.move_error.empty()) {
        spdlog::error("{} stays where it was: {}", torrent.name(), torrent.move_error);
    }
    books_.read_info(torrent);
    announce(torrent);
    torrent.files.trouble.reset();
    torrent.files.mismatches.clear();
    torrent.files.survey_again();
}

void Custody::complete(Torrent& torrent) {
    auto& files = torrent.files;
    files.completion = FileState::Completion::under_way;
    files.queue.run(JobKind::alone, [this, access = files.access, id = torrent.id] {
        access->complete();
        inbox_.post({id, [access](Torrent& completed) {
                         if (completed.files.access == access &&
                             completed.files.completion == FileState::Completion::under_way) {
                             completed.files.completion = FileState::Completion::done;
                         }
                     }});
    });
}

void Custody::watch(Torrent& torrent) {
    auto& files = torrent.files;
    if (files.job != FileJob::none || files.needs_survey || (!files.access && !files.trouble && !files.sold_under)) {
        return;
    }
    if (files.trouble &&
        (files.trouble->kind == Trouble::Kind::disk || files.trouble->kind == Trouble::Kind::drive_missing) &&
        wall_clock() - torrent.retried > trouble_patience) {
        return files.survey_again();
    }
    if (files.signals->is_watching.exchange(true)) {
        return;
    }
    files.queue.run(JobKind::alone, [this, id = torrent.id, access = files.access, trouble = files.trouble,
                                     held = files.held_files, signals = files.signals] {
        if (access) {
            access->patrol();
        } else if ((trouble && std::ranges::any_of(trouble->watched, has_changed)) ||
                   (held && finds_a_change(*held, signals->next_looked_at))) {
            inbox_.post({id, [](Torrent& waiting) {
                             if (!waiting.files.access && !waiting.files.needs_survey) {
                                 waiting.files.survey_again();
                             }
                         }});
        }
        signals->is_watching = false;
    });
}

void Custody::if_there_is_room(Torrent& torrent, std::function<void(Torrent&)> then) {
    auto const& signals = torrent.files.signals;
    if (signals->is_watching.exchange(true)) {
        return;
    }
    torrent.files.queue.run(JobKind::read, [this, id = torrent.id, folder = torrent.record.placement.folder, signals,
                                            needed = std::min<std::int64_t>(torrent.left(), 64 << 20),
                                            then = std::move(then)] {
        std::error_code unreadable;
        if (std::cmp_greater_equal(std::filesystem::space(folder, unreadable).available, needed)) {
            inbox_.post({id, then});
        }
        signals->is_watching = false;
    });
}

void Custody::retire(Torrent& torrent) {
    close(torrent);
    torrent.files.stop.request_stop();
    torrent.files.owner->retire();
}

std::future<Result<std::vector<std::filesystem::path>>> Custody::delete_data(Torrent const& torrent) {
    auto const task = std::make_shared<std::packaged_task<Result<std::vector<std::filesystem::path>>()>>(
        [layout = layout_of(torrent), owner = torrent.files.owner] { return delete_own_files(layout, *owner); });
    auto outcome = task->get_future();
    torrent.files.queue.run(JobKind::alone, [task] { (*task)(); });
    return outcome;
}

} // namespace quid::node
