// A daemon that meets peers of other versions.
#include "quid/base/random.hpp"
#include "quid/p2p/trader/channel.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

#include "other_quid.hpp"

namespace quid::test {
namespace {

TEST_CASE("sellers that are too old or too new are named as such, and not banned") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(100);
    auto const torrent = seller.seed(write_noise(seller / "film", 1 << 20), {"--v1"});
    buyer.quid({"add", torrent});
    REQUIRE(eventually([&] { return buyer.field(1, "status") == 4; }));
    {
        OtherQuid const old(buyer, "", true);
        buyer.await(1, "waitReason", "sellers-too-old");
    }
    {
        OtherQuid const later(buyer, "4:quidd6:newesti4e6:oldesti3ee", true);
        buyer.await(1, "waitReason", "sellers-too-new");
    }
    REQUIRE(eventually([&] { return buyer.field(1, "waitReason") != "sellers-too-new"; }));
    OtherQuid unreadable(buyer, our_dialect, true);
    unreadable.send({0, 2, 1});
    buyer.await(1, "waitReason", "sellers-too-new");
    CHECK_THAT(buyer.quid({"show", "1"}), Catch::Contains("runs a newer version of Quid. Upgrade Quid"));
    auto const log = buyer.stop().err;
    CHECK_THAT(log, Catch::Contains("runs a newer version of Quid") && Catch::Contains("too old") &&
                        !Catch::Contains("banned"));
}

TEST_CASE("a member of the first release hears that we charge, and that it must upgrade") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    std::ignore = seller.seed(write_noise(seller / "film", 1 << 20), {"--v1"});
    auto const greeting = p2p::Greeting::from(random_value<AgreementSecret>(), community_of(seller));

    OtherQuid old(seller, "", false);
    old.send(p2p::hello_frame({true, greeting}));
    CHECK(std::get<p2p::Hello>(must(p2p::parse_frame(old.receive()))) == p2p::Hello{.charges = true});
    auto const unreadable = old.receive();
    CHECK(p2p::is_hello(unreadable));
    CHECK_FALSE(p2p::parse_frame(unreadable));
    CHECK_THAT(old.handshake, Catch::Contains("upgrade to trade with it"));
    CHECK_THAT(seller.quid({"show", "1"}), Catch::Contains("too old to trade with this one"));
}

TEST_CASE("frames, messages and features of a later version are skipped") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    std::ignore = seller.seed(write_noise(seller / "film", 1 << 20), {"--v1"});
    auto const id = community_of(seller);

    OtherQuid later(seller, "4:quidd8:featuresl6:barter6:passese6:newesti5e6:oldesti1e3:zzzi1ee", false);
    auto const secret = random_value<AgreementSecret>();
    auto const greeting = p2p::Greeting::from(secret, id);
    later.send({77, 1, 2, 3});
    later.send(p2p::hello_frame({true, greeting}));
    p2p::Hello hello;
    while (!hello.greeting) {
        hello = std::get<p2p::Hello>(must(p2p::parse_frame(later.receive())));
    }
    CHECK_THAT(later.handshake, Catch::Contains("4:quidd8:featuresl6:barter12:ledger-headse6:newesti2e6:oldesti2ee"));

    // A channel seals only what this version knows, so the first three messages are sealed by hand.
    auto channel = must(p2p::Channel::establish(secret, hello.greeting->key, id));
    auto const key =
        derive<SealingKey>(must(agree(secret, hello.greeting->key)), "quid channel", channel.session(), greeting.key);
    auto const terms = encode(Message(Terms{.buying = true}));
    std::uint64_t number = 0;
    for (auto const& message : {Bytes{1, 200, 5}, Bytes{3, 0, 5}, terms}) {
        auto frame = seal(key, number++, message);
        frame.insert(frame.begin(), 1);
        later.send(frame);
    }
    for (bool shows_its_pass = false; !shows_its_pass;) {
        auto const frame = later.receive();
        shows_its_pass = std::holds_alternative<Introduction>(
            must(channel.open(std::get<p2p::SealedMessage>(must(p2p::parse_frame(frame))))));
    }
}

} // namespace
} // namespace quid::test
