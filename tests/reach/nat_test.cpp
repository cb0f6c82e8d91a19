#include "internet.hpp"

#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

using Catch::Matchers::Contains;

constexpr std::int64_t film_size = 8 << 20;
/// A credit for each MiB.
constexpr auto film_price = "1024";

/// The seller publishes a film, and the buyer finds it and adds it. Nobody types an address.
void offer_and_add(Resident& seller, Resident& buyer, CommandLine const& options = {}) {
    auto const film = write_noise(seller->downloads() / "film", film_size);
    seller->create(film, {"--price", film_price});
    seller->quid({"publish", "1"});
    Json found;
    REQUIRE(eventually([&] {
        found = buyer->quid_json({"search", "film"});
        return found.size() == 1;
    }));
    CommandLine command{"add", found[0].at("hash")};
    command.insert(command.end(), options.begin(), options.end());
    buyer->quid(command);
}

/// Returns the buyer's view of its connection, taken while a small budget keeps it waiting.
Json buy_half(Resident& seller, Resident& buyer) {
    offer_and_add(seller, buyer, {"--budget", "4"});
    buyer->await(1, "waitReason", "budget-used");
    auto const peers = buyer->field(1, "peers");
    REQUIRE(peers.size() == 1);
    return peers[0];
}

void buy_the_rest(Resident& seller, Resident& buyer) {
    buyer->call("torrent-set", {{"budget", 20}});
    buyer->await(1, "state", "seeding");
    auto const original = contents_of(seller->downloads() / "film");
    CHECK(contents_of(buyer->downloads() / "film") == original);
    CHECK(buyer->field(1, "boughtBytes") == film_size);
}

} // namespace

TEST_CASE("Two members behind NATs trade, with no port forwarded and no address typed", "[.][namespaces]") {
    auto const ports = GENERATE(NatPorts::preserved, NatPorts::changed);
    Internet const internet;
    HomeRouter const one(internet, 10, ports);
    HomeRouter const other(internet, 20, ports);
    Resident seller(internet, one, 2);
    Resident buyer(internet, other, 2);

    auto const peer = buy_half(seller, buyer);
    CHECK(peer["address"] == "203.0.113.10");
    CHECK(peer["port"] == (ports == NatPorts::changed ? 4010 : 51413));
    CHECK(peer["isUTP"] == true);
    buy_the_rest(seller, buyer);

    buyer.await_reach("through-nat");
    CHECK(buyer->call("port-test")["port-is-open"] == false);
    CHECK_THAT(buyer->quid({"network"}), Contains("forward port 51413"));
    CHECK(buyer->torrent_count() == 1);
}

TEST_CASE("If either member can be reached, they trade by TCP", "[.][namespaces]") {
    bool const seller_is_open = GENERATE(true, false);
    Internet const internet;
    HomeRouter const router(internet, 10);
    Resident hidden(internet, router, 2);
    Resident open(internet, 20);
    auto& seller = seller_is_open ? open : hidden;
    auto& buyer = seller_is_open ? hidden : open;
    auto const peer = buy_half(seller, buyer);
    CHECK(peer["isUTP"] == false);
    CHECK(peer["isIncoming"] == !seller_is_open);
    open.await_reach("direct");
    CHECK(open->call("port-test")["port-is-open"] == true);
    buy_the_rest(seller, buyer);
}

TEST_CASE("Two members behind one router meet at their local addresses", "[.][namespaces]") {
    Internet const internet;
    HomeRouter const router(internet, 10);
    Resident seller(internet, router, 2);
    Resident buyer(internet, router, 3);
    auto const peer = buy_half(seller, buyer);
    CHECK(peer["address"] == "192.168.1.2");
    CHECK(peer["isUTP"] == false);
    buy_the_rest(seller, buyer);
}

TEST_CASE("Behind NATs and without uTP, a buyer is told what to do, and trades once it has", "[.][namespaces]") {
    Internet const internet;
    HomeRouter const one(internet, 10);
    HomeRouter const other(internet, 20);
    Resident seller(internet, one, 2);
    Resident buyer(internet, other, 2);
    buyer->quid({"settings", "utp-enabled", "off"});
    offer_and_add(seller, buyer);
    buyer.await_reach("outgoing-only");
    CHECK_THAT(buyer->quid({"network"}), Contains("utp-enabled"));
    buyer->await(1, "waitMessage",
                 "1 member seeds it but cannot be reached; forward port 51413 (TCP and UDP) from your router to this "
                 "machine, and open it in any firewall");
    buyer->quid({"settings", "utp-enabled", "on"});
    buyer->quid({"reannounce", "1"});
    buy_the_rest(seller, buyer);
}

TEST_CASE("Behind NATs, a trade goes on without the tracker, also after a restart", "[.][namespaces]") {
    Internet const internet;
    HomeRouter const one(internet, 10, NatPorts::changed);
    HomeRouter const other(internet, 20);
    Resident seller(internet, one, 2);
    Resident buyer(internet, other, 2);
    buy_half(seller, buyer);
    buyer->quid({"settings", "member-tracker-enabled", "off"});
    seller->quid({"settings", "member-tracker-enabled", "off"});
    buyer.restart();
    buy_the_rest(seller, buyer);
}

} // namespace quid::test
