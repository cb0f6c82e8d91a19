#pragma once

#include "quid/daemon/http/server.hpp"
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
    /// Anyone can make up a contract and claim it, and claims are kept for good.
    int claim_burst = 1000;
    Duration claim_interval = std::chrono::seconds(5);
    /// For all pieces that are on their way or being judged.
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

    http::Response answer_and_charge(http::Request const& request);
    http::Response answer(OpenStores const& stores, http::Request const& request);
    http::Response read_claims(arbiter::Arbiter& arbiter, ByteView body);
    http::Response settle_dispute(arbiter::Arbiter& arbiter, std::string const& client, ByteView body);

    ServerLimits limits_;
    Stores stores_;
    RequestCounts counts_;
    TimeRation work_;
    TimeRation claims_;
    std::atomic<int> busy_workers_ = 0;
    std::atomic<bool> warned_of_clock_ = false;
    std::unique_ptr<http::Server> server_;
    std::unique_ptr<http::Server> metrics_server_;
};

} // namespace quid::services
