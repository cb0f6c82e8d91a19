// A daemon that meets peers of other versions.
#include "quid/base/random.hpp"
#include "quid/p2p/trader/channel.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

#include "raw_peer.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

/// A peer that speaks Quid's extension as the test tells it to.
class OtherQuid {
public:
    /// `dialect` is the bencoded entry of its handshake, if it has one.
    OtherQuid(Daemon const& daemon, std::string const& dialect, bool is_seed)
        : peer_(daemon.peer_port(), daemon.field(1, "hashString"), true) {
        peer_.send(is_seed ? have_all : have_none);
        peer_.send(extended, as_bytes(std::string(1, '\0') + "d1:md4:quidi9ee" + dialect + "e"));
    }

    void send(Bytes frame) {
        frame.insert(frame.begin(), daemons_extension);
        peer_.send(extended, frame);
    }

    /// The next frame of Quid's extension. Empty if none comes.
    Bytes receive() {
        while (auto const message = peer_.receive(patience)) {
            if (message->type == extended && message->payload.front() == 0) {
                handshake = as_text(message->payload);
            } else if (message->type == extended && message->payload.front() == 9) {
                return {message->payload.begin() + 1, message->payload.end()};
            }
        }
        return {};
    }

    std::string handshake;

private:
    static constexpr std::uint8_t have_all = 14;
    static constexpr std::uint8_t have_none = 15;
    static constexpr std::uint8_t extended = 20;
    static constexpr std::uint8_t daemons_extension = 81;

    RawPeer peer_;
};

TEST_CASE("sellers that are too old or too new are named as such, and not banned") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(100);
    auto const torrent = seller.seed(write_noise(seller / "film", 1 << 20), {"--v1"});
    buyer.quid({"add", torrent});
    REQUIRE(eventually([&] { return buyer.field(1, "status") == 4; }));
    {
        OtherQuid const old(buyer, "4:quidd6:newesti0e6:oldesti0ee", true);
        buyer.await(1, "waitReason", "sellers-too-old");
    }
    {
        OtherQuid const later(buyer, "4:quidd6:newesti3e6:oldesti2ee", true);
        buyer.await(1, "waitReason", "sellers-too-new");
    }
    REQUIRE(eventually([&] { return buyer.field(1, "waitReason") != "sellers-too-new"; }));
    OtherQuid unreadable(buyer, "", true);
    unreadable.send({0, 2, 1});
    buyer.await(1, "waitReason", "sellers-too-new");
    CHECK_THAT(buyer.quid({"show", "1"}), Catch::Contains("runs a newer version of Quid. Upgrade Quid"));
    auto const log = buyer.stop().err;
    CHECK_THAT(log, Catch::Contains("runs a newer version of Quid") && Catch::Contains("too old") &&
                        !Catch::Contains("banned"));
}

TEST_CASE("frames, messages and features of a later version are skipped") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    std::ignore = seller.seed(write_noise(seller / "film", 1 << 20), {"--v1"});
    CommunityId id;
    std::ranges::copy(must(from_hex(seller.call("wallet-get").at("community").get<std::string>())), id.bytes.begin());

    OtherQuid later(seller, "4:quidd8:featuresl6:barter6:passese6:newesti5e6:oldesti1e3:zzzi1ee", false);
    auto const secret = random_value<AgreementSecret>();
    auto const greeting = p2p::Greeting::from(secret, id);
    later.send({77, 1, 2, 3});
    later.send(p2p::hello_frame({true, greeting}));
    p2p::Hello hello;
    while (!hello.greeting) {
        hello = std::get<p2p::Hello>(must(p2p::parse_frame(later.receive())));
    }
    CHECK_THAT(later.handshake, Catch::Contains("4:quidd8:featuresl6:barter12:ledger-headse6:newesti1e6:oldesti1ee"));

    // A channel seals only what this version knows, so the first three messages are sealed by hand.
    auto channel = must(p2p::Channel::establish(secret, hello.greeting->key, id));
    auto const key =
        derive<SealingKey>(must(agree(secret, hello.greeting->key)), "quid channel", channel.session(), greeting.key);
    auto const terms = encode(Message(Terms{.buying = true}));
    std::uint64_t number = 0;
    for (auto const& message : {Bytes{1, 200, 5}, Bytes{2, 0, 5}, terms}) {
        auto frame = seal(key, number++, message);
        frame.insert(frame.begin(), 1);
        later.send(frame);
    }
    for (bool has_tickets = false; !has_tickets;) {
        auto const frame = later.receive();
        has_tickets = std::holds_alternative<Tickets>(
            must(channel.open(std::get<p2p::SealedMessage>(must(p2p::parse_frame(frame))))));
    }
}

} // namespace
} // namespace quid::test
