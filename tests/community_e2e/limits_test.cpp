#include "checks.hpp"

#include "quid/cashlib/arbiter/store.hpp"
#include "quid/cashlib/ecash/setup.hpp"
#include "quid/daemon/services/community_server.hpp"
#include "quid/daemon/services/links.hpp"
#include "quid/daemon/services/wire.hpp"
#include "quid/tests/harness/memory.hpp"
#include "quid/tests/local_community/raw_client.hpp"
#include "quid/tests/support/disputed_trade.hpp"

#include <future>
#include <thread>

namespace quid::test {
namespace {

community::ArbiterDescription described_in(std::filesystem::path const& folder) {
    return must(community::parse_arbiter_description(as_text(must(read_file(folder / "arbiter.txt", mib)))));
}

/// Anyone can make this up: it has no coins, and needs no pass.
FirstReleaseTrade free_trade(EncryptedLot goods = EncryptedLot(1)) {
    auto const key = random_value<SigningKey>();
    ecash::SetupV1 setup;
    setup.buyer_key = verifying_key(key);
    setup.windows = bank::Settings().windows;
    EncodedSetup const encoded{encode(setup)};
    return {{encoded, {id_of(encoded), setup.buyer_key}, key}, wall_clock() + setup.windows.claim, std::move(goods)};
}

/// As if the store had been upgraded just now.
void take_first_release(std::filesystem::path const& folder) {
    must(arbiter::open_store(folder / "arbiter.db"))
        ->set_first_release_cutoff(wall_clock() + arbiter::first_release_grace);
}

/// An arbiter's server in this process, so that its limits can be small.
struct TightArbiter {
    explicit TightArbiter(services::ServerLimits const& limits) {
        http::Endpoint const listen{"127.0.0.1", port};
        must(services::ServerFolder::create_arbiter(folder.path(), {listen}));
        take_first_release(folder.path());
        auto const opened = must(services::ServerFolder::open(folder.path(), services::ServerRole::arbiter));
        server = must(services::CommunityServer::start(opened, listen, limits));
        address = described_in(folder.path()).server;
    }

    TempFolder folder;
    std::uint16_t port = free_port();
    std::unique_ptr<services::CommunityServer> server;
    community::Server address;
};

} // namespace

TEST_CASE("A server refuses oversized and odd requests from their headers") {
    LocalCommunity community;
    auto const announce = [&](std::string_view path, std::size_t bytes) {
        return RawClient(community.port()).announce(path, bytes);
    };
    REQUIRE(announce(services::bank_path, bank::max_request_bytes) == 100);
    REQUIRE(announce(services::bank_path, bank::max_request_bytes + 1) == 413);
    REQUIRE(announce(services::claims_path, 1000) == 413);
    REQUIRE(announce(services::dispute_path, arbiter::max_request_bytes + 1) == 413);
    REQUIRE(announce("/", 1) == 404);

    auto const status_of = [&](std::string_view request) {
        RawClient client(community.port());
        client.send(request);
        return client.status();
    };
    REQUIRE(status_of("POST /bank HTTP/1.1\r\nContent-Length: 100000000\r\n\r\n") == 413);
    REQUIRE(status_of("POST /bank HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n") == 411);
    REQUIRE(status_of("POST /dispute HTTP/1.1\r\nContent-Length: 4\r\n\r\njunk") == 400);
    REQUIRE(status_of("POST /claims HTTP/1.1\r\nContent-Length: 4\r\n\r\njunk") == 400);
}

TEST_CASE("A crowd of connections keeps out no other address, and does not hold up a stop") {
    LocalCommunity community;
    std::list<RawClient> crowd;
    for (std::uint32_t host = 2; host < 10; ++host) {
        RawClient oldest(community.port(), host);
        REQUIRE(oldest.connected);
        for (int i = 0; i < 64; ++i) {
            REQUIRE(crowd.emplace_back(community.port(), host).connected);
        }
        REQUIRE(oldest.announce(services::bank_path, 10) == 0);
    }
    REQUIRE(RawClient(community.port()).announce(services::bank_path, 10) == 100);
    REQUIRE(crowd.front().status() == 0);
    REQUIRE(community.stop().status == 0);
}

TEST_CASE("Unfinished uploads are bounded, and keep out no evidence") {
    TightArbiter const arbiter({.evidence_bytes = 8 * mib});
    std::list<RawClient> hoarders;
    for (std::uint32_t host = 2; host < 12; ++host) {
        auto& hoarder = hoarders.emplace_back(arbiter.port, host);
        REQUIRE(hoarder.announce(services::dispute_path, arbiter::max_request_bytes) == 100);
        hoarder.send(std::string(2 * mib, 'x'));
    }
    services::ServerLinks links;
    auto const trade = free_trade(EncryptedLot(1, {}, mib));
    must(links.ask_arbiter(arbiter.address, trade.open()));
    REQUIRE(std::get<ClaimProgress>(must(links.ask_arbiter(arbiter.address, trade.show(0)))).missing.empty());
    REQUIRE(eventually([&] {
        hoarders.remove_if([](RawClient& hoarder) { return !hoarder.send("x"); });
        return hoarders.size() <= 3;
    }));
    REQUIRE_FALSE(hoarders.empty());
}

TEST_CASE("A trickle is cut off, and a steady upload is given its time") {
    TightArbiter const arbiter({.timeout = std::chrono::seconds(2)});
    RawClient steady(arbiter.port);
    RawClient trickle(arbiter.port);
    REQUIRE(steady.announce(services::dispute_path, mib) == 100);
    REQUIRE(steady.send(std::string(mib - 1, 'x')));
    REQUIRE(trickle.announce(services::dispute_path, mib) == 100);
    REQUIRE(eventually([&] { return !trickle.send("x"); }));
    REQUIRE(steady.send("x"));
    REQUIRE(steady.status() == 400);
}

TEST_CASE("The arbiter says when a request is too new for it") {
    TightArbiter const arbiter({});
    auto request = encode(community::FeedRequest{community::FeedName::claims});
    ++request.front();
    require_refused(services::ServerLinks().read_arbiter_feed(arbiter.address, request), "an older version of Quid");
}

TEST_CASE("One address can open only so many claims of the first release") {
    TightArbiter const arbiter({.claim_burst = 3, .claim_interval = std::chrono::hours(1)});
    services::ServerLinks links;
    auto const first = free_trade();
    must(links.ask_arbiter(arbiter.address, first.open()));
    Result<DisputeAnswer> answer;
    for (int opened = 1; (answer = links.ask_arbiter(arbiter.address, free_trade().open())); ++opened) {
        REQUIRE(opened <= 3);
    }
    require_refused(answer, "too many claims");
    REQUIRE(answer.error().is_transient());
    must(links.ask_arbiter(arbiter.address, first.open()));
    must(links.ask_arbiter(arbiter.address, first.show(0)));
}

TEST_CASE("A connection whose request is being served gives way to no other") {
    std::promise<void> arrived;
    std::promise<void> release;
    auto const server = must(http::Server::start(
        {.tls = http::make_tls_identity("127.0.0.1"), .max_connections_per_address = 1}, [&](http::Request const&) {
            arrived.set_value();
            release.get_future().wait();
            return http::plain_text(200, "ok");
        }));
    RawClient served(server->port());
    REQUIRE(served.post("/", {}));
    arrived.get_future().wait();
    CHECK_FALSE(RawClient(server->port()).connected);
    release.set_value();
    REQUIRE(served.status() == 200);
}

TEST_CASE("A new community tells a seller of the first release to upgrade") {
    SeparateArbiter const arbiter;
    auto const answer = services::ServerLinks().ask_arbiter(described_in(arbiter.dir()).server, free_trade().open());
    require_refused(answer, "no longer serves this version of Quid");
}

TEST_CASE("Only the arbiter's own word is final") {
    TightArbiter arbiter({});
    services::ServerLinks links;
    auto const refused = links.ask_arbiter(arbiter.address, free_trade().collect());
    require_refused(refused, "no claim");
    REQUIRE_FALSE(refused.error().is_transient());

    auto const require_transient = [&](community::Server const& server, std::string_view cause) {
        auto const answer = links.ask_arbiter(server, free_trade().open());
        require_refused(answer, cause);
        REQUIRE(answer.error().is_transient());
    };
    require_transient({arbiter.address.url, random_value<community::TlsPin>()}, "TLS key");
    arbiter.server.reset();
    require_transient(arbiter.address, "cannot reach");
}

TEST_CASE("The arbiter judges the largest piece of the first release, and gives the memory back") {
    SeparateArbiter arbiter;
    auto const address = described_in(arbiter.dir()).server;
    take_first_release(arbiter.dir());
    services::ServerLinks links;
    auto const trade = free_trade(EncryptedLot(1, {}, max_piece_bytes));
    must(links.ask_arbiter(address, trade.open()));
    REQUIRE(std::get<ClaimProgress>(must(links.ask_arbiter(address, trade.show(0)))).missing.empty());
    // A sanitizer keeps freed memory.
#ifndef QUID_SANITIZED
    REQUIRE(memory_of(arbiter.process(), "VmHWM") < 5 * max_piece_bytes);
    REQUIRE(memory_of(arbiter.process(), "VmRSS") < 64 * mib);
#endif
}

TEST_CASE("A debt of time belongs to one client, and runs off") {
    using std::chrono::seconds;
    services::TimeRation time(seconds(10));
    auto const now = services::TimeRation::Clock::now();
    time.charge(now, "a", seconds(15));
    time.charge(now, "b", seconds(9));
    REQUIRE_FALSE(time.allows(now + seconds(5), "a"));
    REQUIRE(time.allows(now, "b"));
    REQUIRE(time.allows(now + seconds(6), "a"));
}

} // namespace quid::test
