// Custody: the way from the folder for incomplete files to the final one.
#include "quid/daemon/node/files/arriving.hpp"
#include "quid/daemon/node/files/survey.hpp"
#include "quid/daemon/node/torrents/custody.hpp"
#include "quid/daemon/node/torrents/placement.hpp"

#include <libtorrent/torrent_info.hpp>
#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

constexpr auto arrival_pause = std::chrono::seconds(5);
/// A move that fails has cost the torrent its peers and the drives their work, so its pauses double, to 85 minutes.
constexpr int most_arrival_doublings = 10;

void put_off_arrival(Torrent& torrent, Error const& cause, std::chrono::seconds pause) {
    auto message = fmt::format("it is downloaded, but cannot be moved from {} to {} yet: {}",
                               torrent.record.placement.folder, final_site(torrent.record).folder, cause.message);
    if (torrent.arrival.error.empty()) {
        spdlog::warn("{}: {}", torrent.name(), message);
    }
    if (std::exchange(torrent.arrival.error, message) != message) {
        torrent.touched = wall_clock();
    }
    torrent.arrival.next_try = std::chrono::steady_clock::now() + pause;
}

} // namespace

struct Custody::ArrivalPlan {
    Site site;
    std::map<int, std::string> paths;

    static Result<ArrivalPlan> make(Move const& move, Site const& site, std::vector<bool> const& wanted) {
        if (!is_mount_point(site.mount_point)) {
            return fail("the drive at {} is not mounted", site.mount_point);
        }
        QUID_TRY(prepared, prepare_site(site.folder));
        QUID_TRY(new_paths, paths_on_arrival(move, wanted));
        return ArrivalPlan{std::move(prepared), std::move(new_paths)};
    }
};

bool Custody::takes_final_folder(Torrent& torrent, std::string const& folder, Survey const& survey) {
    auto& record = torrent.record;
    auto const has_bytes = [](auto const& entry) { return entry.second.stamp.size > 0; };
    bool const has_data = survey.trouble ? survey.trouble->kind == Trouble::Kind::conflict
                                         : std::ranges::any_of(survey.holdings, has_bytes);
    if (has_data && folder == record.final_folder) {
        record.placement = at_site(record.placement, final_site(record));
        set_final_site(record, final_site(record));
        return true;
    }
    torrent.arrival.searched_folder = folder;
    torrent.files.survey_again();
    announce(torrent);
    return false;
}

/// The plan is made on the final drive, so that the torrent goes on seeding if that one hangs.
void Custody::arrive(Torrent& torrent) {
    auto const& record = torrent.record;
    auto const site = final_site(record);
    torrent.arrival.is_being_planned = true;
    drives_[site.mount_point].run(
        Drive::make_queue(), JobKind::alone,
        [this, site, move = move_of(torrent, at_site(record.placement, site)), origin = encode(record.placement),
         wanted = torrent.wanted_files()] {
            inbox_.post(
                {move.torrent, [this, site, origin, plan = ArrivalPlan::make(move, site, wanted)](Torrent& planned) {
                     planned.arrival.is_being_planned = false;
                     if (planned.awaits_arrival() && encode(planned.record.placement) == origin &&
                         final_site(planned.record).folder == site.folder) {
                         take_arrival_plan(planned, plan);
                     }
                 }});
        });
}

void Custody::take_arrival_plan(Torrent& torrent, Result<ArrivalPlan> const& plan) {
    if (!plan) {
        return put_off_arrival(torrent, plan.error(), arrival_pause);
    }
    torrent.arrival.next_try = std::chrono::steady_clock::now() + arrival_pause; // in case the store is full
    books_.update(torrent,
                  [&](Record& record) { record.destination = at_site(with_paths(torrent, plan->paths), plan->site); });
    torrent.arrival.is_moving = true;
    torrent.arrival.error.clear();
    torrent.move_error.clear();
    torrent.files.survey_again();
}

bool Custody::ends_arrival(Torrent& torrent, Result<> const& outcome) {
    auto& arrival = torrent.arrival;
    bool const was_arrival = std::exchange(arrival.is_moving, false);
    if (outcome) {
        arrival = {.is_being_planned = arrival.is_being_planned};
    } else if (was_arrival) {
        put_off_arrival(torrent, outcome.error(),
                        arrival_pause * (1 << std::min(arrival.failed_moves++, most_arrival_doublings)));
    }
    return was_arrival;
}

} // namespace quid::node
