#include "quid/daemon/rpc/server.hpp"

#include "quid/base/hash.hpp"
#include "quid/base/random.hpp"
#include "quid/base/text.hpp"
#include "quid/daemon/http/metrics.hpp"

namespace quid::rpc {
namespace {

constexpr std::string_view metrics_path = "/metrics";

std::string_view path_of(http::Request const& request) {
    auto const path = std::string_view(request.target).substr(0, request.target.find('?'));
    return path.substr(0, path.find_last_not_of('/') + 1);
}

bool is_for_torznab(http::Request const& request) {
    return path_of(request) == torznab_path || path_of(request) == fmt::format("{}/api", torznab_path);
}

bool has_body(http::Request const& request) {
    auto const length = http::header(request.headers, "Content-Length");
    return (!length.empty() && length != "0") || !http::header(request.headers, "Transfer-Encoding").empty();
}

/// Decides from its headers whether a request may reach a method.
class Doorkeeper {
public:
    explicit Doorkeeper(ServerOptions const& options)
        : hosts_(options.hosts), login_(sha256(as_bytes(options.user + ':' + options.password))),
          session_(to_hex(random_value<Digest>())), feed_key_(options.feed_key) {}

    std::optional<http::Response> operator()(http::Request const& request) const {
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
        if (!knows_login(http::header(request.headers, "Authorization"))) {
            auto response = http::plain_text(401, "a user and password are needed: `quid remote` prints them");
            response.headers.emplace_back("WWW-Authenticate", "Basic realm=\"Quid\"");
            return response;
        }
        if (path_of(request) == metrics_path) {
            return std::nullopt;
        }
        if (path_of(request) != rpc_path) {
            return http::plain_text(404, fmt::format("the control API is at {}", rpc_path));
        }
        // A page on another site can make a browser post here with a remembered password, but cannot read this.
        if (!equal_secrets(as_bytes(http::header(request.headers, session_header)), as_bytes(session_))) {
            auto response =
                http::plain_text(409, fmt::format("repeat the request with {}: {}", session_header, session_));
            response.headers.emplace_back(session_header, session_);
            return response;
        }
        return request.method == "POST" ? std::nullopt : std::optional(http::plain_text(405, "use POST"));
    }

private:
    [[nodiscard]] std::optional<http::Response> screen_feed(http::Request const& request) const {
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

    /// A web page can point its own name at this machine, but the header then holds that name.
    [[nodiscard]] bool knows_host(std::string_view header) const {
        auto const named = http::Endpoint::parse(header, 80);
        return named && (named->host == "localhost" || http::is_ip_address(named->host) ||
                         std::ranges::count(hosts_, named->host, lower_case) > 0);
    }

    [[nodiscard]] bool knows_login(std::string_view header) const {
        constexpr std::string_view scheme = "basic ";
        if (lower_case(header.substr(0, scheme.size())) != scheme) {
            return false;
        }
        auto const login = from_base64(header.substr(scheme.size()));
        return login && equal_secrets(sha256(*login), login_);
    }

    std::vector<std::string> hosts_;
    Digest login_;
    std::string session_;
    std::string feed_key_;
};

} // namespace

Result<std::unique_ptr<http::Server>> serve(ServerOptions const& options) {
    if (!options.tls && !http::is_loopback(options.listen.host)) {
        return fail("the control API needs TLS to listen on {}", options.listen.host);
    }
    http::ServerOptions listener{.listen = options.listen,
                                 .tls = options.tls,
                                 .workers = 16, // some may be waiting for a slow drive
                                 .max_body = 64 << 20,
                                 .timeout = std::chrono::seconds(60),
                                 .max_connections = 256,
                                 .max_connections_per_address = 128,
                                 .max_resting = 256,
                                 .screen = Doorkeeper(options)};
    auto handler = [options](http::Request const& request) -> http::Response {
        if (request.target.starts_with(play_path)) {
            return options.play(request);
        }
        if (path_of(request) == metrics_path) {
            return http::metrics_page(options.metrics());
        }
        if (path_of(request) != rpc_path) {
            return (is_for_torznab(request) ? options.torznab : options.rss)(http::query_of(request.target));
        }
        return {200, {{"Content-Type", "application/json; charset=UTF-8"}}, options.answer(request.body)};
    };
    return http::Server::start(std::move(listener), std::move(handler));
}

} // namespace quid::rpc
