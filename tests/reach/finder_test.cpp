#include "quid/base/random.hpp"
#include "quid/daemon/node/files/libtorrent_disk.hpp"
#include "quid/daemon/node/members/finder.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/process.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/write.hpp>

namespace quid::test {
namespace {

namespace ip = boost::asio::ip;

/// A finder on an isolated session without torrents, and a tracker that speaks just enough of BEP 15.
struct BeaconStage {
    BeaconStage() {
        finder.start(*engine);
        observe();
    }
    BeaconStage(BeaconStage const&) = delete;
    BeaconStage& operator=(BeaconStage const&) = delete;
    ~BeaconStage() { finder.stop(); }

    void observe() { finder.observe({}, settings, network, is_offline); }

    /// Answers until an announce comes, to which it names `bait` as a peer. Returns the announce's source port.
    std::optional<std::uint16_t> await_announce(Duration limit) {
        std::optional<std::uint16_t> source;
        std::ignore = eventually(
            [&] {
                while (!source && tracker.available() > 0) {
                    source = answer();
                }
                return source.has_value();
            },
            limit);
        return source;
    }

    std::optional<std::uint16_t> answer() {
        Bytes request(200);
        ip::udp::endpoint sender;
        tracker.receive_from(boost::asio::buffer(request), sender);
        bool const is_announce = request[11] == 1;
        Bytes reply(request.begin() + 8, request.begin() + 16);
        reply.resize(is_announce ? 20 : 16, 1);
        if (is_announce) {
            CHECK(std::ranges::equal(ByteView(request).subspan(16, 20), beacon.id.bytes));
            auto const port = bait.local_endpoint().port();
            reply.insert(reply.end(),
                         {127, 0, 0, 1, static_cast<std::uint8_t>(port >> 8U), static_cast<std::uint8_t>(port)});
        }
        tracker.send_to(boost::asio::buffer(reply), sender);
        return is_announce ? std::optional(sender.port()) : std::nullopt;
    }

    boost::asio::io_context context;
    ip::udp::socket tracker{context, {ip::address_v4::loopback(), 0}};
    ip::tcp::acceptor bait{context, {ip::address_v4::loopback(), 0}};
    tracker::Beacon beacon{{"127.0.0.1", tracker.local_endpoint().port()},
                           random_value<decltype(tracker::Beacon::id)>()};

    TempFolder folder;
    node::Settings settings;
    node::Network network{{.loopback_only = true}, free_port()};
    bool is_offline = false;
    node::LibtorrentDisk disk;
    std::unique_ptr<node::TorrentEngine> engine =
        must(node::TorrentEngine::open(folder.path(), settings, network, disk, [](lt::alert const&) {}));
    node::MemberFinder finder{{}};
};

} // namespace

TEST_CASE("The beacon announces from the peer port, and takes no peers") {
    BeaconStage stage;
    stage.finder.aim_beacon(stage.beacon);
    CHECK(stage.await_announce(patience) == stage.network.port);

    stage.bait.non_blocking(true);
    auto const is_dialled = [&] {
        lt::error_code nobody;
        std::ignore = stage.bait.accept(nobody);
        return !nobody;
    };
    CHECK_FALSE(eventually(is_dialled, Duration(2500)));

    ip::tcp::socket caller(stage.context);
    caller.connect({ip::address_v4::loopback(), stage.network.port});
    auto const handshake = "\023BitTorrent protocol" + std::string(8, '\0') +
                           std::string(as_text(stage.beacon.id.bytes)) + std::string(20, 'p');
    boost::asio::write(caller, boost::asio::buffer(handshake));
    caller.non_blocking(true);
    auto const has_hung_up = [&] {
        std::array<char, 100> bytes{};
        lt::error_code error;
        caller.read_some(boost::asio::buffer(bytes), error);
        return error && error != boost::asio::error::would_block;
    };
    CHECK(eventually(has_hung_up, std::chrono::seconds(30)));
}

TEST_CASE("The beacon is silent while the settings or the network forbid it") {
    std::string const hindrance = GENERATE("tracker off", "uTP off", "proxy", "interface down");
    INFO(hindrance);
    BeaconStage stage;
    auto const allowed = std::tuple(stage.settings, stage.network, stage.is_offline);
    stage.settings.member_tracker = hindrance != "tracker off";
    stage.settings.utp = hindrance != "uTP off";
    stage.is_offline = hindrance == "interface down";
    if (hindrance == "proxy") {
        stage.network.route.proxy = http::Proxy{.endpoint = {"127.0.0.1", free_port()}};
    }
    stage.observe();
    stage.finder.aim_beacon(stage.beacon);
    CHECK_FALSE(stage.await_announce(Duration(1200)));

    auto const presence = stage.finder.presence();
    REQUIRE((presence == nullptr) == (hindrance == "tracker off"));
    if (presence) {
        CHECK(presence->port == (hindrance == "proxy" ? 0 : stage.network.port));
        CHECK(presence->speaks_utp == (hindrance == "interface down"));
    }

    std::tie(stage.settings, stage.network, stage.is_offline) = allowed;
    stage.observe();
    CHECK(stage.await_announce(patience));
}

TEST_CASE("Only a connection from the tracker's address counts as its probe") {
    BeaconStage stage;
    stage.finder.expect_probe({"127.0.0.2", "no address"});
    auto const before = stage.finder.presence();
    stage.finder.hear_connection(ip::make_address("127.0.0.3"));
    stage.observe();
    CHECK(stage.finder.presence() == before);
    stage.finder.hear_connection(ip::make_address("127.0.0.2"));
    CHECK(stage.finder.presence()->probes_heard == 1);
}

} // namespace quid::test
