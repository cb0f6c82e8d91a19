// Supervisor: the work that time brings.
#include "quid/daemon/node/torrents/supervisor.hpp"

#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

/// How much of a free download a crash may cost. A seed's resume data has only its peers to lose.
Duration resume_interval(Torrent const& torrent) {
    return std::chrono::seconds(torrent.is_complete() && !torrent.is_checking() ? 600 : 10);
}

bool is_worth_retrying(Torrent const& torrent, Instant now) {
    auto const& error = torrent.status.errc;
    bool const needs_the_user = error && (error.category() == lt::libtorrent_category() || error.value() == ENOENT);
    return torrent.has_disk_trouble() && !needs_the_user && now - torrent.retried > std::chrono::seconds(15);
}

} // namespace

void Supervisor::tick() {
    auto& books = parts_.books;
    auto const now = wall_clock();
    auto const elapsed = std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - ticked_);
    ticked_ += elapsed;
    ++ticks_;
    books.lifetime.running += elapsed;
    parts_.hooks.reap();

    for (auto* const torrent : parts_.torrents.queue()) {
        // Work that is not urgent is spread over the seconds.
        auto const every = [&](int seconds) { return (ticks_ + torrent->id) % seconds == 0; };
        bool const downloads = torrent->activity == Activity::downloading;
        if (downloads || torrent->activity == Activity::seeding) {
            (downloads ? torrent->totals.downloading : torrent->totals.seeding) += elapsed;
            torrent->totals.has_run = true;
            torrent->totals.idle = downloads ? Duration() : torrent->totals.idle + elapsed;
            torrent->totals_unsaved |= every(torrent->idle_limit(parts_.settings) ? 10 : 60);
        }
        if (every(parts_.network.route.loopback_only ? 1 : 15)) {
            parts_.attachments.dial(*torrent);
        }
        bool const is_in_use = downloads || torrent->status.num_peers > 0;
        if (every(is_in_use || torrent->files.trouble ? 2 : 10)) {
            parts_.custody.watch(*torrent);
        } else if (is_worth_retrying(*torrent, now)) {
            parts_.custody.if_there_is_room(*torrent,
                                            [this](Torrent& waiting) { parts_.attachments.clear_disk_error(waiting); });
        }
        books.despite_store([&] {
            enforce_limits(*torrent);
            if (torrent->status.need_save_resume && now - torrent->resume_saved > resume_interval(*torrent)) {
                books.store.quickly([&] { save_resume_data(*torrent); });
            }
        });
    }
}

void Supervisor::enforce_limits(Torrent& torrent) {
    auto const& settings = parts_.settings;
    if (torrent.activity != Activity::seeding) {
        return;
    }
    auto const reached = [](auto const& limit, auto value) { return limit && value >= *limit; };
    if (reached(torrent.ratio_limit(settings), torrent.ratio()) ||
        reached(torrent.idle_limit(settings), torrent.totals.idle) ||
        reached(torrent.time_limit(settings), torrent.totals.seeding)) {
        parts_.books.update(torrent, [](Record& record) { record.run = RunChoice::seeded_enough; });
        spdlog::info("{} has reached its seeding limit", torrent.name());
        parts_.hooks.run(settings.done_seeding_script_enabled, settings.done_seeding_script, torrent);
    }
}

} // namespace quid::node
