#include "quid/p2p/trader/channel.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/plain_client/plain_client.hpp"
#include "quid/tests/support/catch.hpp"

#include "quid/tests/harness/raw_peer.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

constexpr std::uint8_t interested_message = 2;
constexpr std::uint8_t piece_message = 7;
constexpr std::uint8_t extended_message = 20;

/// Asks for a block of each of the first pieces, again and again, choked or not. Returns how many came.
int blocks_begged(Daemon const& holder, bool extensions, std::chrono::milliseconds persistence) {
    RawPeer peer(holder.peer_port(), holder.field(1, "hashString"), extensions);
    if (extensions) {
        peer.send(extended_message, as_bytes(std::string_view("\0d1:md4:quidi9eee", 17)));
    }
    int blocks = 0;
    for (auto const end = wall_clock() + persistence; wall_clock() < end && blocks == 0 && !peer.is_closed();) {
        for (int piece = 0; piece < 16; ++piece) {
            peer.request(piece, 0, 16 << 10);
        }
        peer.send(interested_message);
        while (auto const message = peer.receive(100ms)) {
            blocks += message->type == piece_message ? 1 : 0;
        }
    }
    return blocks;
}

TEST_CASE("nobody gets a byte of a paid torrent without paying") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    auto const torrent = seller.seed(write_noise(seller / "film", 2 << 20), {"--v1", "--piece-size", "32768"});

    PlainClient ordinary(torrent, seller / "ordinary");
    ordinary.connect(seller.peer_port());
    REQUIRE(eventually([&] { return ordinary.sees_a_seed(); }));

    auto& pauper = community.add_member(0);
    pauper.add(torrent, seller);
    pauper.await(1, "waitReason", "no-credit");

    MemberDaemon outsider;
    outsider.add(seller.field(1, "magnetLink"), seller);
    outsider.await(1, "waitReason", "not-a-member");

    // A buyer guards what it has bought, also when it only had a link to go by.
    auto& buyer = community.add_member(10);
    buyer.add(seller.field(1, "magnetLink"), seller, {"--wait"});
    for (auto const* const holder : {&seller, &buyer}) {
        CHECK(blocks_begged(*holder, true, 700ms) == 0);
        CHECK(blocks_begged(*holder, false, 700ms) == 0);
    }
    CHECK(ordinary.payload_received() == 0);
    CHECK(pauper.field(1, "downloadedEver") == 0);
    CHECK(outsider.field(1, "downloadedEver") == 0);
    CHECK(seller.field(1, "uploadedEver") == 2 << 20);
}

TEST_CASE("a price guards an ordinary torrent from the moment that it is set, and only until it is lifted") {
    MemberDaemon seeder;
    std::ignore = seeder.seed(write_noise(seeder / "film", 2 << 20), {"--v1", "--piece-size", "32768"});
    CHECK(blocks_begged(seeder, true, patience) > 0);
    seeder.call("torrent-set", {{"price", 1024}});
    CHECK(blocks_begged(seeder, true, 700ms) == 0);
    seeder.call("torrent-set", {{"price", nullptr}});
    CHECK(blocks_begged(seeder, false, patience) > 0);
}

TEST_CASE("a peer that sends a bad frame is dropped") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    std::ignore = seller.seed(write_noise(seller / "film", 100'000));
    auto chunk = p2p::chunk_header({});
    chunk.push_back(1);
    for (auto frame : {Bytes{}, Bytes{0, 1, 5}, Bytes(40, 1), chunk, Bytes((1 << 20) + 1, 2)}) {
        RawPeer peer(seller.peer_port(), seller.field(1, "hashString"), true);
        constexpr std::uint8_t quid_extension = 81;
        frame.insert(frame.begin(), quid_extension);
        peer.send(extended_message, frame);
        // Less than the minute between keep-alives, so that libtorrent's own timeout cannot pass for a drop.
        while (peer.receive(45s)) {
        }
        CHECK(peer.is_closed());
    }
    CHECK(seller.field(1, "state") == "seeding");
}

} // namespace
} // namespace quid::test
