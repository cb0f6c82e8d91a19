#pragma once

#include "quid/daemon/services/arbiter_desk.hpp"
#include "quid/daemon/services/backups.hpp"
#include "quid/daemon/services/catalogue_desk.hpp"
#include "quid/daemon/services/news_desk.hpp"
#include "quid/daemon/services/reading_room.hpp"
#include "quid/daemon/services/server_health.hpp"
#include "quid/daemon/services/server_status.hpp"
#include "quid/daemon/services/stores.hpp"
#include "quid/daemon/services/tracker_desk.hpp"

namespace quid::services {

class AdmissionDesk;

/// The HTTPS server of a bank, an arbiter, or both. Destroying it lets the requests that are running finish.
class CommunityServer {
public:
    [[nodiscard]] static Result<std::unique_ptr<CommunityServer>> start(ServerFolder const& folder,
                                                                        http::Endpoint const& listen,
                                                                        ServerLimits const& limits,
                                                                        http::Route const& route_to_bank = {});

    ~CommunityServer();

    [[nodiscard]] Stores& stores() { return stores_; }
    /// Call it at most once, and before `serve_metrics`.
    void make_backups(BackupPlan plan);
    /// Serves /metrics and /health to anyone who can reach that address, without TLS.
    [[nodiscard]] Result<> serve_metrics(http::Endpoint const& listen);

private:
    CommunityServer(ServerFolder const& folder, OpenStores stores, ServerLimits const& limits,
                    http::Route const& route_to_bank);

    /// Decides from its headers whether a request is worth reading.
    std::optional<http::Response> screen(http::Request const& request);
    [[nodiscard]] std::string party_of(http::Request const& request);
    /// Nothing for a path that is not served here.
    [[nodiscard]] std::optional<std::size_t> longest_body(std::string_view target) const;

    /// Counts the failures of `work`, and lets them pass.
    template <class Work>
    auto watching(Work const& work) -> decltype(work());
    void count(http::Response const& response);
    http::Response answer(http::Request const& request);
    http::Response answer_for_bank(http::Request const& request);
    http::Response health();
    /// A part whose store fails keeps its edition.
    [[nodiscard]] Editions editions();

    Stores stores_;
    RequestCounts counts_;
    StoreHealth health_;
    std::optional<Backups> backups_;
    std::jthread backup_ticks_;
    /// Null if the arbiter runs elsewhere.
    std::unique_ptr<ArbiterDesk> arbiter_;
    /// Null without a bank.
    std::unique_ptr<CatalogueDesk> catalogue_;
    std::unique_ptr<TrackerDesk> tracker_;
    std::unique_ptr<AdmissionDesk> admission_;
    ReadingRoom reading_room_;
    Editions last_editions_;
    NewsDesk news_{editions()};
    std::jthread news_ticks_;
    std::unique_ptr<http::Server> server_;
    std::unique_ptr<http::Server> metrics_server_;
};

} // namespace quid::services
