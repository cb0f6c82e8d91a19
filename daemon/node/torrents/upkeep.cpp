// Library: the work that time brings.
#include "quid/daemon/node/torrents/library.hpp"
#include "quid/daemon/node/torrents/placement.hpp"

#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

constexpr auto tick_interval = std::chrono::seconds(1);

/// How much of a free download a crash may cost. A seed's resume data has only its peers to lose.
Duration resume_interval(Torrent const& torrent) {
    return std::chrono::seconds(torrent.is_complete() && !torrent.is_checking() ? 600 : 10);
}

bool is_worth_retrying(Torrent const& torrent, Instant now) {
    std::error_code unreadable;
    auto const room = std::filesystem::space(torrent.record.placement.folder, unreadable).available;
    auto const& error = torrent.status.errc;
    bool const needs_the_user = error && (error.category() == lt::libtorrent_category() || error.value() == ENOENT);
    return !needs_the_user && now - torrent.retried > std::chrono::seconds(15) &&
           std::cmp_greater_equal(room, std::min<std::int64_t>(torrent.left(), 64 << 20));
}

} // namespace

void Library::run(std::stop_token const& stop) {
    auto next_tick = std::chrono::steady_clock::now();
    while (!stop.stop_requested()) {
        {
            std::unique_lock lock(events_mutex_);
            events_waiting_.wait_until(lock, stop, next_tick, [&] { return !events_.empty(); });
        }
        auto const began = std::chrono::steady_clock::now();
        {
            std::scoped_lock const lock(mutex_);
            if (began >= next_tick) {
                next_tick = began + tick_interval;
                tick();
            }
            refresh();
        }
        // However fast events come, requests get their turn.
        std::this_thread::sleep_for(
            std::min<std::chrono::nanoseconds>(4 * (std::chrono::steady_clock::now() - began), tick_interval / 5));
    }
}

void Library::tick() {
    auto const now = wall_clock();
    auto const elapsed = std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - ticked_);
    ticked_ += elapsed;
    ++ticks_;
    lifetime_.running += elapsed;
    configure_network();
    hooks_.reap();
    while (!removed_.empty() && now - removed_.front().second > recently) {
        removed_.pop_front();
    }
    despite_store([&] { advance_moves(Duration(0)); });

    for (auto* const torrent : queue_) {
        // Work that is not urgent is spread over the seconds.
        auto const every = [&](int seconds) { return (ticks_ + torrent->id) % seconds == 0; };
        bool const downloads = torrent->activity == Activity::downloading;
        if (downloads || torrent->activity == Activity::seeding) {
            (downloads ? torrent->totals.downloading : torrent->totals.seeding) += elapsed;
            torrent->totals_unsaved |= every(60);
        }
        if (every(network_.route.loopback_only ? 1 : 15)) {
            dial(*torrent);
        }
        despite_store([&] {
            if (downloads || torrent->has_disk_trouble() || every(torrent->data_missing ? 2 : 10)) {
                watch_drive(*torrent, now);
            }
            enforce_limits(*torrent, now);
            if (torrent->status.need_save_resume && now - torrent->resume_saved > resume_interval(*torrent)) {
                store_.quickly([&] { save_resume_data(*torrent); });
            }
        });
    }
}

void Library::watch_drive(Torrent& torrent, Instant now) {
    if (torrent.record.destination) {
        return;
    }
    bool const missing = data_is_missing(torrent);
    if (torrent.handle && missing) {
        // Its last pieces may have gone to the bare mount point.
        torrent.record.must_verify = !torrent.record.completed;
        release(torrent);
        attach(torrent);
        update(torrent, [](Record&) {});
    } else if (torrent.data_missing && !missing) {
        spdlog::info("The data of {} is back", torrent.name());
        attach(torrent);
    } else if (torrent.has_disk_trouble() && is_worth_retrying(torrent, now)) {
        retry(torrent);
    }
}

void Library::retry(Torrent& torrent) {
    torrent.move_error.clear();
    if (torrent.has_disk_trouble()) {
        torrent.retried = wall_clock();
        torrent.disk_error.clear();
        torrent.handle->clear_error();
        torrent.handle->unset_flags(lt::torrent_flags::upload_mode);
        sample(torrent);
    }
}

void Library::enforce_limits(Torrent& torrent, Instant now) {
    if (torrent.activity != Activity::seeding) {
        return;
    }
    auto const reached = [](auto const& limit, auto value) { return limit && value >= *limit; };
    if (reached(torrent.ratio_limit(settings()), torrent.ratio()) ||
        reached(torrent.idle_limit(settings()), torrent.idle_for(now)) ||
        reached(torrent.time_limit(settings()), torrent.totals.seeding)) {
        update(torrent, [](Record& record) { record.run = RunChoice::seeded_enough; });
        spdlog::info("{} has reached its seeding limit", torrent.name());
        hooks_.run(settings().done_seeding_script_enabled, settings().done_seeding_script, torrent);
    }
}

/// One move runs at a time. Within a drive it takes a moment, so a request waits `patience` to see it done.
void Library::advance_moves(Duration patience) {
    auto const deadline = std::chrono::steady_clock::now() + patience;
    for (;;) {
        if (move_ && move_->outcome.wait_until(deadline) != std::future_status::ready) {
            return;
        }
        if (auto done = std::exchange(move_, std::nullopt)) {
            finish_move(*find(done->id), done->outcome.get());
        }
        auto const next = std::ranges::find_if(queue_, [](Torrent const* torrent) {
            auto const& record = torrent->record;
            return record.destination && drive_is_mounted(record.placement) && drive_is_mounted(*record.destination);
        });
        if (next == queue_.end()) {
            return;
        }
        std::packaged_task<Result<>(std::stop_token)> task([move = Move::of(**next, *(*next)->record.destination)](
                                                               std::stop_token const& stop) { return move.run(stop); });
        auto outcome = task.get_future();
        move_ = RunningMove{(*next)->id, std::move(outcome), std::jthread(std::move(task))};
    }
}

void Library::finish_move(Torrent& torrent, Result<> const& outcome) {
    update(torrent, [&](Record& record) {
        if (outcome) {
            record.placement = *record.destination;
        }
        record.destination.reset();
    });
    torrent.move_error = outcome ? "" : outcome.error().message;
    if (!outcome) {
        spdlog::error("{} stays where it was: {}", torrent.name(), torrent.move_error);
    }
    attach(torrent);
}

} // namespace quid::node
