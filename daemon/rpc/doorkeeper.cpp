#include "quid/daemon/rpc/doorkeeper.hpp"

#include "quid/base/random.hpp"
#include "quid/base/text.hpp"

namespace quid::rpc {
namespace {

bool has_body(http::Request const& request) {
    auto const length = http::header(request.headers, "Content-Length");
    return (!length.empty() && length != "0") || !http::header(request.headers, "Transfer-Encoding").empty();
}

bool shows_secret(http::Request const& request, std::string_view header, std::string_view secret) {
    return !secret.empty() && equal_secrets(as_bytes(http::header(request.headers, header)), as_bytes(secret));
}

std::optional<Digest> offered_login(http::Request const& request) {
    constexpr std::string_view scheme = "basic ";
    auto const header = http::header(request.headers, "Authorization");
    if (lower_case(header.substr(0, scheme.size())) != scheme) {
        return std::nullopt;
    }
    auto const login = from_base64(header.substr(scheme.size()));
    return login ? std::optional(sha256(*login)) : std::nullopt;
}

/// Browsers write both headers themselves. The first also holds behind a proxy that changes the Host.
bool is_from_another_site(http::Request const& request) {
    if (auto const site = http::header(request.headers, "Sec-Fetch-Site"); !site.empty()) {
        return site != "same-origin";
    }
    auto const origin = http::header(request.headers, "Origin");
    auto const host = http::header(request.headers, "Host");
    return !origin.empty() && origin != fmt::format("http://{}", host) && origin != fmt::format("https://{}", host);
}

std::optional<http::Response> only_post(http::Request const& request) {
    return request.method == "POST" ? std::nullopt : std::optional(http::plain_text(405, "use POST"));
}

http::Response no_such_path() {
    return http::plain_text(404, fmt::format("the web page is at /, and the control API is at {}", rpc_path));
}

} // namespace

std::string_view path_of(http::Request const& request) {
    auto const path = std::string_view(request.target).substr(0, request.target.find('?'));
    return path.substr(0, path.find_last_not_of('/') + 1);
}

bool is_for_torznab(http::Request const& request) {
    return path_of(request) == torznab_path || path_of(request) == fmt::format("{}/api", torznab_path);
}

bool is_from_page(http::Request const& request) {
    return !http::header(request.headers, page_header).empty();
}

Doorkeeper::Doorkeeper(ServerOptions const& options)
    : hosts_(options.hosts), login_(sha256(as_bytes(options.user + ':' + options.password))), guesses_(login_),
      session_(to_hex(random_value<Digest>())), feed_key_(options.feed_key), owner_key_(options.owner_key),
      website_(options.website) {}

std::optional<http::Response> Doorkeeper::operator()(http::Request const& request) {
    if (!knows_host(http::header(request.headers, "Host"))) {
        return http::plain_text(421, "this host name is not allowed: use the IP address, or add it to rpc-hosts");
    }
    if (!feed_key_.empty() && (is_for_torznab(request) || path_of(request) == rss_path)) {
        return screen_feed(request);
    }
    if (request.target.starts_with(play_path)) {
        bool const only_reads = (request.method == "GET" || request.method == "HEAD") && !has_body(request);
        return only_reads ? std::nullopt : std::optional(http::plain_text(405, "use GET, with no body"));
    }
    if (auto file = website_ ? website_->file(request) : std::nullopt) {
        return file;
    }
    return website_ && is_from_page(request) ? screen_page(request) : screen_program(request);
}

std::optional<http::Response> Doorkeeper::screen_feed(http::Request const& request) const {
    if (!equal_secrets(as_bytes(trim(http::query_of(request.target)["apikey"])), as_bytes(feed_key_))) {
        constexpr std::string_view wrong_key = "the apikey is wrong: `quid remote` prints it";
        // Torznab's clients read the code only from an answer with status 200.
        return is_for_torznab(request)
                   ? http::Response{200,
                                    {{"Content-Type", "application/xml"}},
                                    fmt::format(R"(<error code="100" description="{}"/>)", wrong_key)}
                   : http::plain_text(403, std::string(wrong_key));
    }
    return request.method == "GET" ? std::nullopt : std::optional(http::plain_text(405, "use GET"));
}

/// No answer here has WWW-Authenticate, at which a browser would open its own box for a password.
std::optional<http::Response> Doorkeeper::screen_page(http::Request const& request) {
    auto const path = path_of(request);
    if (path != rpc_path && path != login_path && path != logout_path) {
        return no_such_path();
    }
    if (is_from_another_site(request)) {
        return http::plain_text(403, "this request comes from another site");
    }
    if (auto refusal = only_post(request)) {
        return refusal;
    }
    if (path == login_path) {
        return check_password(request, http::plain_text(401, "the user or password is wrong"));
    }
    return website_->has_session(request) ? std::nullopt : std::optional(http::plain_text(401, "log in first"));
}

std::optional<http::Response> Doorkeeper::screen_program(http::Request const& request) {
    auto const path = path_of(request);
    bool const exists = path == rpc_path || path == metrics_path;
    // Browsers look for icons of their own accord.
    if (!exists && !http::header(request.headers, "Sec-Fetch-Site").empty()) {
        return no_such_path();
    }
    auto challenge = http::plain_text(401, "a user and password are needed: `quid remote` prints them");
    challenge.headers.emplace_back("WWW-Authenticate", "Basic realm=\"Quid\"");
    if (auto refusal = check_password(request, std::move(challenge))) {
        return refusal;
    }
    if (path != rpc_path) {
        return exists ? std::nullopt : std::optional(no_such_path());
    }
    // A page on another site can make a browser post here with a remembered password, but cannot read this.
    if (!shows_secret(request, session_header, session_)) {
        auto response = http::plain_text(409, fmt::format("repeat the request with {}: {}", session_header, session_));
        response.headers.emplace_back(session_header, session_);
        return response;
    }
    return only_post(request);
}

std::optional<http::Response> Doorkeeper::check_password(http::Request const& request, http::Response if_wrong) {
    using enum GuessLimit::Verdict;
    auto const login = offered_login(request);
    auto verdict = wrong;
    // Whoever has one of these has had the password, and is not held up by a guesser at the same address.
    if (shows_secret(request, owner_header, owner_key_) || shows_secret(request, session_header, session_)) {
        verdict = login && equal_secrets(*login, login_) ? right : wrong;
    } else if (login) {
        // A program on this machine can choose among millions of loopback addresses.
        bool const is_local = http::is_loopback(request.address);
        verdict = guesses_.judge(is_local ? std::string(GuessLimit::this_machine) : request.subscriber, *login,
                                 Uptime::now());
    }
    if (verdict == too_many) {
        auto const seconds = GuessLimit::pause_of_one.count();
        auto response =
            http::plain_text(429, fmt::format("too many wrong passwords: try again in {} seconds", seconds));
        response.headers.emplace_back("Retry-After", std::to_string(seconds));
        return response;
    }
    return verdict == right ? std::nullopt : std::optional(std::move(if_wrong));
}

/// A web page can point its own name at this machine, but the header then holds that name.
bool Doorkeeper::knows_host(std::string_view header) const {
    auto const named = http::Endpoint::parse(header, 80);
    return named && (named->host == "localhost" || http::is_ip_address(named->host) ||
                     std::ranges::count(hosts_, named->host, lower_case) > 0);
}

} // namespace quid::rpc
