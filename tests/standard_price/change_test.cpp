// The operator changes the standard price of a running community.
#include "quid/base/text.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

using Catch::Contains;

/// With default settings. Alice has published torrent 1, "before", and Bob and Carol have 1000 credits each.
struct PricedVillage {
    std::string publish(std::string const& name, CommandLine const& options = {}) {
        alice.create(write_noise(alice / name, 8 << 20), options);
        auto const torrent = alice.torrent(name);
        alice.quid({"publish", torrent.at("id").dump()});
        return torrent.at("hash");
    }

    /// Members would hear of it at their next visit to the bank, which is up to a minute away.
    void change_to(int price) const {
        community.quid({"bank", "amend", "--standard-price", std::to_string(price)});
        for (auto const* const member : {&alice, &bob, &carol}) {
            REQUIRE(eventually([&] {
                member->call("wallet-get", {{"refresh", true}});
                return member->call("session-get").at("standard-price") == price;
            }));
        }
    }

    LocalCommunity community{{.windows = {std::chrono::hours(1), std::chrono::hours(1)}}};
    MemberDaemon& alice = community.add_member(0);
    MemberDaemon& bob = community.add_member(1000);
    MemberDaemon& carol = community.add_member(1000);
    std::string before = publish("before");
};

bool comes_to_be_listed_at(MemberDaemon const& member, std::string const& hash, int cost) {
    return eventually([&] {
        auto const entries = member.quid_json({"search", hash});
        return !entries.empty() && entries.at(0).at("cost") == cost;
    });
}

/// A session with a seller rounds up by at most a credit.
void check_bought(MemberDaemon const& member, int id, int cost) {
    member.await(id, "state", "seeding");
    REQUIRE(eventually([&] { return member.field(id, "spent") >= cost; }));
    CHECK(member.field(id, "spent") <= cost + 2);
}

bool comes_to_be_told(MemberDaemon const& member, std::string const& news) {
    return eventually([&] {
        auto const notices = member.quid_json({"community"}).at("notices");
        return notices.size() == 1 && notices.dump().find(news) != std::string::npos;
    });
}

} // namespace

TEST_CASE_METHOD(PricedVillage, "a rise moves all default prices, but not what a download may spend") {
    std::string const old_link = alice.field(1, "magnetLink");
    REQUIRE(comes_to_be_listed_at(bob, before, 8));
    bob.quid({"add", before, "--paused"});
    auto const budget = bob.field(1, "budget");

    change_to(4096);
    alice.await(1, "price", 4096);
    CHECK(alice.field(1, "magnetLink") == old_link);
    CHECK(comes_to_be_told(carol, "risen from 1024 to 4096"));
    CHECK(carol.call("session-get").at("max-price") == 4096);
    CHECK(carol.call("torrent-inspect", {{"filename", old_link}}).at("link").at("price") == 4096);

    // Neither a client that has not asked its user nor a link that says it is free agrees to the rise.
    bob.call("torrent-add", {{"filename", before}, {"budget", 0}});
    bob.quid({"add", old_link.substr(0, old_link.rfind("x.price=")) + "x.price=0"});
    CHECK(bob.field(1, "maxPrice") == 1024);

    bob.restart(SIGKILL);
    bob.quid({"resume", "1"});
    bob.await(1, "waitReason", "price-above-limit");
    CHECK_THAT(bob.field(1, "waitMessage"), Contains("risen from 1024 to 4096") && Contains("--max-price 4096`"));
    CHECK(bob.field(1, "budget") == budget);
    CHECK(bob.field(1, "spent") == 0);

    REQUIRE(comes_to_be_listed_at(carol, before, 32));
    CHECK_THAT(carol.quid({"add", old_link}), Contains("costs 32 credits"));
    check_bought(carol, 1, 32);

    auto const after = publish("after");
    REQUIRE(comes_to_be_listed_at(carol, after, 32));
    carol.quid({"add", after});
    check_bought(carol, 2, 32);

    CHECK(bob.field(1, "spent") == 0);
    CHECK_THAT(bob.quid({"add", before}), Contains("costs 32 credits"));
    check_bought(bob, 1, 32);

    // Bob added it before the rise and paid after it.
    change_to(1024);
    bob.await(1, "price", 1024);
    bob.restart();
    bob.await(1, "price", 1024);
    CHECK(comes_to_be_told(carol, "fallen from 4096 to 1024"));
    CHECK_NOTHROW(community.audit());
}

TEST_CASE_METHOD(PricedVillage, "after a fall, a member who paid the old price sells at the new one") {
    REQUIRE(comes_to_be_listed_at(bob, before, 8));
    bob.quid({"add", before});
    check_bought(bob, 1, 8);
    auto const budget = bob.field(1, "budget");

    change_to(256);
    alice.quid({"pause", "1"});
    bob.await(1, "price", 256);
    CHECK(bob.field(1, "budget") == budget);
    REQUIRE(comes_to_be_listed_at(carol, before, 2));
    carol.quid({"add", before});
    CHECK(carol.field(1, "maxPrice") == 256);
    check_bought(carol, 1, 2);

    auto const after = publish("after");
    CHECK(alice.field(2, "price") == 256);
    REQUIRE(comes_to_be_listed_at(carol, after, 2));
    carol.quid({"add", after});
    check_bought(carol, 2, 2);
    CHECK(community.quid_json({"bank", "catalogue", "show", after}).at("price") == 256);
    CHECK_NOTHROW(community.audit());
}

TEST_CASE_METHOD(PricedVillage, "prices and limits that were typed stay as typed") {
    auto const typed_before = publish("typed before", {"--price", "512"});
    carol.quid({"settings", "max-price", "1000"});
    change_to(2048);
    auto const typed_after = publish("typed after", {"--price", "512"});
    for (int id = 0; auto const& hash : {typed_before, typed_after}) {
        REQUIRE(comes_to_be_listed_at(carol, hash, 4));
        carol.quid({"add", hash});
        check_bought(carol, ++id, 4);
        CHECK(carol.field(id, "price") == 512);
    }
    auto const facts = carol.call("session-get");
    CHECK(facts.at("max-price") == 1000);
    CHECK(facts.at("max-price-is-standard") == false);
    carol.quid({"settings", "max-price", "none"});
    CHECK(carol.call("session-get").at("max-price") == 2048);
}

TEST_CASE("the operator is kept to prices that suit the coins") {
    LocalCommunity const community;
    for (auto const* const price : {"0", "255", "8193", "1.5", "dear"}) {
        CAPTURE(price);
        CHECK(community.try_quid({"bank", "amend", "--standard-price", price}).status == 2);
    }
    CHECK_THAT(community.quid({"bank", "amend", "--standard-price", "1024"}), Contains("already"));
    community.quid({"bank", "amend", "--standard-price", "8192"});
    community.quid({"bank", "amend", "--claim-window", "2h"});
    CHECK_THAT(community.quid({"bank", "amend", "--standard-price", "8192"}), Contains("already"));
    CHECK(community.quid_json({"bank", "notice"}).size() == 1);
}

TEST_CASE("a request finds its torrent, also one that came after the request") {
    LocalCommunity community;
    auto& alice = community.add_member(0);
    auto& bob = community.add_member(0);
    community.quid({"bank", "amend", "--standard-price", "2048"});
    auto const film = write_noise(alice / "film", 2 << 20);
    alice.create(film);
    std::string const hash = alice.field(1, "hashString");
    alice.quid({"publish", "1"});
    alice.quid({"pause", "1"});
    REQUIRE(eventually([&] { return bob.try_quid({"request", hash}).status == 0; }));
    auto const comes_to_want = [&](int id) {
        return eventually([&] {
            auto const wanted = alice.quid_json({"community"}).at("wanted");
            return wanted.size() == 1 && wanted.at(0).at("id") == id && wanted.at(0).at("earnings") == 4;
        });
    };
    CHECK(comes_to_want(1));
    alice.call("torrent-remove", {{"ids", 1}});
    CHECK(alice.quid_json({"community"}).at("wanted").empty());
    alice.create(film);
    alice.quid({"pause", "2"});
    CHECK(comes_to_want(2));
}

} // namespace quid::test
