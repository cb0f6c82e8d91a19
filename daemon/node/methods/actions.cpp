// The methods that change torrents.
#include "quid/daemon/node/methods/methods.hpp"
#include "quid/daemon/node/torrents/placement.hpp"

#include <nlohmann/json.hpp>

#include <set>

namespace quid::node {
namespace {

using Reply = Result<rpc::Json>;

/// A seeding limit that the torrent has already reached would stop it again at once.
void lift_reached_limits(Torrent const& torrent, Settings const& settings, Limits& limits) {
    if (auto const ratio = torrent.ratio_limit(settings); ratio && torrent.ratio() >= *ratio) {
        limits.ratio_mode = LimitMode::unlimited;
    }
    if (auto const time = torrent.time_limit(settings); time && torrent.totals.seeding >= *time) {
        limits.time_mode = LimitMode::unlimited;
    }
}

template <RunChoice Choice>
Reply start_torrents(Library& library, rpc::Value const& arguments) {
    auto const torrents = select_torrents(library, arguments);
    std::ranges::for_each(torrents, [&](Torrent* torrent) { library.retry(*torrent); });
    library.change(torrents, [&](Torrent const& torrent, Record& record) {
        if (std::exchange(record.run, Choice) == RunChoice::seeded_enough) {
            lift_reached_limits(torrent, library.settings(), record.limits);
        }
    });
    return rpc::Json();
}

Reply stop_torrents(Library& library, rpc::Value const& arguments) {
    library.change(select_torrents(library, arguments), [](Torrent const& torrent, Record& record) {
        record.run = torrent.is_wanted_running() ? RunChoice::paused : record.run;
    });
    return rpc::Json();
}

Reply verify_torrents(Library& library, rpc::Value const& arguments) {
    library.change(select_torrents(library, arguments), [](Torrent const& torrent, Record& record) {
        record.must_verify = torrent.info != nullptr;
        if (!data_is_missing(torrent) || record.destination) {
            return;
        }
        if (!drive_is_mounted(record.placement)) {
            throw rpc::BadArgument(fmt::format("the drive at {} is not mounted: mount it, or name a new place for {}",
                                               record.placement.mount_point, torrent.name()));
        }
        or_throw(place_in(record.placement, torrent.record.placement.folder));
        record.has_data = false;
    });
    return rpc::Json();
}

Reply reannounce_torrents(Library& library, rpc::Value const& arguments) {
    for (auto const* const torrent : select_torrents(library, arguments)) {
        if (torrent->is_running()) {
            torrent->handle->force_reannounce(0, -1, lt::torrent_handle::ignore_min_interval);
            torrent->handle->force_dht_announce();
        }
    }
    return rpc::Json();
}

Reply remove_torrents(Library& library, rpc::Value const& arguments) {
    auto const with_data = arguments.find("delete-local-data");
    Reply reply = rpc::Json();
    for (auto* const torrent : select_torrents(library, arguments)) {
        if (auto removed = library.remove(*torrent, with_data && with_data->flag()); !removed) {
            reply = tl::unexpected(std::move(removed).error());
        }
    }
    return reply;
}

void require_settled(Torrent const& torrent) {
    if (torrent.record.destination) {
        throw rpc::BadArgument(torrent.name() + " is still being moved: try again when that is done");
    }
}

void move_to(Placement destination, Torrent const& torrent, Record& record) {
    require_settled(torrent);
    if (torrent.data_missing) {
        throw rpc::BadArgument(fmt::format("{} cannot be moved, as {}", torrent.name(), torrent.local_error()));
    }
    or_throw(Move::of(torrent, destination).check());
    record.destination = std::move(destination);
}

/// A move that failed at once is the request's failure.
Reply outcome_of_moves(Library::Selection const& torrents, rpc::Json reply = {}) {
    for (auto const* const torrent : torrents) {
        if (!torrent->record.destination && !torrent->move_error.empty()) {
            return fail("{}", torrent->move_error);
        }
    }
    return reply;
}

Reply locate_torrents(Library& library, Library::Selection const& torrents, rpc::Value const& location, bool move) {
    auto const folder = absolute_path(location);
    std::ranges::for_each(torrents, [](Torrent* torrent) { torrent->move_error.clear(); });
    library.change(torrents, [&](Torrent const& torrent, Record& record) {
        require_settled(torrent);
        auto placement = record.placement;
        or_throw(place_in(placement, folder));
        if (move && torrent.info) {
            move_to(std::move(placement), torrent, record);
        } else {
            record.placement = std::move(placement);
        }
    });
    return outcome_of_moves(torrents);
}

Reply set_location(Library& library, rpc::Value const& arguments) {
    auto const move = arguments.find("move");
    return locate_torrents(library, select_torrents(library, arguments), arguments["location"], move && move->flag());
}

Reply rename_path(Library& library, rpc::Value const& arguments) {
    auto const torrents = select_torrents(library, arguments);
    if (torrents.size() != 1) {
        return fail("torrent-rename-path needs exactly one torrent");
    }
    auto const path = arguments["path"].text();
    auto const name = arguments["name"].text();
    QUID_TRY(placement, with_renamed(*torrents.front(), path, name));
    library.change(torrents, [&](Torrent const& torrent, Record& record) { move_to(placement, torrent, record); });
    return outcome_of_moves(torrents, {{"id", torrents.front()->id}, {"path", path}, {"name", name}});
}

/// The chosen torrents keep their order among themselves.
void move_in_queue(Library& library, Library::Selection const& torrents, std::size_t position) {
    std::set const chosen(torrents.begin(), torrents.end());
    Library::Selection movers;
    Library::Selection queue;
    std::ranges::partition_copy(library.queue(), std::back_inserter(movers), std::back_inserter(queue),
                                [&](Torrent* each) { return chosen.contains(each); });
    queue.insert(queue.begin() + std::min(position, queue.size()), movers.begin(), movers.end());
    library.reorder(std::move(queue));
}

template <bool Top>
Reply move_to_end(Library& library, rpc::Value const& arguments) {
    move_in_queue(library, select_torrents(library, arguments), Top ? 0 : library.queue().size());
    return rpc::Json();
}

template <bool Up>
Reply move_one_place(Library& library, rpc::Value const& arguments) {
    auto const torrents = select_torrents(library, arguments);
    std::set const chosen(torrents.begin(), torrents.end());
    auto queue = library.queue();
    for (std::size_t step = 1; step < queue.size(); ++step) {
        auto& mover = queue[Up ? step : queue.size() - 1 - step];
        auto& passed = queue[Up ? step - 1 : queue.size() - step];
        if (chosen.contains(mover) && !chosen.contains(passed)) {
            std::swap(mover, passed);
        }
    }
    library.reorder(std::move(queue));
    return rpc::Json();
}

Reply set_torrents(Library& library, rpc::Json const& request) {
    auto const resolved = with_peers_resolved(request, library.route());
    rpc::Value const arguments(resolved);
    auto const position = arguments.find("queuePosition");
    auto const place = position ? position->integer() : 0;
    auto const location = arguments.find("location");
    if (location) {
        std::ignore = absolute_path(*location); // refused before anything changes
    }

    auto const lock = library.enter();
    auto const torrents = select_torrents(library, arguments);
    library.change(torrents, [&](Torrent const& torrent, Record& record) {
        read_choices(arguments, {"ids", "queuePosition", "location"}, torrent, record);
    });
    if (position) {
        move_in_queue(library, torrents, place);
    }
    return location ? locate_torrents(library, torrents, *location, true) : rpc::Json();
}

} // namespace

void add_action_methods(rpc::Methods& methods, Library& library) {
    methods.add("torrent-set", [&](rpc::Json const& request) { return set_torrents(library, request); });
    methods.add("torrent-start", locked(library, start_torrents<RunChoice::queued>));
    methods.add("torrent-start-now", locked(library, start_torrents<RunChoice::forced>));
    methods.add("torrent-stop", locked(library, stop_torrents));
    methods.add("torrent-verify", locked(library, verify_torrents));
    methods.add("torrent-reannounce", locked(library, reannounce_torrents));
    methods.add("torrent-remove", locked(library, remove_torrents));
    methods.add("torrent-set-location", locked(library, set_location));
    methods.add("torrent-rename-path", locked(library, rename_path));
    methods.add("queue-move-top", locked(library, move_to_end<true>));
    methods.add("queue-move-bottom", locked(library, move_to_end<false>));
    methods.add("queue-move-up", locked(library, move_one_place<true>));
    methods.add("queue-move-down", locked(library, move_one_place<false>));
}

} // namespace quid::node
