// What a link or a file can and cannot do to a torrent's prices.
#include "quid/tests/support/catch.hpp"

#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"

namespace quid::test {

TEST_CASE("A link's price makes nobody give away what was paid for") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    seller.create(write_noise(seller / "film", 4 << 20));
    auto const bare = "magnet:?dn=film&xt=urn:btih:" + seller.field(1, "hashString").get<std::string>();
    auto const marked = bare + "&x.quid=" + seller.call("wallet-get").at("community").get<std::string>();
    auto& buyer = community.add_member(100);

    SECTION("without a community, or once the metadata is there") {
        buyer.add(bare + "&x.price=0", seller, {"--budget", "0"});
        buyer.await(1, "waitReason", "budget-used");
        buyer.quid({"add", marked + "&x.price=0"});
        CHECK(buyer.field(1, "price") == 1024);
        CHECK(buyer.field(1, "maxPrice") == 1024);
        buyer.quid({"set", "1", "--budget", "10"});
    }
    SECTION("below what sellers ask") {
        CHECK_THAT(buyer.quid({"add", marked + "&x.price=1", "--peer", seller.peer()}),
                   Catch::Contains("may pay up to 1024"));
    }
    SECTION("in a file") {
        seller.quid({"set", "1", "--price", "1"});
        seller.quid({"export", "1", "-o", seller / "cheap.torrent"});
        seller.quid({"set", "1", "--price", "1024"});
        CHECK_THAT(buyer.quid({"add", seller / "cheap.torrent", "--peer", seller.peer()}),
                   Catch::Contains("costs 1 credit at") && Catch::Contains("It may spend"));
    }
    buyer.await(1, "state", "seeding");
    buyer.await(1, "price", 1024);
    buyer.restart();
    buyer.await(1, "price", 1024);
    CHECK(buyer.field(1, "magnetLink").get<std::string>().ends_with("&x.price=1024"));
}

TEST_CASE("A link takes no ordinary download into a community") {
    MemberDaemon maker;
    MemberDaemon daemon;
    daemon.quid({"add", maker.create(write_noise(maker / "film", 1000), {"--free"})});
    std::string const link = daemon.field(1, "magnetLink");
    daemon.quid({"add", link + "&x.quid=" + std::string(64, 'c')});
    CHECK(daemon.field(1, "magnetLink") == link);
}

} // namespace quid::test
