#include "scripted_site.hpp"

#include "quid/daemon/http/client.hpp"
#include "quid/daemon/http/proxy_bridge.hpp"

namespace quid::test {

TEST_CASE("The bridge to an HTTP proxy passes names on, and serves nobody who lacks its login") {
    ScriptedSite proxy({"HTTP/1.1 200 Tunnel\r\n\r\n", scripted_answer(200, "", "far"), scripted_answer(502)});
    http::ProxyBridge const bridge(must(http::Proxy::parse(proxy.url().text())));
    auto const get = [](http::Proxy const& through) {
        return http::Client({.route = [&] { return http::Route{.proxy = through}; }})
            .get({false, {"far.localhost", 1}});
    };
    auto guessed = bridge.near_end();
    guessed.password.back() = 'x';
    require_refused(get(guessed), "proxy");
    require_refused(get({.endpoint = guessed.endpoint}), "proxy");
    CHECK(proxy.heard().empty());

    CHECK(must(get(bridge.near_end())).body == "far");
    CHECK(proxy.heard().at(0).starts_with("CONNECT far.localhost:1 HTTP/1.1\r\n"));
    // A host that the proxy cannot reach does not seem to have answered.
    require_refused(get(bridge.near_end()), "proxy");
    CHECK(proxy.heard().size() == 3);
}

} // namespace quid::test
