#include "quid/daemon/node/session_route.hpp"

#include "quid/daemon/node/name_lookups.hpp"

#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

std::optional<std::vector<std::string>> names_to_look_up(Settings const& settings, http::Route const& route) {
    if (route.loopback_only) {
        return std::vector<std::string>();
    }
    if (!route.proxy) {
        return std::nullopt;
    }
    return std::vector{route.proxy->endpoint.host,
                       bank_route_of(settings, false).proxy.value_or(*route.proxy).endpoint.host};
}

} // namespace

SessionRoute::~SessionRoute() {
    restrict_name_lookups(std::nullopt);
}

Network SessionRoute::follow(Settings const& settings, Network network) {
    restrict_name_lookups(names_to_look_up(settings, network.route));
    if (auto& proxy = network.route.proxy; proxy && proxy->kind == http::Proxy::Kind::http) {
        proxy = bridge_to(*proxy);
    } else {
        bridge_.reset();
    }
    return network;
}

http::Proxy SessionRoute::bridge_to(http::Proxy const& proxy) {
    if (!bridge_ || bridge_->far_end() != proxy) {
        bridge_.reset();
        try {
            bridge_ = std::make_unique<http::ProxyBridge>(proxy);
        } catch (std::exception const& error) {
            spdlog::error("Peers and trackers cannot be reached until the proxy is set again: {}", error.what());
            return {.endpoint = {"127.0.0.1", 0}}; // where nothing can listen
        }
    }
    return bridge_->near_end();
}

} // namespace quid::node
