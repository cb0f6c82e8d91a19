// What libcurl would do by itself, and a member's client must not.
#include "scripted_site.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/http/client.hpp"

namespace quid::test {

TEST_CASE("A request is not repeated when its kept connection closes without an answer") {
    ScriptedSite site({scripted_answer(200), "", scripted_answer(200)});
    http::Client client;
    must(client.post(site.url(), ""));
    auto const lost = client.post(site.url(), "");
    require_refused(lost, "hung up");
    CHECK(lost.error().is_transient());
    CHECK(site.heard().size() == 2);
    CHECK(must(client.post(site.url(), "")).status == 200);
}

TEST_CASE("A request has no header that could tell one member from another") {
    ScriptedSite site({scripted_answer(302, "Set-Cookie: member=7\r\nLocation: /next\r\n"), scripted_answer(200)});
    http::Client client;
    CHECK(must(client.get(site.url())).status == 302);
    must(client.send(site.url(), {.method = "POST", .headers = {{"X", "one\r\nY: two"}}}));
    auto const host = site.url().endpoint.text();
    CHECK(site.heard() ==
          std::vector{fmt::format("GET / HTTP/1.1\r\nHost: {}\r\n\r\n", host),
                      fmt::format("POST / HTTP/1.1\r\nHost: {}\r\nX: one\r\nContent-Length: 0\r\n\r\n", host)});
}

TEST_CASE("The environment neither gives a proxy nor takes one away") {
    ScriptedSite proxy({scripted_answer(200, "", "proxy")});
    ScriptedSite const site({scripted_answer(200, "", "site"), scripted_answer(200, "", "site")});
    setenv("http_proxy", proxy.url().text().c_str(), 1);
    auto const direct = http::Client().get(site.url());
    unsetenv("http_proxy");
    CHECK(must(direct).body == "site");

    // libcurl takes this name for loopback, and Quid for another machine's.
    http::Url const named{false, {"site.localhost", site.url().endpoint.port}};
    http::Route route{.proxy = must(http::Proxy::parse("http://me:5%41 @:/@" + proxy.url().endpoint.text()))};
    setenv("no_proxy", "*", 1);
    auto const proxied = http::Client({.route = [&] { return route; }}).get(named);
    unsetenv("no_proxy");
    CHECK(must(proxied).body == "proxy");
    CHECK_THAT(proxy.heard().at(0), Catch::Matchers::Contains(to_base64(as_bytes("me:5%41 @:/"))));
}

TEST_CASE("An answer with endless headers is cut off") {
    std::string headers;
    while (headers.size() < 100'000) {
        headers += "Filler: " + std::string(1000, 'x') + "\r\n";
    }
    ScriptedSite const site({scripted_answer(200, headers)});
    require_refused(http::Client().get(site.url()), "headers of its answer");
}

TEST_CASE("A closed port is named as the cause, and is worth another try") {
    auto const closed = http::Client().get({false, {"127.0.0.1", free_port()}});
    require_refused(closed, "Connection refused");
    CHECK(closed.error().is_transient());
}

} // namespace quid::test
