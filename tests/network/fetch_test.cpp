#include "scripted_site.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/http/fetch.hpp"

#include <fstream>

namespace quid::test {
namespace {

std::string redirect_to(std::string const& place, std::string const& headers = "") {
    return scripted_answer(302, fmt::format("Location: {}\r\n{}", place, headers));
}

std::string gzipped_answer(std::string const& body) {
    TempFolder const folder;
    std::ofstream(folder / "body") << body;
    return scripted_answer(200, "Content-Encoding: gzip\r\n", output_of({"gzip", "--stdout", folder / "body"}));
}

Result<http::Fetched> fetch_once(std::string const& url, http::FetchOptions const& options = {},
                                 http::Route const& route = {}) {
    http::Client client({.route = [&] { return route; }});
    return http::fetch(client, url, options);
}

bool mentions(std::string const& text, std::string_view part) {
    return text.find(part) != std::string::npos;
}

} // namespace

TEST_CASE("A compressed answer is inflated, up to the limit") {
    std::string const body(1'000'000, 'x');
    ScriptedSite const site({gzipped_answer(body), gzipped_answer(body)});
    CHECK((must(fetch_once(site.url().text(), {.max_body = body.size()})).response.body == body));
    require_refused(fetch_once(site.url().text(), {.max_body = body.size() - 1}), "larger than 999999");
}

TEST_CASE("A redirect's cookie joins the user's, and ends with the fetch") {
    ScriptedSite site({redirect_to("../b c?d", "Set-Cookie: id=7; Path=/\r\n"), scripted_answer(200, "", "file"),
                       scripted_answer(200)});
    http::Client client;
    auto const fetched = must(http::fetch(client, site.url().text() + "/x/y/z", {.cookies = "uid=1"}));
    CHECK(fetched.response.body == "file");
    CHECK(fetched.url == site.url().text() + "/x/b%20c?d");
    CHECK(mentions(site.heard().at(1), "Cookie: id=7; uid=1"));
    must(http::fetch(client, site.url().text()));
    CHECK_FALSE(mentions(site.heard().at(2), "Cookie"));
}

TEST_CASE("A login and the user's cookies stay with their site, and out of errors") {
    ScriptedSite other({scripted_answer(403)});
    ScriptedSite site({redirect_to("/members"), redirect_to(other.url().text() + "/file?passkey=secret")});
    auto const refused =
        fetch_once(fmt::format("http://ann@mail.example:p%2Fw@{}/", site.url().endpoint.text()), {.cookies = "uid=1"});
    CHECK(refused.error().message == other.url().endpoint.text() + " answers with status 403");
    REQUIRE(site.heard().size() == 2);
    for (auto const& head : site.heard()) {
        CHECK(mentions(head, "Authorization: Basic " + to_base64(as_bytes("ann@mail.example:p/w"))));
        CHECK(mentions(head, "uid=1"));
    }
    CHECK_FALSE(mentions(other.heard().at(0), "Authorization"));
    CHECK_FALSE(mentions(other.heard().at(0), "uid=1"));
    for (std::string const url : {"htp://ann:secret@site/", "http://ann:secret@site:port/?secret"}) {
        CHECK_FALSE(mentions(fetch_once(url).error().message, "secret"));
    }
}

TEST_CASE("A site on another machine cannot lead to this one, however it writes the address") {
    std::string const host =
        GENERATE("127.0.0.1", "localhost", "127.1", "0x7f000001", "0.0.0.0", "a.localhost", "[::ffff:127.0.0.1]");
    INFO(host);
    ScriptedSite service({scripted_answer(200)});
    auto const url = fmt::format("http://{}:{}/", host, service.url().endpoint.port);
    ScriptedSite const proxy({redirect_to(url)});
    require_refused(fetch_once("http://far.localhost/", {}, {.proxy = must(http::Proxy::parse(proxy.url().text()))}),
                    "this machine");
    require_refused(fetch_once(url, {.may_be_local = false}), "this machine");
    CHECK(service.heard().empty());
}

TEST_CASE("A redirect leads to a magnet link or a web site, and not for ever") {
    ScriptedSite const magnet({redirect_to("magnet:?xt=urn:btih:abc")});
    CHECK(must(fetch_once(magnet.url().text())).magnet == "magnet:?xt=urn:btih:abc");
    TempFolder const folder;
    std::ofstream(folder / "private") << "private";
    ScriptedSite const file({redirect_to("file://" + (folder / "private").string())});
    require_refused(fetch_once(file.url().text()), "http://");
    ScriptedSite const loop(std::vector(20, redirect_to("/")));
    require_refused(fetch_once(loop.url().text()), "too often");
}

TEST_CASE("A status says whether to try again") {
    ScriptedSite const site({scripted_answer(503), scripted_answer(404), scripted_answer(304)});
    CHECK(fetch_once(site.url().text()).error().is_transient());
    CHECK_FALSE(fetch_once(site.url().text()).error().is_transient());
    CHECK(must(fetch_once(site.url().text(), {.headers = {{"If-None-Match", "1"}}})).response.status == 304);
}

TEST_CASE("Links are resolved against their page") {
    std::string const page = "https://ann:pw@site.example/feeds/tv?key=1";
    CHECK(must(http::resolve_link(page, "get/1?a=b#c")) == "https://site.example:443/feeds/get/1?a=b");
    CHECK(must(http::resolve_link(page, "//other.example/é")) == "https://other.example:443/%C3%A9");
    CHECK(must(http::resolve_link(page, " http://bob:x@other.example/ ")) == "http://bob:x@other.example/");
    require_refused(http::resolve_link(page, "ftp://other.example/"), "http://");
}

} // namespace quid::test
