// The methods about the daemon as a whole.
#include "quid/daemon/rpc/schema/daemon.hpp"
#include "quid/daemon/node/blocklist/blocklist.hpp"
#include "quid/daemon/node/free_space.hpp"
#include "quid/daemon/node/methods/methods.hpp"
#include "quid/daemon/rpc/schema/blocklist.hpp"
#include "quid/p2p/plugin/trading.hpp"

namespace quid::node {
namespace {

constexpr std::array off_when_isolated{&Settings::dht, &Settings::local_discovery, &Settings::port_forwarding};

api::DaemonFacts get_settings(Library& library, SpaceGauge& gauge) {
    auto const snapshot = library.snapshot();
    api::DaemonFacts facts{.settings = snapshot.settings,
                           .quid_version = QUID_VERSION,
                           .folder = library.folder(),
                           .isolated = snapshot.network.route.loopback_only,
                           .alt_speed_active = snapshot.network.alt_speed,
                           .standard_price = count(snapshot.standard_price),
                           .max_price_is_standard = !snapshot.settings.max_price,
                           .store_error = snapshot.store_error,
                           .download_dir_free_space = gauge.available(snapshot.settings.download_dir),
                           .version = "4.0.6 (Quid " QUID_VERSION ")",
                           .blocklist_size = library.blocklist().status().size};
    facts.settings.peer_port = snapshot.network.port;
    facts.settings.max_price = facts.settings.max_price.value_or(facts.standard_price);
    for (auto const member : off_when_isolated) {
        facts.settings.*member = facts.settings.*member && !facts.isolated;
    }
    return facts;
}

Result<api::Nothing> change_settings(Library& library, api::ChangeSettings const& request) {
    auto settings = library.settings();
    auto const changed = request.apply_to(settings);
    for (auto const member : off_when_isolated) {
        auto const& setting = api::setting_of(member);
        if (library.network().route.loopback_only && settings.*member && std::ranges::count(changed, &setting) > 0) {
            return fail("{} cannot be turned on while the daemon runs with --isolated", setting.name);
        }
    }
    QUID_CHECK(library.change_settings(settings, changed));
    return {};
}

api::TransferTotals totals_since(Lifetime const& now, Lifetime const& start) {
    return {.downloaded = now.downloaded - start.downloaded,
            .uploaded = now.uploaded - start.uploaded,
            .spent = count(now.spent - start.spent),
            .earned = count(now.earned - start.earned),
            .torrents_added = now.torrents_added - start.torrents_added,
            .starts = now.starts - start.starts,
            .seconds_running = (now.running - start.running) / std::chrono::seconds(1)};
}

api::Reach public_reach(tracker::Reach reach) {
    switch (reach) {
    case tracker::Reach::direct:
        return api::Reach::direct;
    case tracker::Reach::through_nat:
        return api::Reach::through_nat;
    case tracker::Reach::outgoing_only:
        return api::Reach::outgoing_only;
    case tracker::Reach::unknown:
        break;
    }
    return api::Reach::unknown;
}

api::DaemonStats get_stats(Library& library) {
    auto const snapshot = library.snapshot(&TorrentList::queue);
    auto const running = std::ranges::count_if(snapshot.torrents, &Torrent::is_running);
    auto const& lifetime = snapshot.lifetime;
    api::DaemonStats stats{.torrents = std::ssize(snapshot.torrents),
                           .running_torrents = running,
                           .stopped_torrents = std::ssize(snapshot.torrents) - running,
                           .spent_today = count(library.trading().spent_today()),
                           .since_start = totals_since(lifetime, snapshot.lifetime_at_start),
                           .ever = totals_since(lifetime, {})};
    auto const& connectivity = snapshot.connectivity;
    stats.reach = public_reach(connectivity.reach());
    stats.reach_message = connectivity.explain(snapshot.has_had_incoming_peer);
    if (connectivity.tracker) {
        stats.member_tracker = connectivity.tracker->url;
        stats.member_tracker_error = connectivity.tracker->problem;
    }
    for (auto const& torrent : snapshot.torrents) {
        stats.download_rate += torrent.download_rate();
        stats.upload_rate += torrent.upload_rate();
    }
    return stats;
}

api::FreeSpace free_space(api::GetFreeSpace const& request) {
    auto const space = space_near(api::absolute_path(request.path, api::key_of(&api::GetFreeSpace::path)));
    return {request.path, static_cast<std::int64_t>(space.available), static_cast<std::int64_t>(space.capacity)};
}

/// It asks no outside service, which would learn the user's address.
api::PortStatus test_port(Library& library) {
    auto const snapshot = library.snapshot();
    auto const reach = snapshot.connectivity.reach();
    return {reach == tracker::Reach::unknown ? snapshot.has_had_incoming_peer : reach == tracker::Reach::direct};
}

} // namespace

void add_daemon_methods(rpc::Methods& methods, Library& library) {
    methods.add<api::GetSettings>(
        [&, gauge = std::make_shared<SpaceGauge>()](auto const&) { return get_settings(library, *gauge); });
    add_locked(methods, library, change_settings);
    methods.add<api::GetStats>([&](auto const&) { return get_stats(library); });
    methods.add<api::TestPort>([&](auto const&) { return test_port(library); });
    methods.add<api::GetFreeSpace>(free_space);
    methods.add<api::GetGroups>([](auto const&) { return api::BandwidthGroups(); });
    methods.add<api::SetGroup>([](auto const&) { return fail("bandwidth groups are not supported by Quid"); });
    methods.add<api::GetBlocklist>([&](auto const&) { return library.blocklist().status(); });
    methods.add<api::UpdateBlocklist>([&](auto const&) { return library.blocklist().update(); });
}

} // namespace quid::node
