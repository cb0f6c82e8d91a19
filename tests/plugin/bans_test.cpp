#include "quid/base/random.hpp"
#include "quid/cashlib/wallet/wallet.hpp"
#include "quid/daemon/services/links.hpp"
#include "quid/p2p/policy/reputation.hpp"
#include "quid/p2p/trader/channel.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

#include "other_quid.hpp"
#include "relay.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

/// Shows the member's pass, and orders a piece that the seller's first torrent lacks. Returns the member's name.
std::string cheat_as(MemberDaemon& member, char const* address, Daemon const& seller) {
    auto const community = community_of(seller);
    member.stop();
    services::ServerLinks links;
    auto wallet = must(wallet::Wallet::open(member.dir() / "wallet.db", links));
    wallet->maintain(wall_clock());

    OtherQuid cheat(seller, our_dialect, false, address);
    auto const secret = random_value<AgreementSecret>();
    cheat.send(p2p::hello_frame({true, p2p::Greeting::from(secret, community)}));
    p2p::Hello hello;
    while (!hello.greeting) {
        hello = std::get<p2p::Hello>(must(p2p::parse_frame(cheat.receive())));
    }
    auto channel = must(p2p::Channel::establish(secret, hello.greeting->key, community));
    auto const pass = must(wallet->show_pass(wall_clock(), PassScope::peer,
                                             hash_of("quid session pass", channel.session(), channel.is_first()), {}));
    cheat.send(channel.frame(Terms{.buying = true}));
    cheat.send(channel.frame(Introduction{pass}));
    for (bool has_tickets = false; !has_tickets;) {
        auto const frame = cheat.receive();
        has_tickets = std::holds_alternative<Tickets>(
            must(channel.open(std::get<p2p::SealedMessage>(must(p2p::parse_frame(frame))))));
    }
    cheat.send(channel.frame(Order{OrderId{1}, {PieceIndex{999}}}));
    while (!cheat.receive().empty()) {
    }
    wallet.reset();
    member.start();
    return p2p::short_name(pass.pseudonym);
}

std::time_t in(Duration time) {
    return std::chrono::system_clock::to_time_t(wall_clock() + time);
}

TEST_CASE("a ban follows the member to other addresses and torrents, and spares its neighbour") {
    LocalCommunity community({.uses_tracker = false});
    auto& victim = community.add_member(100);
    auto& cheat = community.add_member(100);
    auto& neighbour = community.add_member(100);
    std::ignore = victim.seed(write_noise(victim / "first", 1 << 20), {"--v1"});
    auto const second = victim.seed(write_noise(victim / "second", 1 << 20), {"--v1"});
    auto const the_cheats = cheat.seed(write_noise(cheat / "third", 1 << 20), {"--v1"});
    auto const name = cheat_as(cheat, "127.0.0.2", victim);

    Relay const from_elsewhere(victim, "127.0.0.3");
    Relay const from_next_door(victim, "127.0.0.2");
    cheat.quid({"add", second, "--peer", from_elsewhere.peer()});
    REQUIRE(eventually([&] {
        auto const peers = victim.field(2, "peers");
        return peers.size() == 1 && peers[0].at("member") == name && peers[0].at("address") == "127.0.0.3";
    }));
    CHECK_THAT(victim.quid({"show", "2"}), Catch::Contains(name));
    neighbour.quid({"add", second, "--peer", from_next_door.peer(), "--wait"});

    Relay const to_the_cheat(cheat, "127.0.0.4");
    victim.quid({"add", the_cheats, "--peer", to_the_cheat.peer()});
    victim.await(3, "waitReason", "sellers-banned");
    auto const until = victim.quid_json({"bans"}).at(0).at("until").get<std::int64_t>();
    CHECK(std::abs(victim.field(3, "waitEnds").get<std::int64_t>() - until) <= 1);
    CHECK_THAT(victim.quid({"list"}), Catch::Contains("banned") && Catch::Contains("this ends within"));
    CHECK(cheat.field(2, "downloadedEver") == 0);
    CHECK(victim.field(3, "downloadedEver") == 0);

    victim.quid({"unban", name});
    cheat.await(2, "percentDone", 1);
    victim.await(3, "percentDone", 1);
    CHECK(victim.field(3, "waitEnds").is_null());
}

TEST_CASE("a ban is listed with its reason, outlasts a restart, and can be lifted") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    std::ignore = seller.seed(write_noise(seller / "film", 1 << 20), {"--v1"});
    CHECK(seller.quid({"bans"}) == "No peer is banned.\n");
    auto name = cheat_as(community.add_member(0), "127.0.0.2", seller);
    for (auto const* const address : {"127.0.0.3", "127.0.0.3", "127.0.0.4"}) {
        cheat_as(community.add_member(0), address, seller);
    }
    seller.restart();

    auto const bans = seller.quid_json({"bans"});
    REQUIRE(bans.size() == 4);
    auto const ban = std::ranges::find(bans, Json(name), [](Json const& each) { return each.at("peer"); });
    REQUIRE(ban != bans.end());
    CHECK(ban->at("address") == "127.0.0.2");
    CHECK_THAT(ban->at("reason"), Catch::Contains("pieces that make no lot"));
    CHECK(ban->at("until") > in(1min));
    CHECK(ban->at("until") <= in(5min + 1s));
    CHECK_THAT(seller.quid({"bans"}), Catch::Contains(name) && Catch::Contains("127.0.0.2"));

    auto const mistyped = seller.try_quid({"unban", name, "127.0.0.9"});
    CHECK(mistyped.status == 1);
    CHECK_THAT(mistyped.err, Catch::Contains("127.0.0.9 is not banned"));
    std::ranges::transform(name, name.begin(), [](char letter) { return static_cast<char>(std::toupper(letter)); });
    CHECK(seller.quid({"unban", " " + name}) == "Lifted 1 ban.\n");
    CHECK(seller.quid({"unban", "127.0.0.3"}) == "Lifted 2 bans.\n");
    CHECK(seller.quid({"unban", "ALL"}) == "Lifted 1 ban.\n");
    seller.restart(SIGKILL);
    CHECK(seller.quid_json({"bans"}).empty());
}

} // namespace
} // namespace quid::test
