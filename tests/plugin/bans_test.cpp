#include "quid/base/random.hpp"
#include "quid/p2p/trader/channel.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

#include "other_quid.hpp"

namespace quid::test {
namespace {

/// Orders a piece that the torrent does not have. False if the seller starts no session.
bool cheats_from(char const* address, Daemon const& seller) {
    auto const community = community_of(seller);
    OtherQuid cheat(seller, "", false, address);
    auto const secret = random_value<AgreementSecret>();
    cheat.send(p2p::hello_frame({true, p2p::Greeting::from(secret, community)}));
    p2p::Hello hello;
    while (!hello.greeting) {
        auto const frame = cheat.receive();
        if (frame.empty()) {
            return false;
        }
        hello = std::get<p2p::Hello>(must(p2p::parse_frame(frame)));
    }
    cheat.send(must(p2p::Channel::establish(secret, hello.greeting->key, community))
                   .frame(Order{OrderId{1}, {PieceIndex{999}}}));
    while (!cheat.receive().empty()) {
    }
    return true;
}

TEST_CASE("a ban is listed with its reason, outlasts a restart, and can be lifted") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    std::ignore = seller.seed(write_noise(seller / "film", 1 << 20), {"--v1"});
    CHECK(seller.quid({"bans"}) == "No peer is banned.\n");
    REQUIRE(cheats_from("127.0.0.2", seller));
    REQUIRE(cheats_from("127.0.0.3", seller));
    seller.restart();
    seller.await(1, "state", "seeding");

    auto const bans = seller.quid_json({"bans"});
    REQUIRE(bans.size() == 2);
    CHECK(bans[0].at("peer") == "127.0.0.2");
    CHECK(bans[0].at("reason") == "it ordered pieces that we did not offer");
    CHECK(bans[0].at("until") > std::chrono::system_clock::to_time_t(wall_clock() + std::chrono::days(6)));
    CHECK_FALSE(cheats_from("127.0.0.2", seller));

    auto const mistyped = seller.try_quid({"unban", "127.0.0.2", "127.0.0.9"});
    CHECK(mistyped.status == 1);
    CHECK_THAT(mistyped.err, Catch::Contains("127.0.0.9 is not banned"));
    CHECK(seller.quid({"unban", " 127.0.0.2"}) == "Lifted 1 ban.\n");
    CHECK(cheats_from("127.0.0.2", seller));
    CHECK(seller.quid({"unban", "ALL"}) == "Lifted 2 bans.\n");
    seller.restart();
    CHECK(seller.quid_json({"bans"}).empty());
}

} // namespace
} // namespace quid::test
