#pragma once

#include "quid/cashlib/community/parameters_source.hpp"
#include "quid/cashlib/ecash/scheme.hpp"
#include "quid/daemon/http/message.hpp"
#include "quid/daemon/http/url.hpp"
#include "quid/daemon/tracker/messages.hpp"

namespace quid::tracker {

struct ServiceOptions {
    /// That of the HTTPS server. The service takes the same port for UDP.
    http::Endpoint listen;
    community::TlsPin pin;
    community::ParametersSource parameters;
    /// Where members reach it.
    std::function<std::string()> url;
    ecash::Scheme* scheme = &ecash::cl_scheme();
};

/// The tracker's part of a server. It writes nothing to the disk, and nothing of a member to the log. Safe to share
/// between threads.
class Service {
public:
    explicit Service(ServiceOptions options);
    ~Service();

    /// For http::ServerOptions.
    [[nodiscard]] std::string party_of(http::Request const& request);
    [[nodiscard]] http::Response answer(http::Request const& request);
    /// While another tracker is named, this one forgets all visits and sends members there.
    void defer_to(std::optional<community::Server> const& elsewhere);
    /// Totals, in Prometheus's text format.
    [[nodiscard]] std::string metrics();
    /// Call it once the TCP port is open. If both ports are taken, that one's error says it all.
    void warn_if_without_udp();

private:
    class Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace quid::tracker
