#include "quid/daemon/node/settings/settings.hpp"

#include "quid/cashlib/exchange/price.hpp"

namespace quid::node {

// The schema repeats these, so that a client needs no e-cash.
static_assert(api::standard_price == count(Price::standard));
static_assert(api::price_range.most == count(Price::last));
static_assert(api::credits_range.most == count(Credits::last));

Result<> check_together(Settings const& settings) {
    if (!settings.interface.empty() && !settings.proxy.empty()) {
        return fail("interface and proxy cannot be set together: UDP to the proxy would not keep to the interface");
    }
    if (settings.seedbox && settings.seedbox_space == 0) {
        return fail("the seedbox needs disk space: set seedbox-space, as `quid seedbox on --space 500G` does");
    }
    if (settings.seedbox_highest_price && settings.seedbox_lowest_price > settings.seedbox_highest_price) {
        return fail("seedbox-lowest-price cannot be above seedbox-highest-price");
    }
    if (settings.rpc_certificate.empty() != settings.rpc_key.empty()) {
        return fail("rpc-certificate and rpc-key must be set together");
    }
    return {};
}

http::Route route_of(Settings const& settings, bool isolated) {
    if (isolated) {
        return {.loopback_only = true};
    }
    http::Route route{.interface = settings.interface};
    if (!settings.proxy.empty()) {
        route.proxy = or_throw(http::Proxy::parse(settings.proxy));
    }
    return route;
}

http::Route bank_route_of(Settings const& settings, bool isolated) {
    auto route = route_of(settings, isolated);
    if (!isolated && !settings.bank_proxy.empty()) {
        route.proxy = or_throw(http::Proxy::parse_for_bank(settings.bank_proxy));
    }
    return route;
}

} // namespace quid::node
