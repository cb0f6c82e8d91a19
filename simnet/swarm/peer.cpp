#include "quid/simnet/swarm/peer.hpp"

#include "quid/simnet/swarm/world.hpp"

namespace quid::sim {

Peer::Peer(World& its_world, std::size_t number, PeerResult& record, Dice seed)
    : world(its_world), id(number), plan(world.scenario.classes[record.peer_class]), result(record),
      strategy(make_strategy(plan.strategy)), dice(seed.fork()),
      upload(world.network, static_cast<double>(plan.upload)),
      download(world.network, static_cast<double>(plan.download)), habits_(seed.fork()), churn_(seed.fork()),
      downloads_left_(plan.downloads), announcer_(world.clock, [this] { announce(); }) {
    world.downloaders += downloads_left_ > 0 ? 1 : 0;
}

void Peer::arrive() {
    result.has_arrived = true;
    client_ = world.make_client(*this);
    if (plan.online_for < forever) {
        world.during_run(churn_.exponential(plan.online_for), [this] { toggle_online(); });
    }
    if (downloads_left_ > 0) {
        // After the publications of this instant.
        plan_download({});
    }
}

void Peer::publish(Torrent& torrent) {
    want_until(holdings_.try_emplace(torrent.index, *this, torrent, true).first->second, plan.seed_for);
}

void Peer::plan_download(Duration delay) {
    world.during_run(delay, [this] { start_download(); });
}

void Peer::start_download() {
    if (downloads_left_ == 0) {
        return;
    }
    auto const now = world.clock.elapsed();
    auto const is_new = [&](std::size_t index) {
        return !holdings_.contains(index) && std::ranges::count(world.cast.publishers[index], id) == 0;
    };
    auto const index = world.cast.draw_torrent(world.scenario, now, habits_, is_new);
    if (!index) {
        auto next = forever;
        for (auto const& torrent : world.cast.torrents) {
            next = torrent.published > now ? std::min(next, torrent.published) : next;
        }
        next < forever ? plan_download(next - now) : stop_downloading();
        return;
    }
    auto& torrent = world.torrents[*index];
    current_ = world.downloads.size();
    world.downloads.push_back({id, *index, now, std::nullopt, torrent.publishers_present == 0});
    world.during_run(plan.give_up_after, [this, index, attempt = current_] {
        if (current_ == attempt) {
            end_download();
            want_until(holdings_.at(*index), {});
        }
    });
    want_until(holdings_.try_emplace(*index, *this, torrent, false).first->second, forever);
}

void Peer::completed(Copy& copy) {
    if (!world.is_running() || !current_ || world.downloads[*current_].torrent != copy.torrent.index) {
        return;
    }
    auto& record = world.downloads[*current_];
    record.took = world.clock.elapsed() - record.started;
    ++world.finished;
    end_download();
    want_until(holdings_.at(copy.torrent.index), plan.seed_for);
}

void Peer::end_download() {
    current_.reset();
    if (downloads_left_ == 1) {
        return stop_downloading();
    }
    --downloads_left_;
    plan_download(habits_.exponential(plan.pause));
}

void Peer::stop_downloading() {
    current_.reset();
    world.downloaders -= std::exchange(downloads_left_, 0) > 0 ? 1 : 0;
}

void Peer::want_until(Holding& holding, Duration span) {
    holding.wanted_until = world.clock.now() + span;
    world.during_run(span, [this] { review(); });
    review();
}

void Peer::toggle_online() {
    is_online_ = !is_online_;
    review();
    if (is_online_ || plan.offline_for < forever) {
        world.during_run(churn_.exponential(is_online_ ? plan.online_for : plan.offline_for),
                         [this] { toggle_online(); });
    } else {
        stop_downloading();
    }
}

void Peer::announce() {
    if (!world.is_running()) {
        return;
    }
    if (is_online_ && current_) {
        holdings_.at(world.downloads[*current_].torrent).copy.announce();
    }
    review();
}

void Peer::review() {
    auto const now = world.clock.now();
    auto const wealth = client_->wealth();
    bool const wants_to_seed = strategy->always_seeds() || (wealth && wealth->total < plan.credit_target);
    bool in_any = false;
    for (auto& [index, holding] : holdings_) {
        auto& copy = holding.copy;
        bool const belongs =
            is_online_ && world.is_running() && (now < holding.wanted_until || (wants_to_seed && copy.is_complete()));
        if (belongs != copy.is_present()) {
            belongs ? copy.join() : copy.leave(is_online_ ? Copy::Manner::politely : Copy::Manner::abruptly);
        }
        in_any = in_any || belongs;
    }
    auto const change = (in_any ? 1 : 0) - presence_.rate();
    presence_.change_rate(now, change);
    world.upload_capacity.change_rate(now, change * upload.capacity());
    if (current_ || (wealth && plan.credit_target > Credits{})) {
        announcer_.ring_by(now + world.scenario.network.announce_interval);
    }
}

void Peer::retire() {
    result.seconds_present = presence_.until(world.clock.now());
    result.uploaded_bytes = upload.bytes_carried();
    if (client_) {
        review();
    }
}

void Peer::ban(Peer& offender, Instant until) {
    offender.result.times_banned += has_banned(offender) ? 0 : 1;
    bans_[offender.id] = std::max(bans_[offender.id], until);
    world.clock.after({}, [this, &offender] {
        for (auto& [index, holding] : holdings_) {
            holding.copy.disconnect_from(offender);
        }
    });
}

bool Peer::has_banned(Peer const& other) const {
    auto const found = bans_.find(other.id);
    return found != bans_.end() && found->second > world.clock.now();
}

} // namespace quid::sim
