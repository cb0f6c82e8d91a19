// What users and clocks do in the middle of a paid download.
#include "quid/cashlib/exchange/price.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/harness/wrong_clock.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

#include "relay.hpp"

#include <SQLiteCpp/Database.h>

#include <future>

namespace quid::test {
namespace {

using namespace std::chrono_literals;

/// So long that a contract is nearly always under way.
constexpr Duration long_way = 150ms;

void limit_upload(Daemon const& daemon, int kilobytes) {
    daemon.call("session-set", {{"speed-limit-up", kilobytes}, {"speed-limit-up-enabled", true}});
}

void await_next_purchase(MemberDaemon const& buyer) {
    auto const spent = buyer.credits("spent");
    REQUIRE(eventually([&] { return buyer.credits("spent") > spent; }));
}

TEST_CASE("no change that a buyer or a seller makes leaves a trade for the arbiter") {
    LocalCommunity community({.uses_tracker = false});
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(1000);
    write_noise(seller / "album" / "long", 48 * mebibyte);
    write_noise(seller / "album" / "short", mebibyte);
    auto const torrent = seller.seed(seller / "album", {"--piece-size", "65536"});
    limit_upload(seller, 1500);
    Relay const relay(seller, "127.0.0.2", long_way);
    buyer.quid({"add", torrent, "--peer", relay.peer()});

    auto& member = GENERATE(true, false) ? buyer : seller;
    auto const pause = [&] {
        member.quid({"pause", "1"});
        member.await(1, "peersConnected", 0);
        member.quid({"resume", "1"});
    };
    auto const untick_and_tick = [&] {
        member.call("torrent-set", {{"files-unwanted", {1}}});
        member.call("torrent-set", {{"files-wanted", {1}}});
    };
    auto const lose_place_in_queue = [&] {
        auto const queue = &member == &buyer ? "download-queue-" : "seed-queue-";
        member.call("session-set", {{"queue-stalled-enabled", false},
                                    {std::string(queue) + "enabled", true},
                                    {std::string(queue) + "size", 0}});
        member.await(1, "peersConnected", 0);
        member.call("session-set", {{std::string(queue) + "enabled", false}});
    };
    std::vector<std::function<void()>> const changes{
        pause,
        untick_and_tick,
        lose_place_in_queue,
        [&] { member.quid({"recheck", "1"}); },
        [&] { member.call("torrent-set-location", {{"location", (member / "elsewhere").string()}, {"move", true}}); },
        [&] { member.restart(); }};
    for (auto const& change : changes) {
        await_next_purchase(buyer);
        auto const connections = relay.used_connections();
        change();
        REQUIRE(eventually([&] { return relay.used_connections() > connections; }));
    }
    await_next_purchase(buyer);
    member.call("torrent-remove", {{"ids", 1}, {"delete-local-data", true}});

    CHECK(payments_settle({&seller, &buyer}, 30s));
    CHECK(community.audit().at("disputes") == 0);
    CHECK(buyer.quid_json({"disputes"}).empty());
}

TEST_CASE("a magnet link gets its piece hashes from a seller that is far away") {
    LocalCommunity community({.uses_tracker = false});
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(100);
    auto const film = write_noise(seller / "film", mebibyte);
    std::ignore = seller.seed(film);
    // At the longer delay, the first request for hashes is lost with its connection.
    Relay const relay(seller, "127.0.0.2", Duration(GENERATE(150, 550)));
    buyer.quid({"add", seller.field(1, "magnetLink").get<std::string>(), "--peer", relay.peer()});
    buyer.await(1, "percentDone", 1);
    CHECK(contents_of(buyer.downloads() / "film") == contents_of(film));
}

TEST_CASE("a removal that waits for a frozen seller holds up no other request, and a stop waits for no arbiter") {
    LocalCommunity community({.uses_tracker = false});
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(1000);
    auto const torrent = seller.seed(write_noise(seller / "film", 32 * mebibyte), {"--piece-size", "65536"});
    limit_upload(seller, 1500);
    Relay const relay(seller, "127.0.0.2", 1s);
    buyer.quid({"add", torrent, "--peer", relay.peer()});
    // It has paid, and the receipt is two seconds away.
    await_next_purchase(buyer);
    seller.process().signal(SIGSTOP);
    community.process().signal(SIGSTOP);

    auto removal = std::async(std::launch::async, [&] { return buyer.try_quid({"remove", "1"}); });
    std::this_thread::sleep_for(1s);
    CHECK(buyer.torrent_count() == 1);
    CHECK(removal.get().status == 0);
    CHECK(buyer.torrent_count() == 0);
    buyer.process().signal(SIGTERM);
    // Its requests to the arbiter would time out after 30 seconds.
    CHECK(buyer.process().wait(20s).status == 0);

    community.process().signal(SIGCONT);
    seller.process().signal(SIGCONT);
    buyer.start();
    CHECK(eventually([&] { return seller.credits("earned") == buyer.credits("spent"); }));
}

TEST_CASE("setting the clock in the middle of a download stalls nothing") {
    LocalCommunity community({.uses_tracker = false});
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(100);
    auto const clock = write_text(buyer / "clock", "+0");
    buyer.stop();
    buyer.start(with_clock_in(clock));
    limit_upload(seller, 1500);
    buyer.add(seller.seed(write_noise(seller / "film", 10 * mebibyte), {"--piece-size", "65536"}), seller);
    await_next_purchase(buyer);

    int const minutes = GENERATE(50, -50);
    std::filesystem::rename(write_text(buyer / "new clock", fmt::format("{:+}m", minutes)), clock);
    buyer.await(1, "percentDone", 1);
    CHECK(buyer.field(1, "boughtBytes") == 10 * mebibyte);
    CHECK(buyer.quid_json({"bans"}).empty());
    auto const its_date = std::chrono::system_clock::to_time_t(wall_clock() + std::chrono::minutes(minutes));
    auto const events = buyer.field(1, "events");
    CHECK(std::ranges::any_of(
        events, [&](Json const& event) { return std::abs(event.at("time").get<std::int64_t>() - its_date) < 600; }));
}

TEST_CASE("a clock that is hours off is named, also with no peer") {
    LocalCommunity community({.uses_tracker = false});
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(100);
    buyer.stop();
    buyer.start(with_clock_in(write_text(buyer / "clock", "+5h")));
    buyer.quid({"add", seller.seed(write_noise(seller / "film", mebibyte))});
    buyer.await(1, "waitReason", "wrong-clock");
    CHECK_THAT(buyer.quid({"wallet"}), Catch::Contains("set the clock"));
}

TEST_CASE("a wrong clock does not hide a reason that setting it would leave") {
    LocalCommunity community({.uses_tracker = false});
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(100);
    buyer.stop();
    buyer.start(with_clock_in(write_text(buyer / "clock", "+5h")));
    buyer.quid({"add", seller.seed(write_noise(seller / "film", mebibyte), {"--price", "2048"})});
    buyer.await(1, "waitReason", "wrong-clock");
    buyer.quid({"set", "1", "--peer", seller.peer()});
    buyer.await(1, "waitReason", "price-above-limit");
}

TEST_CASE("a buyer that has not heard from the arbiter since its start says so, and buys once it has") {
    SeparateArbiter arbiter;
    LocalCommunity community({.arbiter = &arbiter, .uses_tracker = false});
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(100);
    arbiter.stop();
    buyer.restart();
    buyer.add(seller.seed(write_noise(seller / "film", mebibyte)), seller);
    buyer.await(1, "waitReason", "arbiter-unreachable");
    arbiter.start();
    buyer.await(1, "percentDone", 1);
}

TEST_CASE("a buyer whom the bank refuses a pass says so") {
    LocalCommunity community({.uses_tracker = false});
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(100);
    buyer.stop();
    auto const change = [](std::filesystem::path const& store, char const* statement) {
        SQLite::Database(store.string(), SQLite::OPEN_READWRITE, 10'000).exec(statement);
    };
    change(buyer.dir() / "wallet.db", "DELETE FROM passes");
    change(community.dir() / "bank.db", "UPDATE accounts SET revoked = 1 WHERE granted > 0");
    buyer.start();
    buyer.add(seller.seed(write_noise(seller / "film", mebibyte)), seller);
    buyer.await(1, "waitReason", "no-pass");
    CHECK_THAT(buyer.quid({"wallet"}), Catch::Contains("revoked"));
}

TEST_CASE("pieces whose key neither seller nor arbiter gives can be bought again at the user's word") {
    SeparateArbiter arbiter;
    LocalCommunity community({.arbiter = &arbiter, .uses_tracker = false});
    auto& seller = community.add_member(0);
    auto& other = community.add_member(0);
    auto& buyer = community.add_member(100);
    auto const film = write_noise(seller / "film", mebibyte);
    auto const torrent = seller.seed(film, {"--piece-size", "1048576"});
    copy_part(film, other.downloads(), 0, mebibyte);
    other.quid({"add", torrent, "--wait"});
    Relay const relay(seller, "127.0.0.2", 1s);
    buyer.quid({"add", torrent, "--peer", relay.peer()});
    // Its offer and the buyer's signature take a second each.
    REQUIRE(eventually([&] { return buyer.field(1, "rateDownload") > 0; }));
    seller.stop(SIGKILL);
    arbiter.stop(SIGKILL);

    buyer.await(1, "waitReason", "key-overdue");
    CHECK(buyer.field(1, "remedies") == Json{"buy-again"});
    auto const dispute = buyer.quid_json({"disputes"}).at(0);
    CHECK_THAT(dispute.at("explanation"), Catch::Contains("went offline"));
    CHECK(std::abs(dispute.at("ends").get<std::int64_t>() - std::time(nullptr)) < 120);
    buyer.quid({"buy-again", "1"});
    buyer.quid({"set", "1", "--peer", other.peer()});
    buyer.await(1, "percentDone", 1);
}

} // namespace
} // namespace quid::test
