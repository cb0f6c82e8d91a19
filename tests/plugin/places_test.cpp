// libtorrent counts no traded byte, and must not act on that.
#include "quid/p2p/plugin/peer_places.hpp"
#include "quid/p2p/plugin/trading.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

#include "raw_peer.hpp"
#include "relay.hpp"

#include <libtorrent/session.hpp>
#include <libtorrent/torrent_info.hpp>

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
    LocalCommunity community;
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

} // namespace
} // namespace quid::test
