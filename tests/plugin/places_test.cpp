// libtorrent counts no traded byte, and must not act on that.
#include "quid/p2p/plugin/peer_places.hpp"
#include "quid/p2p/plugin/trading.hpp"
#include "quid/p2p/plugin/wire.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

#include "quid/tests/harness/raw_peer.hpp"
#include "relay.hpp"

#include <libtorrent/extensions.hpp>
#include <libtorrent/session.hpp>
#include <libtorrent/torrent_info.hpp>

#include <future>

namespace quid::test {
namespace {

using namespace std::chrono_literals;

/// Connects from many addresses, and stays idle wherever it is let in.
std::list<RawPeer> send_strangers(Daemon const& daemon, int torrent) {
    auto const hash = daemon.field(torrent, "hashString").get<std::string>();
    std::list<RawPeer> strangers;
    for (int host = 100; host < 200; ++host) {
        try {
            strangers.emplace_back(daemon.peer_port(), hash, true, fmt::format("127.0.0.{}", host).c_str());
        } catch (std::runtime_error const&) {
            continue; // it was turned away
        }
    }
    return strangers;
}

TEST_CASE("at a limit on peers, idle strangers do not take the places of paying buyers") {
    bool const is_global = GENERATE(false, true);
    LocalCommunity community({.uses_tracker = false});
    auto& seller = community.add_member(0);
    auto const torrent = seller.seed(write_noise(seller / "film", 8 << 20), {"--v1", "--piece-size", "65536"});
    std::ignore = seller.seed(write_noise(seller / "other", 1 << 20), {"--v1"});
    seller.call("session-set", {{"speed-limit-up", 500},
                                {"speed-limit-up-enabled", true},
                                {is_global ? "peer-limit-global" : "peer-limit-per-torrent", is_global ? 2 : 3}});
    Relay const relay(seller, "127.0.0.2");
    std::array const buyers{&community.add_member(100), &community.add_member(100)};
    for (auto const* const buyer : buyers) {
        buyer->quid({"add", torrent, "--peer", relay.peer()});
        REQUIRE(eventually([&] { return buyer->credits("spent") > 0; }));
    }

    auto const strangers = send_strangers(seller, is_global ? 2 : 1);
    CHECK(strangers.empty() == is_global);
    seller.call("session-set", {{"speed-limit-up-enabled", false}});
    for (auto const* const buyer : buyers) {
        buyer->await(1, "percentDone", 1);
    }
    CHECK(relay.used_connections() == 2);
}

TEST_CASE("a place is kept for moving or settling lots, and only one for each member") {
    Instant const start(1000h);
    p2p::PlaceClaim first;
    p2p::PlaceClaim second;
    auto const observe = [&](p2p::PlaceClaim& claim, Duration time, int bytes, bool is_settling) {
        auto const now = start + time;
        claim.observe(now, bytes, is_settling, [&] { return first.holds(now) || second.holds(now); });
        return claim.holds(now);
    };
    CHECK_FALSE(observe(first, 0s, 0, false));
    CHECK(observe(first, 1s, 100, false));
    CHECK_FALSE(observe(second, 2s, 100, true));
    CHECK(observe(first, 20s, 100, true));
    CHECK(observe(first, 49s, 100, false));
    CHECK_FALSE(observe(first, 50s, 100, false));
    CHECK_FALSE(observe(second, 51s, 100, false));
    CHECK(observe(second, 52s, 200, false));
}

TEST_CASE("newcomers are refused only if the place would be a trader's") {
    using p2p::Crowd;
    auto const evicts = [](std::vector<Crowd> const& crowds) { return p2p::newcomer_would_evict_trader(crowds); };
    Crowd const traders{true, 3, true};
    CHECK_FALSE(evicts({}));
    CHECK(evicts({{true, 0, true}, traders, {true, 2, false}, {false, 50, false}}));
    CHECK_FALSE(evicts({traders, {true, 4, false}}));
    CHECK_FALSE(evicts({{true, 1, true}}));
}

TEST_CASE("the turnover of peers takes the least useful, and none that trades") {
    using Places = std::vector<std::size_t>;
    std::vector<p2p::PlaceHolder> holders(50, {.is_trading = true});
    CHECK(p2p::places_to_free(holders, 10).empty());
    holders[7] = {.is_interesting = true, .free_rate = 900};
    holders[8] = {.is_interesting = true, .free_rate = 10};
    holders[9] = {.free_rate = 5000};
    CHECK(p2p::places_to_free(holders, 10) == Places{9, 8});
    CHECK(p2p::places_to_free(holders, 1) == Places{9});
    CHECK(p2p::places_to_free(holders, 0).empty());
    CHECK(p2p::is_nearly_full(90, 100));
    CHECK_FALSE(p2p::is_nearly_full(89, 100));
    CHECK_FALSE(p2p::is_nearly_full(5, 5));
}

lt::settings_pack utp_on_loopback() {
    using Pack = lt::settings_pack;
    Pack settings;
    settings.set_str(Pack::listen_interfaces, "127.0.0.1:0");
    settings.set_str(Pack::dht_bootstrap_nodes, "");
    for (auto const feature :
         {Pack::enable_dht, Pack::enable_lsd, Pack::enable_upnp, Pack::enable_natpmp, Pack::enable_outgoing_tcp}) {
        settings.set_bool(feature, false);
    }
    settings.set_int(Pack::min_reconnect_time, 1);
    settings.set_int(Pack::unchoke_slots_limit, -1);
    settings.set_bool(Pack::allow_multiple_connections_per_ip, true);
    return settings;
}

TEST_CASE("busy uTP peers do not make libtorrent throttle TCP") {
    MemberDaemon maker;
    auto adjusted = utp_on_loopback();
    p2p::Trading::adjust_settings(adjusted);
    lt::session ours(adjusted);
    lt::session control(utp_on_loopback());
    lt::session seeder(utp_on_loopback());
    for (int number = 0; number < 8; ++number) {
        auto const data = write_noise(maker / "data" / std::to_string(number), 4 << 20);
        lt::add_torrent_params params;
        params.ti = std::make_shared<lt::torrent_info>(maker.create(data, {"--v1"}).string());
        params.flags &= ~(lt::torrent_flags::paused | lt::torrent_flags::auto_managed);
        for (auto* const session : {&ours, &control}) {
            params.save_path = maker / std::to_string(session->listen_port());
            session->add_torrent(params);
        }
        params.peers = {{lt::address_v4::loopback(), ours.listen_port()},
                        {lt::address_v4::loopback(), control.listen_port()}};
        params.save_path = data.parent_path();
        params.upload_limit = 20'000;
        seeder.add_torrent(params);
    }
    auto const tcp_limit = [](lt::session const& session) {
        return session.get_peer_class(lt::session::tcp_peer_class_id).download_limit;
    };
    auto const is_busy = [](lt::torrent_handle const& torrent) { return torrent.status().total_payload_download > 0; };
    REQUIRE(eventually([&] { return tcp_limit(control) > 0 && std::ranges::all_of(ours.get_torrents(), is_busy); }));
    CHECK_FALSE(eventually([&] { return tcp_limit(ours) > 0; }, 3s));
}

TEST_CASE("a wire counts its unsent bytes as libtorrent does") {
    using Counts = std::pair<std::size_t, std::size_t>;
    struct Probe : lt::peer_plugin, lt::torrent_plugin, std::enable_shared_from_this<Probe> {
        std::shared_ptr<lt::peer_plugin> new_connection(lt::peer_connection_handle const& connection) override {
            wire.emplace(connection);
            return shared_from_this();
        }
        bool on_interested() override {
            wire->send_client_name(std::string(100'000, 'x'));
            lt::peer_info info;
            wire->connection().get_peer_info(info);
            counts.set_value({wire->unsent_bytes(), info.used_send_buffer});
            return true;
        }
        std::optional<p2p::Wire> wire;
        std::promise<Counts> counts;
    };
    MemberDaemon maker;
    auto const probe = std::make_shared<Probe>();
    auto counts = probe->counts.get_future();
    lt::session session(utp_on_loopback());
    session.add_extension(
        [probe](lt::torrent_handle const&, lt::client_data_t) { return std::shared_ptr<lt::torrent_plugin>(probe); });
    lt::add_torrent_params params;
    params.ti = std::make_shared<lt::torrent_info>(maker.create(write_noise(maker / "film", 1000), {"--v1"}).string());
    params.flags &= ~(lt::torrent_flags::paused | lt::torrent_flags::auto_managed);
    params.save_path = maker / "empty";
    auto const torrent = session.add_torrent(params);
    REQUIRE(eventually([&] { return torrent.status().state == lt::torrent_status::downloading; }));

    RawPeer peer(session.listen_port(), maker.field(1, "hashString"), true);
    constexpr std::uint8_t interested = 2;
    peer.send(interested);
    REQUIRE(counts.wait_for(patience) == std::future_status::ready);
    auto const [ours, theirs] = counts.get();
    CHECK(ours > 100'000);
    CHECK(ours == theirs);
}

} // namespace
} // namespace quid::test
