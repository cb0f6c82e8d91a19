#include "quid/simnet/swarm/world.hpp"

#include "quid/base/text.hpp"

namespace quid::sim {

World::World(Scenario const& plan, std::uint64_t seed) : scenario(plan), dice(seed), cast(plan, dice) {
    for (auto& record : cast.peers) {
        auto& peer = peers.emplace_back(*this, peers.size(), record, dice.fork());
        during_run(record.arrived, [&peer] { peer.arrive(); });
    }
    for (auto const& record : cast.torrents) {
        auto& torrent = torrents.emplace_back(Torrent{torrents.size(), plan.torrents[record.group]});
        for (auto const id : cast.publishers[torrent.index]) {
            during_run(std::max(record.published, cast.peers[id].arrived),
                       [&peer = peers[id], &torrent] { peer.publish(torrent); });
        }
    }
    for (auto const& strike : cast.strikes) {
        during_run(strike.time, [this, strike] { peers[strike.peer].suffer(strike.kind, strike.lasts); });
    }
    if (plan.is_traced) {
        trace.emplace();
        during_run({}, [this] { look_for_waits(); });
    }
}

void World::look_for_waits() {
    constexpr Duration step{100};
    auto const now = clock.elapsed();
    auto& waits = trace.value().waits;
    for (auto const& peer : peers) {
        auto const wait = peer.wait();
        if (!wait) {
            continue;
        }
        auto const last = last_waits_.find(peer.id);
        if (last != last_waits_.end()) {
            if (auto& before = waits[last->second];
                before.until == now && before.cause == wait->cause && before.torrent == wait->torrent) {
                before.until += step;
                continue;
            }
        }
        last_waits_[peer.id] = waits.size();
        waits.push_back({wait->peer, wait->torrent, wait->cause, now, now + step});
    }
    during_run(step, [this] { look_for_waits(); });
}

World::~World() {
    // Events hold parts of the peers.
    clock.clear();
}

void World::during_run(Duration delay, Clock::Event event) {
    if (clock.elapsed() + delay <= scenario.duration) {
        clock.after(delay, [this, event = std::move(event)] {
            if (is_running_) {
                event();
            }
        });
    }
}

void World::run(Progress const& progress) {
    double planned_bytes = 0;
    for (auto const& plan : scenario.classes) {
        planned_bytes += static_cast<double>(plan.count * std::min(plan.downloads, torrents.size())) *
                         static_cast<double>(std::ranges::max(scenario.torrents, {}, &TorrentGroup::bytes).bytes());
    }
    auto const goes_on = [&] { return downloaders > 0 || scenario.curious_bank; };
    take_sample();
    while (goes_on() && clock.elapsed() < scenario.duration) {
        auto const next_sample = Clock::start + std::min(clock.elapsed() + scenario.sample_interval, scenario.duration);
        while (goes_on() && clock.step(next_sample)) {
        }
        take_sample();
        if (progress) {
            progress(std::max(seconds_in(clock.elapsed()) / seconds_in(scenario.duration),
                              static_cast<double>(totals.delivered_bytes) / planned_bytes),
                     fmt::format("{} simulated, {} downloads done", format_duration(clock.elapsed()), finished));
        }
    }
    is_running_ = false;
    ended_ = clock.now();
    for (auto const& torrent : torrents) {
        cast.torrents[torrent.index].seconds_seeded = torrent.seeded.until(clock.now());
    }
    std::ranges::for_each(peers, &Peer::retire);
}

void World::take_sample() {
    totals.uploaded_bytes = network.bytes_carried();
    totals.upload_capacity_bytes = upload_capacity.until(clock.now());
    Sample sample{.time = clock.elapsed(), .finished = finished, .totals = totals};
    std::vector<Wealth> members;
    for (auto const& peer : peers) {
        (peer.is_downloading() ? sample.downloading : sample.seeding) += peer.is_present() ? 1 : 0;
        if (auto const wealth = peer.result.has_arrived ? peer.client().wealth() : std::nullopt) {
            members.push_back(*wealth);
        }
    }
    sample.seeded_torrents = std::ranges::count_if(torrents, [](Torrent const& torrent) { return torrent.seeds > 0; });
    sample.note_wealth(members);
    samples_.push_back(sample);
}

Results World::results() const {
    auto sums = samples_.back().totals;
    sums.bans = totals.bans;
    return {.length = samples_.back().time,
            .peers = cast.peers,
            .torrents = cast.torrents,
            .downloads = downloads,
            .samples = samples_,
            .totals = sums,
            .trace = trace};
}

} // namespace quid::sim
