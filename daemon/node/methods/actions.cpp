// The methods that change torrents.
#include "quid/daemon/node/methods/methods.hpp"

#include <set>

namespace quid::node {
namespace {

using api::Act;
using api::Action;
using Done = Result<api::Nothing>;

/// A seeding limit that the torrent has already reached would stop it again at once.
void lift_reached_limits(Torrent const& torrent, Settings const& settings, Limits& limits) {
    if (auto const ratio = torrent.ratio_limit(settings); ratio && torrent.ratio() >= *ratio) {
        limits.ratio_mode = LimitMode::unlimited;
    }
    if (auto const time = torrent.time_limit(settings); time && torrent.totals.seeding >= *time) {
        limits.time_mode = LimitMode::unlimited;
    }
}

template <Action What>
Done start_torrents(Library& library, Act<What> const& request) {
    auto const torrents = select_torrents(library.torrents(), request.torrents);
    std::ranges::for_each(torrents, [&](Torrent* torrent) { library.retry(*torrent); });
    library.adjust(torrents, [&](Torrent const& torrent, Record& record) {
        bool const skips_queue = What == Action::start_now || record.is_seedbox_choice;
        if (std::exchange(record.run, skips_queue ? RunChoice::forced : RunChoice::queued) ==
            RunChoice::seeded_enough) {
            lift_reached_limits(torrent, library.settings(), record.limits);
        }
    });
    return {};
}

Done stop_torrents(Library& library, Act<Action::stop> const& request) {
    library.adjust(select_torrents(library.torrents(), request.torrents), [](Torrent const& torrent, Record& record) {
        record.run = torrent.is_wanted_running() ? RunChoice::paused : record.run;
    });
    return {};
}

Done reannounce_torrents(Library& library, Act<Action::reannounce> const& request) {
    for (auto* const torrent : select_torrents(library.torrents(), request.torrents)) {
        if (torrent->is_running()) {
            torrent->handle->force_reannounce(0, -1, lt::torrent_handle::ignore_min_interval);
            torrent->handle->force_dht_announce();
            library.finder().reannounce(*torrent);
        }
    }
    return {};
}

/// The chosen torrents keep their order among themselves.
void move_in_queue(Library& library, Library::Selection const& torrents, std::size_t position) {
    std::set const chosen(torrents.begin(), torrents.end());
    Library::Selection movers;
    Library::Selection queue;
    std::ranges::partition_copy(library.torrents().queue(), std::back_inserter(movers), std::back_inserter(queue),
                                [&](Torrent* each) { return chosen.contains(each); });
    queue.insert(queue.begin() + std::min(position, queue.size()), movers.begin(), movers.end());
    library.reorder(std::move(queue));
}

template <Action What>
Done move_to_end(Library& library, Act<What> const& request) {
    move_in_queue(library, select_torrents(library.torrents(), request.torrents),
                  What == Action::queue_top ? 0 : library.torrents().queue().size());
    return {};
}

template <Action What>
Done move_one_place(Library& library, Act<What> const& request) {
    auto const torrents = select_torrents(library.torrents(), request.torrents);
    std::set const chosen(torrents.begin(), torrents.end());
    constexpr bool up = What == Action::queue_up;
    auto queue = library.torrents().queue();
    for (std::size_t step = 1; step < queue.size(); ++step) {
        auto& mover = queue[up ? step : queue.size() - 1 - step];
        auto& passed = queue[up ? step - 1 : queue.size() - step];
        if (chosen.contains(mover) && !chosen.contains(passed)) {
            std::swap(mover, passed);
        }
    }
    library.reorder(std::move(queue));
    return {};
}

Done set_torrents(Library& library, api::SetTorrents const& request) {
    auto const choices = checked(request.choices, library.route());
    auto const folder =
        request.location
            ? std::optional(api::absolute_path(*request.location, api::key_of(&api::SetTorrents::location)))
            : std::nullopt;

    auto lock = library.enter();
    auto const torrents = select_torrents(library.torrents(), request.torrents);
    library.change(torrents, [&](Torrent const& torrent, Record& record) { apply_choices(choices, torrent, record); });
    if (request.queue_position) {
        move_in_queue(library, torrents, *request.queue_position);
    }
    lock.unlock();
    if (folder) {
        QUID_CHECK(move_torrents(library, request.torrents, *folder));
    }
    return {};
}

} // namespace

void add_action_methods(rpc::Methods& methods, Library& library) {
    methods.add<api::SetTorrents>([&](auto const& request) { return set_torrents(library, request); });
    add_locked(methods, library, start_torrents<Action::start>);
    add_locked(methods, library, start_torrents<Action::start_now>);
    add_locked(methods, library, stop_torrents);
    add_locked(methods, library, reannounce_torrents);
    add_locked(methods, library, move_to_end<Action::queue_top>);
    add_locked(methods, library, move_to_end<Action::queue_bottom>);
    add_locked(methods, library, move_one_place<Action::queue_up>);
    add_locked(methods, library, move_one_place<Action::queue_down>);
}

} // namespace quid::node
