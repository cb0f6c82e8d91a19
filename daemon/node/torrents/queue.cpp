#include "quid/daemon/node/torrents/queue.hpp"

#include "quid/daemon/node/settings/settings.hpp"

namespace quid::node {

Activity QueuePlaces::assign(Torrent const& torrent) {
    if (torrent.is_being_surveyed()) {
        return torrent.files.needs_check && torrent.files.job == FileState::Job::none ? Activity::check_queued
                                                                                      : Activity::checking;
    }
    // More would only make a disk seek.
    constexpr int checks_at_once = 2;
    if (torrent.is_checking() && !torrent.status.errc) {
        bool const reads_all = torrent.status.state == lt::torrent_status::checking_files;
        return !reads_all || checks_++ < checks_at_once ? Activity::checking : Activity::check_queued;
    }
    if (!torrent.is_wanted_running()) {
        return Activity::paused;
    }
    bool const able = torrent.handle && !torrent.offline && !torrent.status.errc;
    if (torrent.is_complete()) {
        return able && (!settings_.seed_queue_enabled || needs_no_place(torrent) ||
                        seeds_++ < settings_.seed_queue_size)
                   ? Activity::seeding
                   : Activity::seed_queued;
    }
    return able && (!settings_.download_queue_enabled || needs_no_place(torrent) ||
                    downloads_++ < settings_.download_queue_size)
               ? Activity::downloading
               : Activity::download_queued;
}

bool QueuePlaces::needs_no_place(Torrent const& torrent) const {
    auto const waiting = torrent.trade.waiting;
    bool const lacks_money =
        waiting != p2p::WaitReason::none && waiting != p2p::WaitReason::sellers_busy && torrent.download_rate() == 0;
    bool const stalled = lacks_money || torrent.idle_for(now_) >= std::chrono::minutes(settings_.queue_stalled_minutes);
    // It has nothing to fetch until the user says so, and must go on selling the rest.
    bool const lacks_only_paid_pieces = !torrent.is_complete() && torrent.trade.paid_bytes_missing > 0 &&
                                        torrent.trade.paid_bytes_missing >= torrent.left();
    return torrent.record.run == RunChoice::forced || torrent.files.is_played || torrent.awaits_arrival() ||
           lacks_only_paid_pieces || (settings_.queue_stalled_enabled && torrent.is_running() && stalled);
}

} // namespace quid::node
