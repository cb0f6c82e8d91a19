#pragma once

#include "quid/daemon/services/arbiter_desk.hpp"
#include "quid/daemon/services/server_status.hpp"
#include "quid/daemon/services/stores.hpp"
#include "quid/daemon/services/time_ration.hpp"

namespace quid::services {

/// docs/bank.md lists these, and says what a client is told past each.
struct ServerLimits {
    /// For a handshake, and for a request before the time that its body earns.
    Duration timeout = std::chrono::seconds(20);
    /// How far a client may be ahead of its share of the workers, which is half of one.
    Duration work_burst = std::chrono::seconds(20);
    /// Anyone can make up a contract of the first release and claim it, and such claims are kept for good.
    int claim_burst = 1000;
    Duration claim_interval = std::chrono::seconds(5);
    /// For all large requests that must be read whole, such as the evidence of the first release.
    std::size_t evidence_bytes = 4 * arbiter::max_request_bytes;
    int workers = 2;
};

/// The HTTPS server of a bank, an arbiter, or both. Destroying it lets the requests that are running finish.
class CommunityServer {
public:
    [[nodiscard]] static Result<std::unique_ptr<CommunityServer>>
    start(ServerFolder const& folder, http::Endpoint const& listen, ServerLimits const& limits);

    [[nodiscard]] Stores& stores() { return stores_; }
    /// Serves /metrics and /health to anyone who can reach that address, without TLS.
    [[nodiscard]] Result<> serve_metrics(http::Endpoint const& listen);

private:
    CommunityServer(ServerFolder const& folder, OpenStores stores, ServerLimits const& limits);

    /// Decides from its headers whether a request is worth reading.
    std::optional<http::Response> screen(http::Request const& request);
    /// Nothing for a path that is not served here.
    [[nodiscard]] std::optional<std::size_t> longest_body(std::string_view target) const;

    /// Does `work` for the request, at the cost of its address.
    template <class Work>
    auto charging(http::Request const& request, Work const& work) -> decltype(work());
    http::Response answer(http::Request const& request);
    http::Response health();

    ServerLimits limits_;
    Stores stores_;
    RequestCounts counts_;
    TimeRation work_;
    /// Null if the arbiter runs elsewhere.
    std::unique_ptr<ArbiterDesk> arbiter_;
    std::atomic<int> busy_workers_ = 0;
    std::unique_ptr<http::Server> server_;
    std::unique_ptr<http::Server> metrics_server_;
};

} // namespace quid::services
