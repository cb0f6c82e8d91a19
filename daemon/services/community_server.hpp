#pragma once

#include "quid/daemon/services/arbiter_desk.hpp"
#include "quid/daemon/services/server_status.hpp"
#include "quid/daemon/services/stores.hpp"
#include "quid/daemon/services/time_ration.hpp"

namespace quid::services {

/// The HTTPS server of a bank, an arbiter, or both. Destroying it lets the requests that are running finish.
class CommunityServer {
public:
    [[nodiscard]] static Result<std::unique_ptr<CommunityServer>>
    start(ServerFolder const& folder, http::Endpoint const& listen, ServerLimits const& limits);

    [[nodiscard]] Stores& stores() { return stores_; }
    /// Serves /metrics and /health to anyone who can reach that address, without TLS.
    [[nodiscard]] Result<> serve_metrics(http::Endpoint const& listen);

private:
    /// The use of the bank's workers, or of the arbiter's.
    struct Load {
        TimeRation work;
        std::atomic<int> busy_workers = 0;
    };

    CommunityServer(ServerFolder const& folder, OpenStores stores, ServerLimits const& limits);

    /// Decides from its headers whether a request is worth reading.
    std::optional<http::Response> screen(http::Request const& request);
    /// Decides from its body whether a dispute that had to wait for a worker is served.
    std::optional<http::Response> triage(http::Request const& request);
    http::Response turn_away();
    [[nodiscard]] Load& load_of(http::Request const& request);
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
    Load bank_load_;
    Load arbiter_load_;
    /// Null if the arbiter runs elsewhere.
    std::unique_ptr<ArbiterDesk> arbiter_;
    std::unique_ptr<http::Server> server_;
    std::unique_ptr<http::Server> metrics_server_;
};

} // namespace quid::services
