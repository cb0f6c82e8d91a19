// Attachments: taking in what libtorrent reports.
#include "quid/base/text.hpp"
#include "quid/daemon/node/torrents/attachments.hpp"

#include <libtorrent/alert_types.hpp>
#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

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
        torrent.free_received = torrent.touched;
        totals.note_activity(torrent.touched);
    }
    if (up > 0) {
        torrent.free_sent = torrent.touched;
        totals.note_activity(torrent.touched);
    }
    torrent.totals_unsaved |= down > 0 || up > 0;
}

} // namespace

/// libtorrent scrapes from each of its addresses and for each hash. One answer speaks for all.
void Attachments::listen_for_scrapes(lt::alert const& alert) {
    auto const note = [&](lt::tracker_alert const& about, std::function<void(Scrape&)> change) {
        inbox_.post({about.handle,
                     [this, url = std::string(about.tracker_url()), change = std::move(change)](Torrent& torrent) {
                         scrapes_.edit(torrent.id, url, change);
                         torrent.touched = wall_clock();
                     }});
    };
    if (auto const* const reply = lt::alert_cast<lt::scrape_reply_alert>(&alert)) {
        note(*reply, [counts = SwarmCounts{reply->complete, reply->incomplete}](Scrape& scrape) {
            bool const has_answer = scrape.phase == Scrape::Phase::resting && scrape.problem.empty();
            if (!has_answer || counts.seeders > scrape.counts.seeders) {
                scrape.succeed(counts);
            }
        });
    } else if (auto const* const failed = lt::alert_cast<lt::scrape_failed_alert>(&alert);
               failed != nullptr && failed->error != lt::errors::announce_skipped) {
        note(*failed, [error = failed->error](Scrape& scrape) {
            if (scrape.phase == Scrape::Phase::under_way) {
                scrape.fail({error.message(), ErrorKind::try_again}, error == lt::errors::timed_out);
            }
        });
    }
}

void Attachments::listen(lt::alert const& alert) {
    listen_for_scrapes(alert);
    auto const post = [&](lt::torrent_handle const& handle, std::function<void(Torrent&)> take_in) {
        inbox_.post({handle, std::move(take_in)});
    };
    if (auto const* const failed = lt::alert_cast<lt::file_error_alert>(&alert)) {
        if (failed->error == boost::asio::error::operation_aborted) {
            return; // its files are being taken from it
        }
        std::string_view const file = failed->filename();
        auto text = fmt::format("cannot use {}: {}", file.empty() ? "its files" : file, failed->error.message());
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
                 if (auto* const other = find(rival)) {
                     on_duplicate_(torrent, *other, *info);
                 }
             });
    } else if (auto const* const refusal = lt::alert_cast<lt::tracker_error_alert>(&alert)) {
        spdlog::debug("{}: tracker: {} {}", refusal->torrent_name(), refusal->error.message(),
                      refusal->failure_reason());
        auto const reason = printable(std::string_view(refusal->failure_reason()).substr(0, 500));
        post(refusal->handle,
             [url = std::string(refusal->tracker_url()), reason,
              announce = std::pair(lt::tcp::endpoint(refusal->local_endpoint), refusal->version)](Torrent& torrent) {
                 auto& last = torrent.tracker_replies[url];
                 last.time = torrent.touched = wall_clock();
                 last.refusal = reason.empty() ? last.refusal : reason;
                 last.accepted.erase(announce);
             });
    } else if (auto const* const reply = lt::alert_cast<lt::tracker_reply_alert>(&alert)) {
        post(reply->handle,
             [url = std::string(reply->tracker_url()), peers = reply->num_peers,
              announce = std::pair(lt::tcp::endpoint(reply->local_endpoint), reply->version)](Torrent& torrent) {
                 auto& last = torrent.tracker_replies[url];
                 last.time = torrent.touched = wall_clock();
                 last.peers = peers;
                 last.refusal.clear();
                 last.accepted.insert(announce);
             });
    } else if (auto const* const change = lt::alert_cast<lt::state_changed_alert>(&alert)) {
        post(change->handle, [](Torrent&) {});
    } else if (auto const* const incoming = lt::alert_cast<lt::incoming_connection_alert>(&alert)) {
        if (incoming->socket_type == lt::socket_type_t::tcp) {
            finder_.hear_connection(incoming->endpoint.address());
        }
    } else if (alert.type() == lt::listen_failed_alert::alert_type) {
        spdlog::warn(alert.message());
    } else if (alert.type() == lt::portmap_alert::alert_type) {
        spdlog::info(alert.message());
    }
}

void Attachments::post_metadata(lt::torrent_handle const& handle, std::string metadata) {
    inbox_.post(
        {handle, [this, metadata = std::move(metadata)](Torrent& torrent) { on_metadata_(torrent, metadata); }});
}

void Attachments::sample_changed() {
    for (auto& status : engine_->changed_statuses()) {
        if (auto* const torrent = find(status.handle)) {
            absorb(*torrent, std::move(status));
        }
    }
}

void Attachments::sample(Torrent& torrent) {
    absorb(torrent, torrent.handle->status(lt::torrent_handle::query_accurate_download_counters));
}

void Attachments::absorb(Torrent& torrent, lt::torrent_status status) {
    auto& totals = torrent.totals;
    torrent.touched = wall_clock();
    count_free_bytes(torrent, status);
    torrent.status = std::move(status);
    if (torrent.files.access && torrent.status.state != lt::torrent_status::checking_resume_data) {
        auto const wanted = torrent.status.total_wanted;
        auto const done = torrent.status.is_finished ? wanted : std::min(torrent.status.total_wanted_done, wanted);
        torrent.totals_unsaved |= totals.wanted != wanted || totals.wanted_done != done;
        totals.wanted = wanted;
        totals.wanted_done = done;
    }
    incoming_peer_seen_ = incoming_peer_seen_ || torrent.status.has_incoming;
}

} // namespace quid::node
