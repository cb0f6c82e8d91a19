#include "quid/daemon/node/torrents/supervisor.hpp"

#include "quid/daemon/node/files/access.hpp"
#include "quid/daemon/node/files/survey.hpp"
#include "quid/daemon/node/names/link_selection.hpp"
#include "quid/daemon/node/private_torrents.hpp"
#include "quid/daemon/node/torrents/queue.hpp"
#include "quid/daemon/node/torrents/resume_data.hpp"

#include <libtorrent/torrent_info.hpp>
#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

/// What runs on each drive, since more would only make a disk seek.
class DrivePlaces {
public:
    void count(Torrent const& torrent) {
        if (torrent.files.job == FileState::Job::checking) {
            ++checks_[torrent.record.placement.mount_point];
        } else if (torrent.files.job == FileState::Job::moving) {
            moves_.insert(route_of_move(torrent.record));
        }
    }
    [[nodiscard]] bool has_room_to_check(Record const& record) { return checks_[record.placement.mount_point] < 2; }
    /// One at a time also lets two torrents move the files that they share.
    [[nodiscard]] bool has_room_to_move(Record const& record) const { return !moves_.contains(route_of_move(record)); }

private:
    static std::pair<std::string, std::string> route_of_move(Record const& record) {
        return {record.placement.mount_point, record.destination->mount_point};
    }

    std::map<std::string, int> checks_;
    std::set<std::pair<std::string, std::string>> moves_;
};

Situation situation_of(Torrent const& torrent, DrivePlaces& places) {
    auto const& [record, files] = std::tie(torrent.record, torrent.files);
    return {.has_metadata = torrent.info != nullptr,
            .is_attached = torrent.handle.has_value(),
            .has_access = files.access != nullptr,
            .was_refused = !torrent.refusal.empty(),
            .is_busy = files.job != FileState::Job::none,
            .must_move = record.destination.has_value(),
            .needs_survey = files.needs_survey,
            .needs_check = files.needs_check,
            .is_kept_from_files = files.trouble || files.sold_under,
            .may_move = record.destination && std::chrono::steady_clock::now() >= torrent.next_move &&
                        places.has_room_to_move(record),
            .may_check = files.needs_check && places.has_room_to_check(record)};
}

constexpr auto longest_wait_for_lull = std::chrono::minutes(10);
constexpr auto longest_passing_wait = std::chrono::minutes(1);

void time_trade_wait(Torrent& torrent, std::chrono::steady_clock::time_point now) {
    auto& [since, has_lasted] = torrent.trade_wait;
    since = torrent.trade.waiting == p2p::WaitReason::none ? std::nullopt : std::optional(since.value_or(now));
    if (bool const lasts = since && now - *since >= longest_passing_wait; std::exchange(has_lasted, lasts) != lasts) {
        torrent.touched = wall_clock();
    }
}

bool lie_in_created_files(std::set<PieceIndex> const& pieces, Torrent const& torrent) {
    auto const is_ours = [&](lt::file_slice const& slice) {
        return torrent.files.access->may_overwrite(static_cast<int>(slice.file_index));
    };
    return std::ranges::all_of(pieces, [&](PieceIndex piece) {
        lt::piece_index_t const index(static_cast<int>(piece));
        return std::ranges::all_of(torrent.info->map_block(index, 0, torrent.info->piece_size(index)), is_ours);
    });
}

bool have_same_paths(lt::file_storage const& one, lt::file_storage const& other) {
    for (auto const file : one.file_range()) {
        if (!one.pad_file_at(file) && one.file_path(file) != other.file_path(file)) {
            return false;
        }
    }
    return true;
}

} // namespace

Torrent& Supervisor::take_in(StoredTorrent stored) {
    auto& torrent = parts_.torrents.insert(std::move(stored));
    torrent.standard_price = parts_.standard_price;
    parts_.books.read_info(torrent);
    torrent.resume_data =
        std::make_shared<lt::add_torrent_params>(read_progress(parts_.books.store.resume_data(torrent.id)));
    torrent.known_peers = torrent.resume_data->peers;
    parts_.custody.take_in(torrent);
    introduce_to_trading(torrent);
    return torrent;
}

/// Trading keeps its totals, which are shown also while it waits for its files.
void Supervisor::introduce_to_trading(Torrent const& torrent) {
    lt::add_torrent_params unused;
    parts_.attachments.engine().trading().prepare(torrent.record.key, torrent.terms(parts_.settings), unused);
}

TorrentId Supervisor::key_with_history(TorrentId const& key, InfoHashes const& hashes) {
    auto& trading = parts_.attachments.engine().trading();
    for (auto const* const hash : {&hashes.v1, &hashes.v2}) {
        auto other = key;
        std::copy_n(hash->begin(), hash->empty() ? 0 : other.bytes.size(), other.bytes.begin());
        if (other != key && trading.has_history(other) && !trading.has_history(key)) {
            return other;
        }
    }
    return key;
}

Torrent Supervisor::forget(Torrent& torrent, p2p::PaidPieces paid) {
    parts_.books.erase(torrent);
    parts_.attachments.release(torrent);
    parts_.attachments.engine().trading().forget(torrent.record.key, paid);
    parts_.custody.retire(torrent);
    return parts_.torrents.extract(torrent);
}

void Supervisor::detach(Torrent& torrent) {
    auto& books = parts_.books;
    auto& attachments = parts_.attachments;
    if (!torrent.handle) {
        return;
    }
    attachments.sample(torrent);
    auto data = attachments.resume_data(torrent);
    if (data) {
        books.despite_store([&] { books.store.quickly([&] { books.store.save_resume_data(torrent.id, *data); }); });
    }
    if (!torrent.resume_data) {
        torrent.resume_data =
            std::make_shared<lt::add_torrent_params>(read_progress(data ? *data : books.store.resume_data(torrent.id)));
    }
    attachments.release(torrent);
    parts_.custody.close(torrent);
    books.read_info(torrent); // libtorrent's copy lacks the v2 hashes
}

void Supervisor::save_resume_data(Torrent& torrent) {
    if (auto const data = parts_.attachments.resume_data(torrent)) {
        parts_.books.store.save_resume_data(torrent.id, *data);
    }
}

void Supervisor::take_metadata(Torrent& torrent, std::string_view metadata) {
    if (auto const source = parse_metadata(metadata); !source) {
        refuse(torrent, source.error());
    } else if (parts_.attachments.give_metadata(torrent, metadata)) {
        adopt_metadata(torrent, *source);
    }
}

void Supervisor::refuse(Torrent& torrent, Error const& error) {
    parts_.attachments.release(torrent);
    torrent.refusal = error.message;
    torrent.touched = wall_clock();
    spdlog::warn("{}: {}", torrent.name(), error.message);
}

void Supervisor::adopt_metadata(Torrent& torrent, lt::torrent_info const& info) {
    if (auto const source = parse_metainfo(bare_metainfo(info))) {
        adopt_metadata(torrent, *source);
    } else {
        refuse(torrent, source.error());
    }
}

void Supervisor::adopt_metadata(Torrent& torrent, Source const& source) {
    bool const is_private = is_of_private_tracker(*source.info);
    if (is_private && torrent.record.is_seedbox_choice) {
        return refuse(torrent, {"it belongs to a private tracker, so the seedbox cannot sell it"});
    }
    auto const old_key = torrent.record.key;
    auto const key = key_with_history(old_key, source.record.hashes);
    parts_.books.store.save_metainfo(key, source.metainfo);
    parts_.books.update(torrent, [&](Record& record) {
        record.key = key;
        record.hashes = source.record.hashes;
        // One that has had data had only lost its .torrent file, and keeps the user's choices.
        if (is_private && !record.has_data && stop_selling(record)) {
            spdlog::warn("{} turns out to belong to a private tracker, so it is not sold", torrent.name());
        }
        if (!record.link_files.empty()) {
            record.files = choices_of_link(std::exchange(record.link_files, {}), real_files(*source.info).size());
        }
        if (!record.has_data) {
            record.placement.name = source.record.placement.name;
            record.placement.renamed = source.record.placement.renamed;
        }
    });
    if (key != old_key) {
        parts_.attachments.release(torrent);
        parts_.attachments.engine().trading().forget(old_key, p2p::PaidPieces::remember);
        introduce_to_trading(torrent);
    }
    parts_.torrents.index(torrent);
    torrent.set_info(source.info);
    parts_.books.read_info(torrent);
    parts_.attachments.engine().trading().set_terms(key, torrent.terms(parts_.settings));
    torrent.totals.wanted = torrent.wanted_bytes();
    if (torrent.handle) {
        parts_.attachments.push_options(torrent); // it may have turned out to be private, or a community's
    }
    parts_.custody.announce(torrent);
    torrent.files.survey_again();
}

void Supervisor::merge_duplicates(Torrent& one, Torrent& other, lt::torrent_info const& info) {
    auto& kept = one.id < other.id ? one : other;
    auto& dropped = one.id < other.id ? other : one;
    parts_.books.update(kept, [&](Record& record) {
        if (!dropped.record.is_seedbox_choice) {
            record.take_from_seedbox();
        }
        for (auto const& peer : dropped.record.peers) {
            record.add_peer(peer);
        }
        for (auto const& tracker : dropped.record.trackers) {
            record.add_tracker(tracker.url);
        }
        // The one that has its metadata keeps its community and prices.
        if (!kept.info && (dropped.info || record.outer_mark == p2p::OuterMark())) {
            record.outer_mark = dropped.record.outer_mark;
            record.listed = dropped.record.listed ? dropped.record.listed : record.listed;
        }
    });
    detach(kept);
    forget(dropped, p2p::PaidPieces::remember);
    if (!kept.info) {
        adopt_metadata(kept, info);
    }
    spdlog::info("Two links name the same torrent, {}, which is kept once", kept.name());
}

void Supervisor::refresh() {
    take_news();
    parts_.attachments.sample_changed();
    take_trade_statuses();
    for (auto* const torrent : parts_.torrents.queue()) {
        parts_.books.despite_store([&] { review(*torrent); });
    }
    steer();
    parts_.books.despite_store([&] { parts_.books.save_totals(parts_.torrents.queue()); });
}

void Supervisor::take_news() {
    for (auto const& news : parts_.inbox.take()) {
        auto const* const id = std::get_if<std::int64_t>(&news.about);
        if (auto* const torrent = id != nullptr ? parts_.torrents.find(*id)
                                                : parts_.attachments.find(std::get<lt::torrent_handle>(news.about))) {
            parts_.books.despite_store([&] { news.take_in(*torrent); });
        }
    }
}

void Supervisor::take_trade_statuses() {
    auto const trades = parts_.attachments.engine().trading().statuses();
    auto const now = wall_clock();
    for (auto* const torrent : parts_.torrents.queue()) {
        auto const trade = trades.find(torrent->record.key);
        if (trade == trades.end()) {
            continue;
        }
        auto const moved = torrent->downloaded() + torrent->uploaded();
        auto const before = std::exchange(torrent->trade, trade->second);
        time_trade_wait(*torrent, std::chrono::steady_clock::now());
        if (!torrent->handle) {
            torrent->trade.stance = torrent->stance(parts_.settings); // trading sees its mark only in libtorrent
            torrent->trade.damage = {};
        }
        if (torrent->is_running() && moved != torrent->downloaded() + torrent->uploaded()) {
            torrent->touched = now;
            torrent->totals.note_activity(now);
        } else if (before.waiting != torrent->trade.waiting || before.damage.bytes != torrent->trade.damage.bytes) {
            torrent->touched = now;
        }
    }
}

/// Each step is made again at the next refresh if the store fails.
void Supervisor::review(Torrent& torrent) {
    if (torrent.handle && !torrent.info && torrent.status.has_metadata) {
        adopt_metadata(torrent, *torrent.handle->torrent_file());
    }
    if (!torrent.files.access || torrent.is_checking()) {
        return;
    }
    if (torrent.may_buy_again && torrent.trade.paid_bytes_missing > 0) {
        parts_.attachments.engine().trading().buy_again(torrent.record.key);
        torrent.may_buy_again = false;
    }
    if (!repairs_damage(torrent)) {
        review_completion(torrent);
    }
}

/// A survey is the only way to make libtorrent forget a piece. It hashes just the damaged ones, but it ends all
/// connections, so it waits for a lull in the torrent's trades.
bool Supervisor::repairs_damage(Torrent& torrent) {
    auto const& damaged = torrent.trade.damage.pieces;
    // Mending a file that is not Quid's work alone needs the user's say, and until then the rest of it can be sold.
    if (damaged.empty() || (torrent.record.completed && !lie_in_created_files(damaged, torrent))) {
        torrent.repair_due.reset();
        return false;
    }
    auto const now = std::chrono::steady_clock::now();
    torrent.repair_due = torrent.repair_due.value_or(now + longest_wait_for_lull);
    if (now >= *torrent.repair_due || torrent.trade.upload_rate + torrent.trade.download_rate == 0) {
        torrent.repair_due.reset();
        for (auto const piece : damaged) {
            torrent.files.doubted_pieces.insert(static_cast<int>(piece));
        }
        torrent.files.survey_again();
    }
    return true;
}

void Supervisor::review_completion(Torrent& torrent) {
    auto& books = parts_.books;
    auto& completion = torrent.files.completion;
    if (!torrent.status.is_finished) {
        completion = FileState::Completion::not_begun;
        torrent.arrival.error.clear();
        if (torrent.record.completed) {
            books.update(torrent, [](Record& record) { record.completed.reset(); });
        }
    } else if (!torrent.is_complete() && completion == FileState::Completion::not_begun) {
        parts_.custody.complete(torrent);
    } else if (torrent.must_arrive()) {
        if (completion == FileState::Completion::done && torrent.awaits_arrival() &&
            !torrent.arrival.is_being_planned && std::chrono::steady_clock::now() >= torrent.arrival.next_try) {
            // A crash during the move must not cost the last pieces.
            if (torrent.arrival.error.empty()) {
                books.store.quickly([&] { save_resume_data(torrent); });
            }
            parts_.custody.arrive(torrent);
        }
    } else if (!torrent.record.completed && completion == FileState::Completion::done) {
        // Nobody hears of the completion before it would survive a crash.
        books.store.quickly([&] { save_resume_data(torrent); });
        books.update(torrent, [](Record& record) { record.completed = wall_clock(); });
        torrent.started = wall_clock();
        if (torrent.downloaded() > 0) {
            spdlog::info("Completed {}", torrent.name());
            parts_.hooks.run(parts_.settings.done_script_enabled, parts_.settings.done_script, torrent);
        }
    }
}

void Supervisor::steer() {
    auto const now = wall_clock();
    auto const& queue = parts_.torrents.queue();
    DrivePlaces drives;
    std::ranges::for_each(queue, [&](Torrent const* torrent) { drives.count(*torrent); });
    QueuePlaces places(parts_.settings, now);
    std::size_t position = 0;
    for (auto* const torrent : queue) {
        look_for_seller(*torrent);
        auto step = next_step(situation_of(*torrent, drives));
        for (; step != Step::none && !awaits_trades(*torrent, step); step = next_step(situation_of(*torrent, drives))) {
            take_step(*torrent, step);
            drives.count(*torrent);
        }
        torrent->offline = offline;
        auto const activity = places.assign(*torrent);
        if (!torrent->is_wanted_running() && torrent->totals.idle > Duration()) {
            torrent->totals.idle = {};
            torrent->totals_unsaved = true;
        }
        if (torrent->activity != activity || torrent->position != position) {
            torrent->touched = now;
        }
        torrent->activity = activity;
        torrent->position = position++;
        if (step == Step::none && (activity == Activity::downloading || activity == Activity::seeding)) {
            parts_.attachments.resume_trading(*torrent);
        }
        parts_.attachments.follow_activity(*torrent, now);
    }
}

bool Supervisor::awaits_trades(Torrent& torrent, Step step) {
    auto const& files = torrent.files;
    // Waiting would give away what another torrent sells, or would be for pieces that cannot be written.
    bool const is_urgent =
        files.sold_under || !files.access || (files.access->has_ended() && !torrent.status.is_finished);
    return step == Step::detach && !is_urgent && !parts_.attachments.wind_down(torrent);
}

void Supervisor::look_for_seller(Torrent& torrent) {
    auto const sharers = parts_.custody.sharers(torrent);
    auto const seller = std::ranges::find_if(sharers, [&](std::int64_t id) {
        return undercuts(torrent.stance(parts_.settings), torrent.record.money.price.has_value(),
                         parts_.torrents.find(id)->stance(parts_.settings));
    });
    auto const before =
        std::exchange(torrent.files.sold_under, seller == sharers.end() ? std::nullopt : std::optional(*seller));
    if (torrent.files.sold_under && !before) {
        spdlog::warn("{}: {}", torrent.name(), torrent.local_error());
    } else if (before && !torrent.files.sold_under) {
        torrent.files.survey_again(); // nobody has watched its files meanwhile
    }
}

void Supervisor::take_step(Torrent& torrent, Step step) {
    switch (step) {
    case Step::none:
        break;
    case Step::attach:
        return parts_.attachments.attach(torrent);
    case Step::give_access:
        return give_access(torrent);
    case Step::detach:
        return detach(torrent);
    case Step::look:
    case Step::check:
        return parts_.custody.survey(torrent, step == Step::check);
    case Step::move:
        return parts_.custody.move(torrent);
    }
}

void Supervisor::give_access(Torrent& torrent) {
    // libtorrent has a magnet link's metadata as it came, and knows nothing of what the survey found.
    if (auto const live = torrent.handle->torrent_file(); live != torrent.info) {
        if (!torrent.resume_data->have_pieces.none_set() || !have_same_paths(live->files(), torrent.info->files())) {
            return detach(torrent);
        }
        torrent.info = live;
        parts_.attachments.push_files(torrent);
    }
    auto const pieces = torrent.files.clearance->lacks_hashes ? LibtorrentDisk::Pieces::to_be_checked
                                                              : LibtorrentDisk::Pieces::as_in_resume_data;
    parts_.custody.open(torrent);
    parts_.attachments.give_access(torrent, pieces);
}

} // namespace quid::node
