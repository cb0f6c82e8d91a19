#include "quid/daemon/rpc/server.hpp"

#include "quid/daemon/http/metrics.hpp"
#include "quid/daemon/rpc/doorkeeper.hpp"

namespace quid::rpc {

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
        if (path_of(request) == login_path) {
            return options.website->log_in(request);
        }
        if (path_of(request) == logout_path) {
            return options.website->log_out(request);
        }
        if (path_of(request) != rpc_path) {
            return (is_for_torznab(request) ? options.torznab : options.rss)(http::query_of(request.target));
        }
        http::Response answer{200, {{"Content-Type", "application/json; charset=UTF-8"}}, options.answer(request.body)};
        return options.website && is_from_page(request) ? options.website->pack(request, std::move(answer))
                                                        : std::move(answer);
    };
    return http::Server::start(std::move(listener), std::move(handler));
}

} // namespace quid::rpc
