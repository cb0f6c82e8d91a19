// Library: the changes that users make to torrents.
#include "quid/daemon/node/files/owner.hpp"
#include "quid/daemon/node/torrents/library.hpp"
#include "quid/daemon/node/torrents/placement.hpp"

#include <libtorrent/add_torrent_params.hpp>
#include <libtorrent/torrent_info.hpp>
#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

/// Such a file must be surveyed before anything is written to it.
bool wants_another_file(Torrent const& torrent, Record const& before) {
    for (std::size_t file = 0; file < before.files.size(); ++file) {
        if (!before.files[file].wanted && torrent.file_choice(file).wanted) {
            return true;
        }
    }
    return false;
}

/// Anybody can write a link or a file, so neither changes the community or the prices of a torrent that has its
/// metadata.
void merge_marks(Torrent const& torrent, Source const& source, bool was_made_again, Record& record) {
    auto const& named = source.record;
    if (was_made_again && named.money.price) {
        record.outer_mark = named.outer_mark;
        record.money.price = named.money.price;
    } else if (record.outer_mark == p2p::OuterMark() && !torrent.info) {
        record.outer_mark = named.outer_mark;
    }
}

Result<> can_move(Torrent const& torrent) {
    auto const& files = torrent.files;
    if (torrent.is_moving()) {
        return fail("{} is still being moved: try again when that is done", torrent.name());
    }
    // A download that has nothing yet may move out of a conflict's way.
    bool const has_nothing = torrent.has_conflict() && torrent.resume_data->have_pieces.none_set();
    if (torrent.record.destination || files.sold_under || (files.trouble && !has_nothing)) {
        return fail("{} cannot be moved, as {}", torrent.name(), torrent.local_error());
    }
    if (torrent.info && torrent.files.needs_survey && !torrent.files.trouble) {
        return fail("{} is being checked: try again when that is done", torrent.name());
    }
    return {};
}

} // namespace

Torrent* Library::find_any(InfoHashes const& hashes) {
    for (auto const& hash : hashes.names()) {
        if (auto* const known = torrents_.find(hash)) {
            return known;
        }
    }
    return nullptr;
}

Result<Library::Added> Library::add(Source source, Edit const& choose, std::optional<Instant> hashed_since) {
    Torrent draft;
    draft.record = source.record;
    if (source.info) {
        draft.set_info(source.info);
    }
    auto& record = source.record;
    auto lock = enter();
    follow_standard_price();
    draft.standard_price = standard_price();
    record.past_standards = {standard_price(), standard_price()};
    record.added = record.edited = wall_clock();
    record.run = settings().start_added_torrents ? RunChoice::queued : RunChoice::paused;
    record.sequential = settings().sequential_download;
    record.placement.folder.clear();
    choose(draft, record);
    if (record.placement.folder.empty()) {
        record.placement.folder = usual_folder(settings(), record.labels);
    }
    if (find_any(record.hashes) == nullptr || hashed_since) {
        auto const incomplete = incomplete_folder(settings(), record);
        lock.unlock();
        QUID_TRY(site, prepare_site(record.placement.folder));
        record.placement = at_site(record.placement, site);
        if (!incomplete.empty()) {
            QUID_TRY(first_site, prepare_site(incomplete));
            record.placement = at_site(record.placement, first_site);
            set_final_site(record, site);
        }
        if (hashed_since) {
            lock = enter_at_rest([&](TorrentList&) {
                auto* const known = find_any(record.hashes);
                bool const changes_place =
                    known != nullptr && known->record.placement.folder != record.placement.folder;
                return changes_place ? Selection{known} : Selection();
            });
        } else {
            lock.lock();
        }
    }
    if (auto* const known = find_any(record.hashes)) {
        if (record.is_seedbox_choice) {
            return Added{known->id, false};
        }
        return merge(*known, source, hashed_since.has_value(),
                     [&](Torrent const&, Record& taken) { choose(draft, taken); });
    }

    if (source.info) {
        record.key = supervisor_.key_with_history(record.key, record.hashes);
        books_.store.save_metainfo(record.key, source.metainfo);
    }
    StoredTorrent stored{.record = std::move(record), .totals = {.wanted = draft.size}};
    books_.insert(stored);
    auto& torrent = supervisor_.take_in(std::move(stored));
    torrent.files.hashed_since = hashed_since;
    torrent.trade = trading().status(torrent.record.key);
    steer_and_await({&torrent});
    spdlog::info("Added {}", torrent.name());
    hooks_.run(settings().added_script_enabled, settings().added_script, torrent);
    return Added{torrent.id, true};
}

Library::Added Library::merge(Torrent& torrent, Source const& source, bool has_its_data, Edit const& choose) {
    // A private torrent's tracker must not hear of it through another's address.
    bool const is_private = (torrent.info && torrent.info->priv()) || (source.info && source.info->priv());
    change({&torrent}, [&](Torrent const&, Record& record) {
        if (torrent.record.is_seedbox_choice && !has_its_data) {
            choose(torrent, record);
            record.placement = torrent.record.placement;
        }
        for (auto const& peer : source.record.peers) {
            record.add_peer(peer);
        }
        for (auto const& tracker : source.record.trackers) {
            if (!is_private || !torrent.info) {
                record.add_tracker(tracker.url);
            }
        }
        merge_marks(torrent, source, has_its_data, record);
        if (has_its_data && !record.destination && record.placement.folder != source.record.placement.folder) {
            record.placement = source.record.placement;
            set_final_site(record, final_site(source.record));
            record.has_data = record.must_verify = true;
        }
    });
    if (!torrent.info && source.info) {
        auto const hashes = source.record.hashes.names();
        auto const other = std::ranges::find_if(
            hashes, [&](auto const& hash) { return torrents_.find(hash) && torrents_.find(hash) != &torrent; });
        if (other != hashes.end()) {
            supervisor_.merge_duplicates(torrent, *torrents_.find(*other), *source.info);
        } else {
            supervisor_.detach(torrent);
            supervisor_.adopt_metadata(torrent, source);
        }
    }
    auto& kept = *find_any(source.record.hashes);
    steer_and_await({&kept});
    return {kept.id, false};
}

void Library::change(Selection const& torrents, Edit const& edit) {
    adjust(torrents, [&](Torrent const& torrent, Record& record) {
        record.take_from_seedbox();
        edit(torrent, record);
    });
}

void Library::adjust(Selection const& torrents, Edit const& edit) {
    std::vector<Record> records;
    for (auto const* const torrent : torrents) {
        edit(*torrent, records.emplace_back(torrent->record));
        records.back().edited = wall_clock();
    }
    books_.store.durably([&] {
        for (std::size_t i = 0; i < torrents.size(); ++i) {
            books_.store.save(torrents[i]->id, records[i]);
        }
    });
    for (std::size_t i = 0; i < torrents.size(); ++i) {
        std::swap(torrents[i]->record, records[i]);
        apply(*torrents[i], records[i]);
    }
    steer_and_await(torrents);
}

void Library::apply(Torrent& torrent, Record const& before) {
    auto const& record = torrent.record;
    auto& files = torrent.files;
    torrent.touched = record.edited;
    torrent.refusal.clear();
    trading().set_terms(record.key, torrent.terms(settings()));
    if (!record.destination) {
        torrent.awaited_drive.clear();
        torrent.arrival.is_moving = false;
    }
    // A download without data is looked for in its final folder first.
    bool const has_new_place = record.placement.folder != before.placement.folder ||
                               (before.destination && !record.destination) ||
                               (record.final_folder != before.final_folder && !record.has_data);
    if (has_new_place || record.must_verify != before.must_verify || record.has_data != before.has_data) {
        supervisor_.detach(torrent);
        torrent.arrival.searched_folder.clear();
        files.trouble.reset();
        files.survey_again();
    } else if ((record.destination && !before.destination) ||
               (record.files != before.files && (!files.access || wants_another_file(torrent, before)))) {
        files.survey_again();
    } else if (record.files != before.files) {
        attachments_.push_files(torrent);
    }
    if (record.final_folder != before.final_folder) {
        torrent.arrival.error.clear();
        torrent.arrival.next_try = {};
    }
    std::erase_if(torrent.tracker_replies, [&](auto const& entry) {
        auto const lists_it = [&](Record const& one) {
            return std::ranges::count(one.trackers, entry.first, &Tracker::url) > 0;
        };
        return lists_it(before) && !lists_it(record);
    });
    if (has_new_place) {
        books_.read_info(torrent);
        custody_.announce(torrent);
        files.mismatches.clear();
        files.answers.clear();
        torrent.totals.wanted_done = 0;
    }
    if (record.is_seedbox_choice && record.money.price != before.money.price) {
        repriced_.insert(torrent.id); // the seedbox reprices many at once
    } else if (record.trackers != before.trackers || record.money.price != before.money.price ||
               record.outer_mark != before.outer_mark) {
        books_.update_metainfo(torrent);
    }
    if (!torrent.handle) {
        return;
    }
    attachments_.push_options(torrent);
    if (record.trackers != before.trackers) {
        attachments_.push_trackers(torrent);
    }
    attachments_.dial(torrent);
    attachments_.sample(torrent);
}

void Library::retry(Torrent& torrent) {
    torrent.move_error.clear();
    torrent.arrival.next_try = {};
    attachments_.clear_disk_error(torrent);
    if (torrent.files.trouble && torrent.files.trouble->kind != Trouble::Kind::conflict) {
        torrent.files.survey_again();
    } else {
        custody_.watch(torrent);
    }
}

void Library::forget_trouble(Selection const& torrents) {
    for (auto* const torrent : torrents) {
        if (std::exchange(torrent->files.trouble, std::nullopt)) {
            torrent->files.survey_again();
        }
    }
    steer_and_await(torrents);
}

Result<> Library::answer_conflicts(Selection const& torrents, ConflictAnswer answer) {
    auto waiting = torrents;
    std::erase_if(waiting, [](Torrent const* torrent) { return !torrent->has_conflict(); });
    if (waiting.empty()) {
        return fail("no file is in conflict there: `quid list` says what each torrent waits for");
    }
    for (auto const* const torrent : waiting) {
        if (answer == ConflictAnswer::replace && !torrent->files.trouble->can_replace) {
            return fail(
                "a file of {} is another torrent's too, or lies behind a link, so it is not replaced: keep both",
                torrent->name());
        }
    }
    for (auto* const torrent : waiting) {
        auto& files = torrent->files;
        for (auto const file : files.trouble->files) {
            files.answers[file] = answer;
        }
    }
    forget_trouble(waiting);
    return {};
}

void Library::reorder(Selection queue) {
    std::vector<std::int64_t> ids;
    std::ranges::transform(queue, std::back_inserter(ids), &Torrent::id);
    books_.store.durably([&] { books_.store.save_order(ids); });
    torrents_.reorder(std::move(queue));
    supervisor_.steer();
}

Result<std::vector<std::filesystem::path>> Library::remove(Select const& select, bool with_data) {
    using Kept = std::vector<std::filesystem::path>;
    auto lock = enter_at_rest(select);
    auto const torrents = select(torrents_);
    if (auto const moving = std::ranges::find_if(torrents, [](auto const* each) { return each->is_moving(); });
        moving != torrents.end()) {
        return fail("{} is being moved: remove it when that is done", (*moving)->name());
    }
    // All let go of their files first, so that a file which only they share is deleted.
    std::vector<Torrent> removed;
    for (auto* const torrent : torrents) {
        spdlog::info("Removed {}{}", torrent->name(), with_data ? " and its data" : "");
        removed.push_back(
            supervisor_.forget(*torrent, with_data ? p2p::PaidPieces::forget : p2p::PaidPieces::remember));
    }
    std::erase_if(removed, [&](Torrent const& torrent) { return !with_data || !torrent.info; });
    std::vector<std::future<Result<Kept>>> deletions;
    std::ranges::transform(removed, std::back_inserter(deletions),
                           [&](auto const& each) { return custody_.delete_data(each); });
    supervisor_.steer();
    lock.unlock();

    Result<Kept> outcome;
    for (std::size_t i = 0; i < removed.size(); ++i) {
        if (auto const kept = deletions[i].get(); !kept) {
            outcome = fail("{} is removed, but some of its data could not be deleted: {}", removed[i].name(),
                           kept.error().message);
        } else if (outcome) {
            outcome->insert(outcome->end(), kept->begin(), kept->end());
        }
    }
    return outcome;
}

Result<> Library::move(Select const& select, std::function<Result<Placement>(Torrent const&)> const& destination) {
    struct Planned {
        Placement origin;
        Placement destination;
    };
    std::map<std::int64_t, Planned> planned;
    std::vector<Move> moves;
    auto lock = enter();
    for (auto const* const torrent : select(torrents_)) {
        QUID_CHECK(can_move(*torrent));
        QUID_TRY(placement, destination(*torrent));
        if (torrent->info) {
            moves.push_back(custody_.move_of(*torrent, placement));
        }
        planned[torrent->id] = {torrent->record.placement, std::move(placement)};
    }
    lock.unlock();
    QUID_CHECK(check_moves(moves));

    lock = enter_at_rest([&](TorrentList& all) {
        auto chosen = all.queue();
        std::erase_if(chosen, [&](Torrent const* torrent) { return !planned.contains(torrent->id); });
        return chosen;
    });
    Selection movers;
    for (auto const& [id, plan] : planned) {
        auto* const torrent = movers.emplace_back(torrents_.find(id));
        if (torrent == nullptr || torrent->record.destination || torrent->files.sold_under ||
            encode(torrent->record.placement) != encode(plan.origin)) {
            return fail("torrent {} was changed while its move was planned: try again", id);
        }
        torrent->move_error.clear();
    }
    change(movers, [&](Torrent const& torrent, Record& record) {
        if (auto const& place = planned.at(torrent.id).destination; torrent.info) {
            record.destination = place;
        } else if (record.final_folder.empty()) {
            record.placement = place;
        } else {
            set_final_site(record, {place.folder, place.mount_point});
        }
    });
    lock.unlock();

    lock = enter();
    for (auto const& [id, plan] : planned) {
        if (auto const* const torrent = torrents_.find(id); torrent != nullptr && !torrent->move_error.empty()) {
            return fail("{}", torrent->move_error);
        }
    }
    return {};
}

} // namespace quid::node
