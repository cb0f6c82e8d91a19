#include "checks.hpp"

#include "quid/daemon/http/server.hpp"
#include "quid/daemon/services/links.hpp"
#include "quid/daemon/services/wire.hpp"
#include "quid/tests/support/connections.hpp"

namespace quid::test {
namespace {

/// Answers every request with the same text.
struct ParrotServer {
    explicit ParrotServer(http::Response const& answer = http::plain_text(200, "no")) {
        auto const identity = http::make_tls_identity("127.0.0.1");
        server = must(http::Server::start({.tls = identity}, [this, answer](http::Request const&) {
            clients = clients_of(server->port());
            return answer;
        }));
        address = {fmt::format("https://127.0.0.1:{}", server->port()),
                   {must(http::key_pin(identity.certificate)).bytes}};
    }

    /// During the last request.
    std::set<std::string> clients;
    std::unique_ptr<http::Server> server;
    community::Server address;
};

} // namespace

TEST_CASE("Every kind of request takes the daemon's route") {
    ParrotServer parrot;
    auto const& [url, pin] = parrot.address;
    int asked = 0;
    services::ServerLinks links([&] {
        ++asked;
        return http::Route{.loopback_only = true};
    });
    must(links.ask_bank(url, std::nullopt, {}, wallet::Asker::anyone));
    must(links.ask_bank(url, pin, {}, wallet::Asker::account));
    must(links.read_arbiter_feed(parrot.address, {}));
    auto const garbled = links.ask_arbiter(parrot.address, Signed<FetchKey>{});
    REQUIRE(asked == 4);
    require_refused(garbled, "malformed");
    REQUIRE(garbled.error().is_transient());

    require_refused(links.ask_bank(url, community::TlsPin{}, {}, wallet::Asker::account), "TLS key");
    links.cancel();
    require_refused(links.ask_bank(url, pin, {}, wallet::Asker::account), "cancelled");
    require_refused(links.read_arbiter_feed(parrot.address, {}), "cancelled");
}

TEST_CASE("A server of another version is named as such") {
    auto const require_named = [](http::Response const& response, std::string_view advice) {
        ParrotServer parrot(response);
        auto const answer = services::ServerLinks().ask_arbiter(parrot.address, Signed<FetchKey>{});
        require_refused(answer, advice);
        REQUIRE(answer.error().kind == ErrorKind::incompatible);
    };
    require_named({services::status_member_too_old}, "no longer serves this version of Quid: upgrade Quid");
    require_named({services::status_server_too_old}, "runs an older version of Quid: ask its operator");
    // As the arbiter of Quid 0.1.0 answers a Resolve.
    require_named(http::plain_text(400, "malformed data: an unknown kind of message"), "ask its operator to upgrade");
    require_named({200, {}, "\x02\x01"}, "the arbiter runs a newer version of Quid");
}

TEST_CASE("The connection that names the account carries nothing else") {
    ParrotServer parrot;
    auto const& [url, pin] = parrot.address;
    services::ServerLinks links;
    must(links.ask_bank(url, pin, {}, wallet::Asker::account));
    auto const named = parrot.clients;
    REQUIRE(named.size() == 1);
    must(links.ask_bank(url, pin, {}, wallet::Asker::anyone));
    CHECK(parrot.clients.size() == 2);
    must(links.read_arbiter_feed(parrot.address, {}));
    CHECK(parrot.clients.size() == 2);
    require_refused(links.ask_arbiter(parrot.address, Signed<FetchKey>{}), "malformed");
    CHECK(parrot.clients.size() == 2);
    must(links.ask_catalogue(parrot.address, {}));
    CHECK(parrot.clients.size() == 2);
    must(links.ask_as_publisher(parrot.address, {}));
    CHECK(parrot.clients.size() == 2);
    must(links.ask_bank(url, pin, {}, wallet::Asker::account));
    CHECK(parrot.clients == named);
}

} // namespace quid::test
