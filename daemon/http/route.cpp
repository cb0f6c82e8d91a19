#include "quid/daemon/http/route.hpp"

#include "quid/base/text.hpp"

#include <ifaddrs.h>
#include <net/if.h>

#include <memory>

namespace quid::http {

Result<Proxy> Proxy::parse(std::string_view text) {
    text = trim(text);
    auto const separator = text.find("://");
    auto const scheme = lower_case(text.substr(0, separator));
    if (separator == std::string_view::npos || (scheme != "socks5" && scheme != "socks5h" && scheme != "http")) {
        return fail("write a proxy as socks5://HOST:PORT or http://HOST:PORT, with USER:PASSWORD@ before the host");
    }
    Proxy proxy{.kind = scheme == "http" ? Kind::http : Kind::socks5};
    auto rest = text.substr(separator + 3);
    if (auto const at = rest.rfind('@'); at != std::string_view::npos) {
        auto const login = rest.substr(0, at);
        proxy.user = login.substr(0, login.find(':'));
        proxy.password = login.substr(std::min(proxy.user.size() + 1, login.size()));
        rest.remove_prefix(at + 1);
    }
    if (proxy.user.size() > 255 || proxy.password.size() > 255) {
        return fail("a proxy's user and password can have 255 bytes each");
    }
    QUID_TRY(endpoint, Endpoint::parse(rest.substr(0, rest.find('/'))));
    proxy.endpoint = std::move(endpoint);
    return proxy;
}

Result<Proxy> Proxy::parse_for_bank(std::string_view text) {
    if (!lower_case(trim(text)).starts_with("socks5")) {
        return fail("write this proxy as socks5://HOST:PORT, such as socks5://127.0.0.1:9050 for Tor");
    }
    QUID_TRY(proxy, parse(text));
    proxy.login_names_circuit = proxy.user.empty();
    return proxy;
}

bool interface_is_up(std::string const& name) {
    ifaddrs* first = nullptr;
    if (getifaddrs(&first) != 0) {
        return false;
    }
    std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> const list(first, freeifaddrs);
    constexpr unsigned working = IFF_UP | IFF_RUNNING;
    for (auto const* entry = first; entry != nullptr; entry = entry->ifa_next) {
        if (entry->ifa_name == name && (entry->ifa_flags & working) == working && entry->ifa_addr != nullptr &&
            (entry->ifa_addr->sa_family == AF_INET || entry->ifa_addr->sa_family == AF_INET6)) {
            return true;
        }
    }
    return false;
}

} // namespace quid::http
