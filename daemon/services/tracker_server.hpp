#pragma once

#include "quid/cashlib/community/invite.hpp"
#include "quid/daemon/http/server.hpp"
#include "quid/daemon/services/links.hpp"
#include "quid/daemon/services/server_limits.hpp"
#include "quid/daemon/services/tracker_folder.hpp"
#include "quid/daemon/tracker/server/service.hpp"

#include <thread>

namespace quid::services {

/// Fetches the parameters of the community that the link names, and stores them. An invite is not used up.
[[nodiscard]] Result<> join_as_tracker(TrackerFolder const& folder, community::Invite const& link,
                                       http::Route const& route);

/// The HTTPS server of a tracker that runs apart. It needs the bank only to learn of new keys.
class TrackerServer {
public:
    [[nodiscard]] static Result<std::unique_ptr<TrackerServer>> start(TrackerFolder const& folder,
                                                                      http::Endpoint const& listen,
                                                                      ServerLimits const& limits,
                                                                      http::Route const& route_to_bank = {});
    ~TrackerServer();

    /// Serves /metrics and /health to anyone who can reach that address, without TLS.
    [[nodiscard]] Result<> serve_metrics(http::Endpoint const& listen);

private:
    TrackerServer(TrackerFolder folder, ParametersHistory history, http::Route const& route_to_bank);

    [[nodiscard]] ParametersHistory parameters_after(std::uint32_t version);
    /// Takes in what `quid tracker join` has stored, and what the bank has added.
    [[nodiscard]] Result<> catch_up();
    void follow();
    [[nodiscard]] http::Response health();

    TrackerFolder folder_;
    ServerLinks links_;
    std::mutex mutex_;
    ParametersHistory history_;
    std::chrono::steady_clock::time_point next_fetch_;
    std::atomic<bool> is_cut_off_ = false;

    std::optional<tracker::Service> service_;
    std::unique_ptr<http::Server> server_;
    std::unique_ptr<http::Server> metrics_server_;
    std::jthread follower_;
};

} // namespace quid::services
