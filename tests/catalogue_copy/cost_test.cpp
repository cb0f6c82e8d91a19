// How an entry bounds what its torrent spends.
#include "members.hpp"

#include "quid/base/text.hpp"

namespace quid::test {
namespace {

bool comes_to_cost(MemberDaemon const& member, int cost) {
    return eventually([&] {
        auto const entries = member.quid_json({"search"});
        return !entries.empty() && entries.at(0).at("cost") == cost;
    });
}

} // namespace

TEST_CASE("the entry bounds the defaults, however its torrent is added") {
    LocalCommunity community;
    auto& alice = community.add_member(0);
    auto const file = alice.create(write_noise(alice / "film", 8 << 20), {"--price", "128"});
    std::string const link = alice.field(1, "magnetLink");
    alice.quid({"set", "1", "--price", "512"});
    alice.quid({"publish", "1"});
    auto& bob = community.add_member(100);
    REQUIRE(comes_to_cost(bob, 4));

    std::string const v2 = bob.call("torrent-inspect", {{"filename", link}}).at("hash_v2");
    auto const sources = {file.string(), link, "magnet:?xt=urn:btmh:1220" + v2};
    int id = 0;
    for (auto const& source : sources) {
        CAPTURE(source);
        CHECK_THAT(bob.quid({"add", source}), Catch::Contains("costs 4 credits"));
        bob.await(++id, "state", "seeding");
        CHECK(bob.field(id, "maxPrice") == 512);
        CHECK(bob.field(id, "price") == 512);
        CHECK(bob.field(id, "ownMaxPrice").is_null());
        CHECK(bob.field(id, "ownBudget").is_null());
        bob.call("torrent-remove", {{"ids", id}, {"delete-local-data", true}});
    }
}

TEST_CASE("a listed torrent follows a new price when told to, and can be bought again") {
    LocalCommunity community;
    auto& alice = community.add_member(0);
    alice.create(write_noise(alice / "film", 8 << 20), {"--price", "1024", "--piece-size", "4M"});
    std::string const hash = alice.field(1, "hashString");
    alice.quid({"set", "1", "--price", "256"});
    alice.quid({"publish", "1"});
    auto& bob = community.add_member(100);
    REQUIRE(comes_to_cost(bob, 2));
    bob.quid({"add", hash, "--paused"});
    alice.quid({"set", "1", "--price", "1024"});
    bob.quid({"resume", "1"});
    bob.await(1, "waitReason", "price-above-limit");
    CHECK_THAT(bob.field(1, "waitMessage"),
               Catch::Contains("1024 credits per GiB, or 8 for the rest: `quid set 1 --max-price 1024`"));

    SECTION("by the command that it names") {
        bob.quid({"set", "1", "--max-price", "1024"});
    }
    SECTION("by being added again") {
        REQUIRE(comes_to_cost(bob, 8));
        CHECK_THAT(bob.quid({"add", hash}), Catch::Contains("costs 8 credits"));
    }
    bob.await(1, "state", "seeding");
    REQUIRE(payments_settle({&alice, &bob}));
    std::filesystem::remove(bob.downloads() / "film");
    bob.restart();
    bob.await(1, "waitReason", "data-missing");
    bob.quid({"buy-again", "1"});
    bob.await(1, "spent", 16);
}

TEST_CASE("an entry binds a plain link once its metadata shows the community") {
    LocalCommunity community;
    auto& alice = community.add_member(0);
    auto const hash = share(alice, "film", {"--price", "512"});
    alice.quid({"publish", "1"});
    auto& bob = community.add_member(100);
    REQUIRE(comes_to_cost(bob, 1));
    auto const link = "magnet:?dn=film&xt=urn:btih:" + hash;
    bob.add(link, alice, {"--paused"});
    CHECK(bob.field(1, "maxPrice") == 1024);
    alice.quid({"set", "1", "--price", "1024"});
    bob.quid({"resume", "1"});
    bob.await(1, "waitReason", "price-above-limit");
    CHECK(bob.field(1, "maxPrice") == 512);
    CHECK(bob.credits("total") == 100);
}

TEST_CASE("an entry counts the padding of a v1 torrent") {
    LocalCommunity community;
    auto& alice = community.add_member(0);
    // Two pieces of 1 MiB, each with one byte of a file.
    auto const piece = must(from_hex("ae88ec3087232b7fc71a63e898b38913c4e628bb"));
    std::string files;
    for (auto const* const name : {"a", "b"}) {
        write_text(alice.downloads() / "padded" / name, "x");
        files += fmt::format("d6:lengthi1e4:pathl1:{0}eed4:attr1:p6:lengthi1048575e4:pathl4:.pad1:{0}ee", name);
    }
    auto const file =
        write_text(alice / "padded.torrent",
                   fmt::format("d4:infod5:filesl{0}e4:name6:padded12:piece lengthi1048576e6:pieces40:{1}{1}ee", files,
                               as_text(piece)));
    alice.quid({"add", file, "--price", "10240", "--wait"});
    alice.await(1, "state", "seeding");
    alice.quid({"publish", "1"});
    auto& bob = community.add_member(100);
    REQUIRE(comes_to_cost(bob, 20));
    bob.quid({"add", alice.field(1, "hashString"), "--max-price", "10240"});
    bob.await(1, "state", "seeding");
}

} // namespace quid::test
