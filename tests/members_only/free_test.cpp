// A price of 0.
#include "quid/tests/support/catch.hpp"

#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/plain_client/plain_client.hpp"

namespace quid::test {

TEST_CASE("A torrent at a price of 0 is free for members, and closed to others") {
    LocalCommunity community;
    auto& giver = community.add_member(10);
    auto& taker = community.add_member(0);
    constexpr int size = 3 << 20;
    auto const film = write_noise(giver / "film", size);
    auto const torrent = giver.seed(film, {"--price", "0"});
    PlainClient outsider(torrent, giver / "outsider");
    outsider.connect(giver.peer_port());
    REQUIRE(eventually([&] { return outsider.sees_a_seed(); }));

    taker.add(giver.field(1, "magnetLink"), giver, {"--wait"});
    CHECK(contents_of(taker.downloads() / "film") == contents_of(film));
    taker.await(1, "freeBytes", size);
    giver.await(1, "givenBytes", size);
    for (auto const* const field : {"boughtBytes", "spent", "price", "maxPrice", "budget"}) {
        CAPTURE(field);
        CHECK(taker.field(1, field) == 0);
    }
    CHECK(giver.field(1, "soldBytes") == 0);
    CHECK(giver.credits("total") == 10);
    CHECK(taker.quid_json({"history"}).empty());
    CHECK_THAT(taker.quid({"show", "1"}), Catch::Contains("with members only, for free") && Catch::Contains("Got "));

    // What cost nothing is fetched again without a question.
    std::filesystem::remove(taker.downloads() / "film");
    taker.quid({"recheck", "1"});
    taker.await(1, "downloadedEver", 2 * size);
    taker.await(1, "state", "seeding");
    CHECK(contents_of(taker.downloads() / "film") == contents_of(film));
    CHECK(outsider.payload_received() == 0);

    // What was offered for free does not come to cost money behind the user's back.
    taker.stop();
    giver.quid({"set", "1", "--price", "1"});
    auto& late = community.add_member(100);
    late.add(torrent, giver);
    late.await(1, "waitReason", "price-above-limit");
    giver.quid({"set", "1", "--price", "0"});
    late.await(1, "state", "seeding");
    CHECK(late.credits("total") == 100);
}

} // namespace quid::test
