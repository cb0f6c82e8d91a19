#pragma once

#include "quid/base/result.hpp"

#include <cstdint>
#include <string_view>

namespace quid::http {

struct Endpoint {
    /// A name or an IP address, in lower case and without brackets.
    std::string host;
    std::uint16_t port = 0;

    /// Reads HOST:PORT or [IPV6]:PORT. With a `default_port`, the port may be left out.
    [[nodiscard]] static Result<Endpoint> parse(std::string_view text, std::uint16_t default_port = 0);
    [[nodiscard]] std::string text() const;
    bool operator==(Endpoint const&) const = default;
};

struct Url {
    bool tls = false;
    Endpoint endpoint;
    /// The path and query.
    std::string target = "/";

    /// Reads an http or https URL.
    [[nodiscard]] static Result<Url> parse(std::string_view text);
    [[nodiscard]] std::string text() const;
    /// This URL with `path`, which starts with a slash, added to its own.
    [[nodiscard]] Url operator/(std::string_view path) const;
};

[[nodiscard]] bool is_ip_address(std::string const& host);
/// Only Tor can reach such a host, and no name server may hear of it.
[[nodiscard]] bool is_onion(std::string_view host);
/// True for "localhost" and loopback addresses. It never asks a name server.
[[nodiscard]] bool is_loopback(std::string const& host);
/// Whether a connection to the host stays on loopback. Unlike `is_loopback`, it knows the roundabout ways to say so.
[[nodiscard]] bool is_this_machine(std::string const& host);

} // namespace quid::http
