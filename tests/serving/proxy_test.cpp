// Reaching bank and arbiter by a route of their own.
#include "socks_server.hpp"

#include "quid/daemon/http/server.hpp"
#include "quid/daemon/services/links.hpp"
#include "quid/tests/local_community/community.hpp"

#include <set>

namespace quid::test {
namespace {

using Catch::Matchers::Contains;

constexpr char const* onion_host = "bank.onion";

/// Counts the requests that reach it.
struct CountingServer {
    [[nodiscard]] community::Server at(std::string const& host) const {
        return {fmt::format("https://{}:{}", host, server->port()), {must(http::key_pin(identity.certificate)).bytes}};
    }

    std::atomic<int> requests = 0;
    http::TlsIdentity identity = http::make_tls_identity(onion_host);
    std::unique_ptr<http::Server> server = must(http::Server::start({.tls = identity}, [this](http::Request const&) {
        ++requests;
        return http::plain_text(200, "no");
    }));
};

http::RouteSource through(std::string const& proxy) {
    return [route = http::Route{.proxy = must(http::Proxy::parse_for_bank(proxy))}] { return route; };
}

/// Named, unnamed, the arbiter's feed, and a dispute.
void ask_in_every_way(services::ServerLinks&& links, community::Server const& server) {
    std::ignore = links.ask_bank(server.url, server.pin, {}, wallet::Asker::account);
    std::ignore = links.ask_bank(server.url, server.pin, {}, wallet::Asker::anyone);
    std::ignore = links.read_arbiter_feed(server, {});
    std::ignore = links.ask_arbiter(server, Signed<FetchKey>{});
}

void move_to_onion(LocalCommunity const& community) {
    community.quid({"bank", "amend", "--url", fmt::format("https://{}:{}", onion_host, community.port())});
}

} // namespace

TEST_CASE("Named requests, reads and disputes ask Tor for separate circuits, which no other daemon shares") {
    SocksServer tor;
    CountingServer const bank;
    ask_in_every_way(services::ServerLinks(through(tor.url())), bank.at(onion_host));
    ask_in_every_way(services::ServerLinks(through(tor.url())), bank.at(onion_host));
    REQUIRE(bank.requests == 8);
    auto const tunnels = tor.tunnels();
    std::set<std::string> logins;
    for (auto const& tunnel : tunnels) {
        REQUIRE(tunnel.host == onion_host);
        logins.insert(tunnel.login);
    }
    REQUIRE(tunnels.at(1).login == tunnels.at(2).login);
    REQUIRE(logins.size() == 6);
}

TEST_CASE("Publishing has a circuit of its own, and the catalogue is read with other public lists") {
    SocksServer tor;
    CountingServer const bank;
    services::ServerLinks links(through(tor.url()));
    std::ignore = links.ask_as_publisher(bank.at(onion_host), {});
    std::ignore = links.ask_catalogue(bank.at(onion_host), {});
    ask_in_every_way(std::move(links), bank.at(onion_host));
    auto const tunnels = tor.tunnels();
    REQUIRE(tunnels.size() == 6);
    REQUIRE(tunnels.at(1).login == tunnels.at(3).login);
    for (std::size_t other = 1; other < tunnels.size(); ++other) {
        REQUIRE(tunnels.at(other).login != tunnels.front().login);
    }
}

TEST_CASE("A proxy that wants no login, or its user's own, works too") {
    bool const has_login = GENERATE(false, true);
    SocksServer proxy(has_login);
    CountingServer const bank;
    auto const url = proxy.url().insert(std::string_view("socks5://").size(), has_login ? "me:secret@" : "");
    ask_in_every_way(services::ServerLinks(through(url)), bank.at(onion_host));
    REQUIRE(bank.requests == 4);
    REQUIRE(proxy.tunnels().back().login == (has_login ? "me:secret" : ""));
}

TEST_CASE("Nothing goes to the bank directly while its proxy is down") {
    CountingServer const bank;
    // libcurl reads this as 127.0.0.1, and Quid as the name of some other machine.
    auto const address = bank.at("bank.localhost");
    ask_in_every_way(services::ServerLinks(through(fmt::format("socks5://127.0.0.1:{}", free_port()))), address);
    REQUIRE(bank.requests == 0);
    ask_in_every_way(services::ServerLinks(), address);
    REQUIRE(bank.requests == 4);
}

TEST_CASE("A .onion address is refused before any name server is asked") {
    for (std::string const host : {"bank.onion", "BANK.ONION."}) {
        require_refused(http::Client().get(must(http::Url::parse("https://" + host))), "only through Tor");
        require_refused(http::Server::start({.listen = must(http::Endpoint::parse(host, 1))}, {}), "have Tor forward");
    }
}

TEST_CASE("A member joins and audits a community at a .onion address") {
    SocksServer tor;
    LocalCommunity const community;
    move_to_onion(community);
    MemberDaemon member(Daemon::Start::later);
    member.write_settings(
        "dht-enabled = false\nlpd-enabled = false\nport-forwarding-enabled = false\ninterface = 'lo'");
    member.start(
        {"bash", "-c", R"(for word; do [[ $word == --isolated ]] || kept+=("$word"); done; exec "${kept[@]}")", "-"});

    auto const invite = community.invite(100);
    CHECK_THAT(member.try_quid({"join", invite}).err, Contains("only through Tor") && Contains("bank-proxy"));
    CHECK_THAT(member.try_quid({"audit", community.link()}).err, Contains("only through Tor") && Contains("--proxy"));
    CHECK_THAT(member.try_quid({"settings", "bank-proxy", "http://127.0.0.1:1"}).err, Contains("socks5://"));
    member.quid({"audit", community.link(), "--proxy", tor.url()});

    member.quid({"settings", "bank-proxy", tor.url()});
    member.quid({"join", invite});
    REQUIRE(eventually([&] { return member.credits("coins") > 0; }));
    member.quid({"audit", community.link()});

    // Nothing else takes that way.
    auto const web = must(http::Server::start({}, [](http::Request const&) { return http::plain_text(404, "no"); }));
    CHECK_THAT(member.try_quid({"add", fmt::format("http://web.localhost:{}/a.torrent", web->port())}).err,
               Contains("404"));
    for (auto const& tunnel : tor.tunnels()) {
        REQUIRE(tunnel.host == onion_host);
    }
}

TEST_CASE("A separate arbiter follows a bank at a .onion address") {
    SocksServer tor;
    SeparateArbiter arbiter;
    LocalCommunity const community({.arbiter = &arbiter, .tells_arbiter = false});
    move_to_onion(community);
    CHECK_THAT(arbiter.try_quid({"arbiter", "join", community.link()}).err, Contains("--proxy"));
    arbiter.quid({"arbiter", "join", community.link(), "--proxy", tor.url()});
    auto const before = tor.tunnels().size();
    arbiter.stop();
    arbiter.start({"--proxy", tor.url()});
    REQUIRE(eventually([&] { return tor.tunnels().size() > before; }));
}

} // namespace quid::test
