// Data that goes bad on the disk of an honest member.
#include "quid/cashlib/exchange/price.hpp"
#include "quid/p2p/plugin/fresh_hashes.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

#include "relay.hpp"

#include <fstream>

namespace quid::test {
namespace {

using namespace std::chrono_literals;

/// Leaves the file's size and date as they were.
void flip_bit(std::filesystem::path const& file, std::int64_t offset) {
    auto const date = last_write_time(file);
    {
        std::fstream bytes(file, std::ios::in | std::ios::out | std::ios::binary);
        auto const byte = bytes.seekg(offset).get();
        bytes.seekp(offset).put(static_cast<char>(byte ^ 1));
    }
    last_write_time(file, date);
}

bool has_noticed_damage(Daemon const& member, int id) {
    return member.field(id, "events").dump().find("is damaged on the disk") != std::string::npos;
}

TEST_CASE("a hash is good for an hour, unless its file changes") {
    Instant const start(1000h);
    p2p::FreshHashes hashes;
    CHECK_FALSE(hashes.vouches_for(start, 0));
    for (int const piece : {1, 2, 3, 4}) {
        hashes.note(start, piece);
    }
    CHECK_FALSE(hashes.vouches_for(start, 0));
    CHECK(hashes.vouches_for(start + 1h - 1ms, 1));
    CHECK_FALSE(hashes.vouches_for(start + 1h, 1));

    hashes.forget(start + 2s, 2, 3);
    hashes.note(start + 1s, 2);
    hashes.forget(4);
    CHECK(hashes.vouches_for(start + 3s, 1));
    for (int const piece : {2, 3, 4}) {
        CHECK_FALSE(hashes.vouches_for(start + 3s, piece));
    }
}

TEST_CASE("a seeder withdraws a damaged piece, says so, and goes on selling the rest") {
    bool const restarts = GENERATE(false, true);
    LocalCommunity community({.uses_tracker = false});
    auto& rotten = community.add_member(0);
    auto& sound = community.add_member(0);
    auto& buyer = community.add_member(100);
    auto const film = write_noise(rotten / "film", 4 * mebibyte);
    auto const torrent = rotten.seed(film, {restarts ? "--v1" : "--v2", "--piece-size", "262144"});
    copy_part(film, sound.downloads(), 0, 4 * mebibyte);
    sound.quid({"add", torrent, "--wait"});
    flip_bit(film, 2 * mebibyte + 5);
    auto const damaged = contents_of(film);
    if (restarts) {
        rotten.restart();
        rotten.await(1, "state", "seeding");
    }

    Relay const relay(rotten, "127.0.0.2");
    buyer.quid({"add", torrent, "--peer", relay.peer()});
    buyer.await(1, "percentDone", 15. / 16);
    CHECK(relay.used_connections() == 1);
    CHECK(has_noticed_damage(rotten, 1));
    CHECK(rotten.field(1, "percentDone") == 15. / 16);
    CHECK_THAT(rotten.quid({"list"}),
               Catch::Contains("256.0 KiB of its data is damaged") && Catch::Contains("quid recheck 1"));

    buyer.quid({"set", "1", "--peer", sound.peer()});
    buyer.await(1, "percentDone", 1);
    CHECK(buyer.quid_json({"bans"}).empty());
    CHECK(community.audit().at("disputes") == 0);
    CHECK(contents_of(film) == damaged);

    rotten.quid({"recheck", "1"});
    rotten.await(1, "waitReason", "file-conflict");
}

TEST_CASE("a download that another program has touched is not repaired unasked, and the rest of it is sold") {
    LocalCommunity community({.uses_tracker = false});
    auto& seller = community.add_member(0);
    auto& reseller = community.add_member(100);
    auto& buyer = community.add_member(100);
    auto const torrent = seller.seed(write_noise(seller / "film", 4 * mebibyte), {"--piece-size", "262144"});
    reseller.add(torrent, seller, {"--wait"});
    seller.stop();
    flip_bit(reseller.downloads() / "film", 0);

    buyer.add(torrent, reseller);
    buyer.await(1, "percentDone", 15. / 16);
    CHECK(has_noticed_damage(reseller, 1));
    CHECK_FALSE(eventually([&] { return reseller.field(1, "waitReason") == "paid-before"; }, 5s));
    CHECK(reseller.field(1, "state") == "seeding");
    CHECK(reseller.field(1, "haveValid") == 4 * mebibyte - mebibyte / 4);
    CHECK(reseller.field(1, "remedies") == Json{"recheck"});
    CHECK(buyer.quid_json({"bans"}).empty());
}

TEST_CASE("neither side of a barter sends a damaged piece") {
    LocalCommunity community({.uses_tracker = false});
    auto& a = community.add_member(100);
    auto& b = community.add_member(100);
    auto const film = write_noise(a / "film", 4 * mebibyte);
    auto const torrent = a.create(film, {"--v1", "--piece-size", "262144"});
    a.call("torrent-remove", {{"ids", 1}});
    copy_part(film, a.downloads(), 0, 2 * mebibyte);
    copy_part(film, b.downloads(), 2 * mebibyte, 4 * mebibyte);
    for (auto const* const member : {&a, &b}) {
        member->quid({"add", torrent});
        REQUIRE(eventually([&] { return member->torrent("film").at("state") == "waiting"; }));
    }
    flip_bit(a.downloads() / "film", mebibyte);
    flip_bit(b.downloads() / "film", 3 * mebibyte);

    b.quid({"set", "1", "--peer", a.peer()});
    REQUIRE(eventually([&] { return has_noticed_damage(a, 2) && has_noticed_damage(b, 1); }));
    for (auto const* const member : {&a, &b}) {
        REQUIRE(eventually([&] { return member->torrent("film").at("progress") == 14. / 16; }));
        CHECK(member->quid_json({"bans"}).empty());
    }
    REQUIRE(payments_settle({&a, &b}));
    CHECK(community.audit().at("disputes") == 0);
}

} // namespace
} // namespace quid::test
