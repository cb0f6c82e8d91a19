#pragma once

#include "quid/daemon/http/url.hpp"

#include <functional>
#include <optional>

namespace quid::http {

struct Proxy {
    enum class Kind { socks5, http };
    Kind kind = Kind::socks5;
    Endpoint endpoint;
    std::string user;
    std::string password;
    /// It may be Tor, which is slow to connect, takes any login, and never lets two logins share a circuit. The login
    /// is then only offered, so that a proxy that wants none works too.
    bool login_names_circuit = false;

    /// Reads socks5://[USER:PASSWORD@]HOST:PORT, or the same with http://.
    [[nodiscard]] static Result<Proxy> parse(std::string_view text);
    /// The same for the way to a bank or an arbiter, which must be SOCKS5.
    [[nodiscard]] static Result<Proxy> parse_for_bank(std::string_view text);
    bool operator==(Proxy const&) const = default;
};

/// The only way by which a connection may leave this machine. Loopback is always reached directly.
struct Route {
    /// Nothing leaves the machine, not even a name lookup.
    bool loopback_only = false;
    /// The name of a network interface, or empty for any.
    std::string interface;
    /// Also looks up the names.
    std::optional<Proxy> proxy;

    bool operator==(Route const&) const = default;
};

/// Asked before each request, from any thread, so that a change of settings applies at once.
using RouteSource = std::function<Route()>;

/// Whether the interface exists, is up and has an address.
[[nodiscard]] bool interface_is_up(std::string const& name);

} // namespace quid::http
