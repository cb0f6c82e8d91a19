// The control API's HTTP side: who may call, and from where.
#pragma once

#include "quid/daemon/http/server.hpp"

namespace quid::rpc {

constexpr char const* rpc_path = "/transmission/rpc";
constexpr char const* session_header = "X-Transmission-Session-Id";

struct ServerOptions {
    http::Endpoint listen;
    /// Needed for any address but loopback.
    std::optional<http::TlsIdentity> tls;
    std::string user;
    std::string password;
    /// Names that the Host header may hold, beside "localhost" and IP addresses.
    std::vector<std::string> hosts;
    /// Methods::answer.
    std::function<std::string(std::string_view request)> answer;
    /// The page at /metrics.
    std::function<std::string()> metrics;
};

[[nodiscard]] Result<std::unique_ptr<http::Server>> serve(ServerOptions const& options);

} // namespace quid::rpc
