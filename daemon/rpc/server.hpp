// The control API's HTTP side: who may call, and from where.
#pragma once

#include "quid/daemon/http/query.hpp"
#include "quid/daemon/http/server.hpp"
#include "quid/daemon/rpc/website.hpp"

namespace quid::rpc {

constexpr char const* rpc_path = "/transmission/rpc";
/// Programs add "/api" to the first.
constexpr std::string_view torznab_path = "/torznab";
constexpr std::string_view rss_path = "/rss";
/// What follows it holds a key of its own, which `play` checks.
constexpr std::string_view play_path = "/play/";
constexpr char const* session_header = "X-Transmission-Session-Id";
constexpr char const* owner_header = "X-Quid-Owner";

struct ServerOptions {
    http::Endpoint listen;
    /// Needed for any address but loopback.
    std::optional<http::TlsIdentity> tls;
    std::string user;
    std::string password;
    /// A request that has this in `owner_header` never waits for a guesser. It still needs the password.
    std::string owner_key;
    /// Names that the Host header may hold, beside "localhost" and IP addresses.
    std::vector<std::string> hosts;
    /// Methods::answer.
    std::function<std::string(std::string_view request)> answer;
    /// The page at /metrics.
    std::function<std::string()> metrics;
    /// A request for a feed needs this as its `apikey`, and no login. There are no feeds without one.
    std::string feed_key;
    std::function<http::Response(http::Query const&)> torznab;
    std::function<http::Response(http::Query const&)> rss;
    /// Serves a torrent's file.
    http::Handler play;
    /// Without one, there is no web page.
    std::shared_ptr<Website> website;
};

[[nodiscard]] Result<std::unique_ptr<http::Server>> serve(ServerOptions const& options);

} // namespace quid::rpc
