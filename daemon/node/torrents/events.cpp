// Library: taking in what libtorrent and trading report, and acting on it.
#include "quid/base/text.hpp"
#include "quid/daemon/node/torrents/library.hpp"
#include "quid/daemon/node/torrents/queue.hpp"
#include "quid/p2p/plugin/trading.hpp"

#include <libtorrent/alert_types.hpp>
#include <libtorrent/torrent_info.hpp>
#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

bool have_same_paths(lt::file_storage const& one, lt::file_storage const& other) {
    for (auto const file : one.file_range()) {
        if (!one.pad_file_at(file) && one.file_path(file) != other.file_path(file)) {
            return false;
        }
    }
    return true;
}

/// libtorrent's counters start again whenever a torrent resumes.
void count_free_bytes(Torrent& torrent, lt::torrent_status const& now) {
    auto const& before = torrent.status;
    auto& totals = torrent.totals;
    bool const restarted = now.total_payload_download < before.total_payload_download ||
                           now.total_payload_upload < before.total_payload_upload;
    auto const growth = [&](std::int64_t lt::torrent_status::* counter) {
        return std::max<std::int64_t>(now.*counter - (restarted ? 0 : before.*counter), 0);
    };
    using Status = lt::torrent_status;
    auto const down = growth(&Status::total_payload_download);
    auto const up = growth(&Status::total_payload_upload);
    auto const corrupt = growth(&Status::total_failed_bytes);
    totals.free_downloaded =
        std::max<std::int64_t>(totals.free_downloaded + down - corrupt - growth(&Status::total_redundant_bytes), 0);
    totals.free_uploaded += up;
    totals.corrupt += corrupt;
    if (down > 0) {
        totals.last_active = torrent.free_received = torrent.touched;
    }
    if (up > 0) {
        totals.last_active = torrent.free_sent = torrent.touched;
    }
    torrent.totals_unsaved |= down > 0 || up > 0;
}

} // namespace

void Library::listen(lt::alert const& alert) {
    if (auto const* const failed = lt::alert_cast<lt::file_error_alert>(&alert)) {
        std::string_view const file = failed->filename();
        auto text =
            fmt::format("cannot use {}: {}", file.empty() ? "its files" : file,
                        failed->error.value() == EFAULT ? "the disk is full or failing" : failed->error.message());
        post(failed->handle, [text = std::move(text)](Torrent& torrent) {
            // The first error is the cause, and hundreds follow from it.
            if (torrent.disk_error.empty()) {
                torrent.disk_error = text;
                spdlog::error("{}: {}", torrent.name(), text);
            }
        });
    } else if (auto const* const conflict = lt::alert_cast<lt::torrent_conflict_alert>(&alert)) {
        post(conflict->handle,
             [this, rival = conflict->conflicting_torrent, info = conflict->metadata](Torrent& torrent) {
                 if (auto const other = by_handle_.find(rival); other != by_handle_.end()) {
                     resolve_conflict(torrent, *other->second, *info);
                 }
             });
    } else if (auto const* const refusal = lt::alert_cast<lt::tracker_error_alert>(&alert)) {
        spdlog::debug("{}: tracker: {} {}", refusal->torrent_name(), refusal->error.message(),
                      refusal->failure_reason());
        auto const reason = printable(std::string_view(refusal->failure_reason()).substr(0, 500));
        post(refusal->handle, [url = std::string(refusal->tracker_url()), reason](Torrent& torrent) {
            torrent.tracker_replies[url].time = wall_clock();
            torrent.tracker_error = reason.empty() ? torrent.tracker_error : reason;
        });
    } else if (auto const* const reply = lt::alert_cast<lt::tracker_reply_alert>(&alert)) {
        post(reply->handle, [url = std::string(reply->tracker_url()), peers = reply->num_peers](Torrent& torrent) {
            torrent.tracker_replies[url] = {wall_clock(), peers};
            torrent.tracker_error.clear();
        });
    } else if (auto const* const change = lt::alert_cast<lt::state_changed_alert>(&alert)) {
        post(change->handle, [](Torrent&) {});
    } else if (alert.type() == lt::listen_failed_alert::alert_type) {
        spdlog::warn(alert.message());
    } else if (alert.type() == lt::portmap_alert::alert_type) {
        spdlog::info(alert.message());
    }
}

/// Wakes the upkeep thread, which calls `event` if the torrent is still there.
void Library::post(lt::torrent_handle const& handle, std::function<void(Torrent&)> event) {
    std::scoped_lock const lock(events_mutex_);
    events_.emplace_back(handle, std::move(event));
    events_waiting_.notify_one();
}

void Library::refresh() {
    decltype(events_) events;
    {
        std::scoped_lock const lock(events_mutex_);
        events.swap(events_);
    }
    for (auto const& event : events) {
        if (auto const found = by_handle_.find(event.first); found != by_handle_.end()) {
            despite_store([&] { event.second(*found->second); });
        }
    }
    for (auto& status : session_->changed_statuses()) {
        if (auto const found = by_handle_.find(status.handle); found != by_handle_.end()) {
            absorb(*found->second, std::move(status));
        }
    }
    auto const trades = trading().statuses();
    auto const now = wall_clock();
    for (auto* const torrent : queue_) {
        if (auto const trade = trades.find(torrent->record.key); trade != trades.end()) {
            auto const moved = torrent->downloaded() + torrent->uploaded();
            auto const waited = std::exchange(torrent->trade, trade->second).waiting;
            if (torrent->is_running() && moved != torrent->downloaded() + torrent->uploaded()) {
                torrent->totals.last_active = torrent->touched = now;
            } else if (waited != torrent->trade.waiting) {
                torrent->touched = now;
            }
        }
        despite_store([&] { review(*torrent); });
    }
    schedule();
    despite_store([&] { save_totals(); });
    refreshed_ = std::chrono::steady_clock::now();
}

void Library::sample(Torrent& torrent) {
    absorb(torrent, torrent.handle->status(lt::torrent_handle::query_accurate_download_counters));
}

void Library::absorb(Torrent& torrent, lt::torrent_status status) {
    auto& totals = torrent.totals;
    torrent.touched = wall_clock();
    count_free_bytes(torrent, status);
    torrent.status = std::move(status);
    if (torrent.info && torrent.status.state != lt::torrent_status::checking_resume_data) {
        auto const wanted = torrent.status.total_wanted;
        auto const done = torrent.status.is_finished ? wanted : std::min(torrent.status.total_wanted_done, wanted);
        torrent.totals_unsaved |= totals.wanted != wanted || totals.wanted_done != done;
        totals.wanted = wanted;
        totals.wanted_done = done;
    }
    incoming_peer_seen_ = incoming_peer_seen_ || torrent.status.has_incoming;
}

/// Each step is made again at the next refresh if the store fails.
void Library::review(Torrent& torrent) {
    if (torrent.handle && !torrent.info && torrent.status.has_metadata) {
        auto const live = torrent.handle->torrent_file();
        adopt_metadata(torrent, *live);
        // For a magnet link, libtorrent does not tell apart files whose names are the same once shortened.
        if (torrent.handle &&
            (!torrent.record.files.empty() || !have_same_paths(live->files(), torrent.info->files()))) {
            torrent.record.must_verify = true;
            release(torrent);
            attach(torrent);
        } else if (torrent.handle) {
            torrent.info = live;
            sample(torrent);
        }
    }
    if (!torrent.handle || !torrent.info || torrent.status.state == lt::torrent_status::checking_resume_data) {
        return;
    }
    if (torrent.record.must_verify) {
        torrent.handle->force_recheck();
        sample(torrent);
        torrent.record.must_verify = false;
        store_.durably([&] {
            store_.save(torrent.id, torrent.record);
            store_.save_resume_data(torrent.id, {});
        });
        return;
    }
    if (!torrent.is_checking() && torrent.is_complete() && !torrent.record.completed) {
        // Nobody hears of the completion before it would survive a crash.
        session_->flush(*torrent.handle);
        store_.quickly([&] { save_resume_data(torrent); });
        update(torrent, [](Record& record) { record.completed = wall_clock(); });
        torrent.started = wall_clock();
        if (torrent.downloaded() > 0) {
            spdlog::info("Completed {}", torrent.name());
            hooks_.run(settings().done_script_enabled, settings().done_script, torrent);
        }
    } else if (!torrent.is_checking() && !torrent.is_complete() && torrent.record.completed) {
        update(torrent, [](Record& record) { record.completed.reset(); });
    }
    if (std::error_code error;
        !torrent.record.has_data && torrent.totals.wanted_done > 0 && exists(torrent.root(), error)) {
        update(torrent, [](Record& record) { record.has_data = true; });
    }
}

void Library::schedule() {
    auto const now = wall_clock();
    QueuePlaces places(settings(), now);
    std::size_t position = 0;
    for (auto* const torrent : queue_) {
        torrent->offline = offline_;
        auto const activity = places.assign(*torrent);
        if (torrent->activity != activity || torrent->position != position) {
            torrent->touched = now;
        }
        torrent->activity = activity;
        torrent->position = position++;

        bool const only_checks = activity == Activity::checking;
        bool const run = only_checks || activity == Activity::downloading || activity == Activity::seeding;
        bool const loading = torrent->status.state == lt::torrent_status::checking_resume_data;
        if (!torrent->handle || run == torrent->is_running() || (only_checks && loading)) {
            continue;
        }
        sample(*torrent);
        if (run) {
            // After a check it stops by itself, so that it meets no peer before the queue lets it.
            auto const stop = lt::torrent_flags::stop_when_ready;
            torrent->handle->set_flags(only_checks ? stop : lt::torrent_flags_t(), stop);
            torrent->handle->resume();
            torrent->started = now;
        } else {
            torrent->handle->pause();
        }
        sample(*torrent);
        dial(*torrent);
    }
}

/// A total that anyone has seen is already stored.
void Library::save_totals() {
    if (std::ranges::none_of(queue_, &Torrent::totals_unsaved)) {
        return;
    }
    store_.quickly([&] {
        for (auto const* const torrent : queue_) {
            if (torrent->totals_unsaved) {
                store_.save(torrent->id, torrent->totals);
            }
        }
        store_.save(lifetime_);
    });
    std::ranges::for_each(queue_, [](Torrent* torrent) { torrent->totals_unsaved = false; });
    if (!std::exchange(store_error_, "").empty()) {
        spdlog::info("The torrent store can be written again");
    }
}

/// For the daemon's own changes, which libtorrent need not be told.
void Library::update(Torrent& torrent, std::function<void(Record&)> const& edit) {
    auto record = torrent.record;
    edit(record);
    store_.durably([&] { store_.save(torrent.id, record); });
    torrent.record = std::move(record);
    torrent.touched = wall_clock();
}

/// A full disk must not stop the daemon.
void Library::despite_store(std::function<void()> const& work) {
    try {
        work();
    } catch (std::runtime_error const& error) {
        if (std::exchange(store_error_, error.what()) != store_error_) {
            spdlog::error("Cannot write to {}, and will try again: {}", folder().string(), store_error_);
        }
    }
}

} // namespace quid::node
