#include "quid/base/text.hpp"
#include "quid/daemon/http/client.hpp"
#include "quid/daemon/rpc/guess_limit.hpp"
#include "quid/daemon/web/site.hpp"
#include "quid/tests/harness/daemon.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;
using Verdict = rpc::GuessLimit::Verdict;

Digest guess(int number) {
    return sha256(as_bytes(std::to_string(number)));
}

std::string basic(std::string const& password) {
    return "Basic " + to_base64(as_bytes("quid:" + password));
}

bool has(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

/// Speaks to a daemon as the page does.
struct Browser {
    explicit Browser(Daemon const& daemon) : endpoint{"127.0.0.1", daemon.rpc_port()} {}

    /// With a new connection each time, since the daemon may have restarted.
    [[nodiscard]] http::Response send(std::string method, std::string path, http::Headers headers) const {
        auto body = method == "POST" ? R"({"method": "session-stats"})" : "";
        return must(http::Client().send({false, endpoint, std::move(path)},
                                        {.method = std::move(method), .headers = std::move(headers), .body = body}));
    }
    http::Response log_in(std::string const& password) {
        auto response = send("POST", "/login", {{"X-Quid-Page", "none"}, {"Authorization", basic(password)}});
        if (response.status == 200) {
            cookie = split(http::header(response.headers, "Set-Cookie"), ';').front();
            token = Json::parse(response.body).at("token").get<std::string>();
        }
        return response;
    }
    [[nodiscard]] int post(std::string path = "/transmission/rpc", http::Headers headers = {}) const {
        headers.insert(headers.end(), {{"Cookie", cookie}, {"X-Quid-Page", token}});
        auto const response = send("POST", std::move(path), std::move(headers));
        CHECK(http::header(response.headers, "WWW-Authenticate").empty());
        return response.status;
    }

    http::Endpoint endpoint;
    std::string cookie;
    std::string token;
};

} // namespace

TEST_CASE("A guesser waits, and is not told meanwhile whether a guess is right") {
    rpc::GuessLimit limit(guess(0));
    auto const start = Uptime::time_point(1h);
    for (int number = 1; number <= 10; ++number) {
        CHECK(limit.judge("guesser", guess(number), start) == Verdict::wrong);
    }
    CHECK(limit.judge("guesser", guess(11), start) == Verdict::too_many);
    CHECK(limit.judge("guesser", guess(0), start + 5s) == Verdict::too_many);
    CHECK(limit.judge("owner", guess(0), start) == Verdict::right);
    CHECK(limit.judge("guesser", guess(11), start + 6s) == Verdict::wrong);
    CHECK(limit.judge("guesser", guess(12), start + 6s) == Verdict::too_many);
    CHECK(limit.judge("guesser", guess(0), start + 12s) == Verdict::right);

    // Neither a program with an old password nor one with the right one uses up the guesses.
    for (int repeat = 0; repeat < 30; ++repeat) {
        CHECK(limit.judge("home", guess(1), start + 12s) == Verdict::wrong);
        CHECK(limit.judge("home", guess(0), start + 12s) == Verdict::right);
    }
}

TEST_CASE("Guessers at many addresses share one limit, take little memory, and shut out no known caller") {
    rpc::GuessLimit limit(guess(0));
    auto now = Uptime::time_point(1h);
    REQUIRE(limit.judge("owner", guess(0), now) == Verdict::right);
    int judged = 0;
    for (int number = 1; number <= 5000; ++number) {
        now += 10ms;
        judged += limit.judge(std::to_string(number), guess(number), now) == Verdict::wrong ? 1 : 0;
    }
    CHECK(judged == 100 + 49);
    CHECK(limit.remembered_guessers() <= 10);
    CHECK(limit.judge("newcomer", guess(0), now) == Verdict::too_many);
    CHECK(limit.judge("owner", guess(0), now) == Verdict::right);
    CHECK(limit.judge(std::string(rpc::GuessLimit::this_machine), guess(0), now) == Verdict::right);
}

TEST_CASE("A session needs both its keys, and ends with its time or the password") {
    TempFolder const folder;
    auto const file = folder / "sessions";
    auto const now = Instant(1000h);
    web::Sessions sessions(file, "quid:old");
    auto const keys = sessions.open(now, 1h);
    auto const other = sessions.open(now, 2h);
    CHECK(sessions.is_open(keys, now + 59min));
    CHECK_FALSE(sessions.is_open(keys, now + 1h));
    CHECK_FALSE(sessions.is_open({keys.cookie, other.token}, now));
    CHECK_FALSE(has(read_text(file), keys.cookie));

    sessions.close(other);
    CHECK(web::Sessions(file, "quid:old").is_open(keys, now));
    CHECK_FALSE(web::Sessions(file, "quid:old").is_open(other, now));
    CHECK_FALSE(web::Sessions(file, "quid:new").is_open(keys, now));
    CHECK_FALSE(web::Sessions(file, "quid:old").is_open(keys, now));

    web::Sessions unsaved(folder / "missing/sessions", "quid:old");
    CHECK(unsaved.is_open(unsaved.open(now, 1h), now));

    web::Sessions crowd(file, "quid:old");
    auto const first = crowd.open(now, 1h);
    for (std::size_t count = 1; count < web::Sessions::most; ++count) {
        std::ignore = crowd.open(now, 2h);
    }
    CHECK(crowd.is_open(first, now));
    CHECK(crowd.is_open(crowd.open(now, 2h), now));
    CHECK_FALSE(crowd.is_open(first, now));
}

TEST_CASE("The page is under 200 kB compressed, and its cookie keeps to TLS") {
    TempFolder const folder;
    web::Site site(folder.path(), "quid:secret", true);
    std::size_t bytes = 0;
    for (auto const* const path : {"/", "/app.js", "/app.css", "/icon.svg"}) {
        auto const file = site.file({.target = path, .headers = {{"Accept-Encoding", "br, gzip"}}}).value();
        CHECK(file.body.starts_with("\x1f\x8b"));
        bytes += file.body.size();
        auto const tag = std::string(http::header(file.headers, "ETag"));
        CHECK(site.file({.target = path, .headers = {{"If-None-Match", tag}}}).value().status == 304);
    }
    CHECK(bytes < 200'000);
    auto const login = site.log_in({.target = "/login?stay=1", .headers = {{"Host", "nas:9091"}}});
    CHECK(http::header(login.headers, "Set-Cookie").ends_with("; HttpOnly; SameSite=Strict; Secure; Max-Age=2592000"));
}

TEST_CASE("A daemon serves its page to all, and its API only to a session of that page") {
    Daemon daemon;
    auto const remote = daemon.quid_json({"remote"});
    auto const password = remote.at("password").get<std::string>();
    Browser browser(daemon);
    CHECK(remote.at("page") == fmt::format("http://127.0.0.1:{}/", daemon.rpc_port()));
    auto const page = browser.send("GET", "/", {});
    CHECK(has(page.body, "<title>Quid</title>"));
    CHECK(http::header(page.headers, "Content-Security-Policy").starts_with("default-src 'none'"));
    CHECK_FALSE(has(http::header(page.headers, "Content-Security-Policy"), "unsafe"));
    CHECK(browser.send("GET", "/", {{"Host", "rebound.example"}}).status == 421);
    CHECK(browser.send("GET", "/favicon.ico", {{"Sec-Fetch-Site", "same-origin"}}).status == 404);
    CHECK(browser.log_in("wrong").status == 401);
    CHECK(browser.send("POST", "/login", {{"X-Quid-Page", "none"}}).status == 401);
    REQUIRE(browser.log_in(password).status == 200);

    std::string const rpc = "/transmission/rpc";
    CHECK(browser.post() == 200);
    CHECK(browser.post(rpc, {{"Origin", "http://" + browser.endpoint.text()}}) == 200);
    CHECK(browser.post(rpc, {{"Origin", "http://127.0.0.1:1"}}) == 403);
    CHECK(browser.post(rpc, {{"Origin", "null"}}) == 403);
    CHECK(browser.post(rpc, {{"Sec-Fetch-Site", "same-site"}}) == 403);
    CHECK(browser.post("/metrics") == 404);
    CHECK(browser.send("POST", rpc, {{"Cookie", browser.cookie}}).status == 401);
    CHECK(browser.send("POST", rpc, {{"X-Quid-Page", browser.token}}).status == 401);
    // A password that the browser remembers does not stand in for a session.
    CHECK(browser.send("POST", rpc, {{"X-Quid-Page", "none"}, {"Authorization", basic(password)}}).status == 401);
    browser.cookie = split(browser.cookie, '=').front() + "=planted; " + browser.cookie;
    CHECK(browser.post() == 200);

    // The login and the API share one count of guesses, and neither shuts out the owner.
    int number = 0;
    auto const wrong = [&] { return std::to_string(++number); };
    CHECK(eventually([&] { return browser.send("POST", rpc, {{"Authorization", basic(wrong())}}).status == 429; }));
    CHECK(eventually([&] { return browser.log_in(wrong()).status == 429; }));
    CHECK(daemon.try_quid({"list"}).status == 0);
    CHECK(browser.post() == 200);
    auto const owner_key = must(rpc::read_access(daemon.dir())).owner_key;
    CHECK(browser.send("POST", rpc, {{"X-Quid-Owner", owner_key}, {"Authorization", basic("wrong")}}).status == 401);

    daemon.restart();
    CHECK(browser.post() == 200);
    CHECK(browser.post("/logout") == 200);
    CHECK(browser.post() == 401);
}

} // namespace quid::test
