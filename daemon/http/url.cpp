#include "quid/daemon/http/url.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/http/link.hpp"

#include <arpa/inet.h>

#include <algorithm>

namespace quid::http {
namespace {

bool is_host_name(std::string_view host) {
    constexpr std::size_t longest_dns_name = 253;
    return !host.empty() && host.size() <= longest_dns_name &&
           host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") == std::string_view::npos;
}

} // namespace

Result<Endpoint> Endpoint::parse(std::string_view text, std::uint16_t default_port) {
    text = trim(text);
    auto const colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
    Endpoint endpoint{lower_case(text.substr(0, colon)), default_port};
    bool const bracketed = endpoint.host.starts_with('[') && endpoint.host.ends_with(']');
    if (bracketed) {
        endpoint.host = endpoint.host.substr(1, endpoint.host.size() - 2);
    }
    if (!(bracketed ? is_ip_address(endpoint.host) : is_host_name(endpoint.host)) ||
        (colon == std::string_view::npos && default_port == 0)) {
        return fail("'{}' is not an address: write HOST:PORT or [IPV6]:PORT", text);
    }
    if (colon != std::string_view::npos) {
        auto const port = parse_integer(text.substr(colon + 1), 0, 65535);
        if (!port) {
            return fail("'{}' has no valid port: it must be a number up to 65535", text);
        }
        endpoint.port = static_cast<std::uint16_t>(*port);
    }
    return endpoint;
}

std::string Endpoint::text() const {
    return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

Result<Url> Url::parse(std::string_view text) {
    if (auto const start = lower_case(trim(text)); !start.starts_with("http://") && !start.starts_with("https://")) {
        return fail("'{}' is not a URL that starts with http:// or https://", trim(text));
    }
    QUID_TRY(link, Link::parse(text));
    return std::move(link.url);
}

std::string Url::text() const {
    return fmt::format("{}://{}{}", tls ? "https" : "http", endpoint.text(), target == "/" ? "" : target);
}

Url Url::operator/(std::string_view path) const {
    auto const base = target.ends_with('/') ? target.substr(0, target.size() - 1) : target;
    return {tls, endpoint, base + (path.starts_with('/') ? "" : "/") + escape_for_request(path)};
}

bool is_ip_address(std::string const& host) {
    in6_addr address{};
    return inet_pton(AF_INET, host.c_str(), &address) == 1 || inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

bool is_onion(std::string_view host) {
    return host.ends_with(".onion") || host.ends_with(".onion.");
}

bool is_loopback(std::string const& host) {
    in_addr v4{};
    in6_addr v6{};
    return host == "localhost" ||
           (inet_pton(AF_INET, host.c_str(), &v4) == 1 && ntohl(v4.s_addr) >> 24U == IN_LOOPBACKNET) ||
           (inet_pton(AF_INET6, host.c_str(), &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6));
}

bool is_this_machine(std::string const& host) {
    if (in6_addr v6{}; inet_pton(AF_INET6, host.c_str(), &v6) == 1) {
        auto const* const v4 = &v6.s6_addr[12];
        return IN6_IS_ADDR_LOOPBACK(&v6) || IN6_IS_ADDR_UNSPECIFIED(&v6) ||
               (IN6_IS_ADDR_V4MAPPED(&v6) && (*v4 == IN_LOOPBACKNET || *v4 == 0));
    }
    auto const name = host.ends_with('.') ? host.substr(0, host.size() - 1) : host;
    return is_loopback(name) || name == "0.0.0.0" || name.ends_with(".localhost");
}

} // namespace quid::http
