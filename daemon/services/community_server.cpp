#include "quid/daemon/services/community_server.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/services/replies.hpp"

#include <spdlog/spdlog.h>

namespace quid::services {
namespace {

constexpr std::size_t longest_feed_request = 256;
constexpr std::string_view health_path = "/health";

bool is_dispute(http::Request const& request) {
    return request.target.ends_with(dispute_path);
}

bool is_for_arbiter(http::Request const& request) {
    return is_dispute(request) || request.target.ends_with(claims_path);
}

} // namespace

CommunityServer::CommunityServer(ServerFolder const& folder, OpenStores stores, ServerLimits const& limits)
    : limits_(limits), stores_(folder, std::move(stores)), bank_load_{TimeRation(limits.work_burst)},
      arbiter_load_{TimeRation(limits.work_burst)},
      arbiter_(folder.has_arbiter() ? std::make_unique<ArbiterDesk>(stores_, limits) : nullptr) {}

template <class Work>
auto CommunityServer::charging(http::Request const& request, Work const& work) -> decltype(work()) {
    auto const start = TimeRation::Clock::now();
    auto& load = load_of(request);
    ++load.busy_workers;
    decltype(work()) outcome;
    try {
        outcome = work();
    } catch (std::exception const& error) {
        ++counts_.failed;
        spdlog::error("A request failed: {}", error.what());
        outcome = http::plain_text(500, "the server failed; its log says why");
    }
    --load.busy_workers;
    auto const end = TimeRation::Clock::now();
    load.work.charge(end, request.subscriber, 2 * (end - start));
    return outcome;
}

Result<std::unique_ptr<CommunityServer>>
CommunityServer::start(ServerFolder const& folder, http::Endpoint const& listen, ServerLimits const& limits) {
    QUID_TRY(stores, folder.open_stores());
    std::unique_ptr<CommunityServer> made(new CommunityServer(folder, std::move(stores), limits));
    http::ServerOptions options{.listen = listen, .tls = folder.tls(), .workers = limits.workers};
    options.max_body = folder.has_arbiter() ? arbiter::max_request_bytes : bank::max_request_bytes;
    options.timeout = limits.timeout;
    options.min_body_rate = slowest_upload;
    options.small_body = bank::max_request_bytes;
    options.max_large_bodies = limits.evidence_bytes;
    options.screen = std::bind_front(&CommunityServer::screen, made.get());
    options.wants_preview = is_dispute;
    options.triage = std::bind_front(&CommunityServer::triage, made.get());
    if (folder.has_arbiter()) {
        // Its deadlines run on while the bank's workers wait for their store.
        options.is_urgent = is_for_arbiter;
    }
    options.preview = [&self = *made](http::Request const& request) {
        return self.charging(request, [&] {
            auto preview = self.arbiter_->preview_dispute(request);
            self.counts_.answered += std::holds_alternative<std::monostate>(preview) ? 0 : 1;
            return preview;
        });
    };
    QUID_TRY(server, http::Server::start(std::move(options), [&self = *made](http::Request const& request) {
                 return self.charging(request, [&] {
                     auto response = self.answer(request);
                     ++self.counts_.answered;
                     return response;
                 });
             }));
    made->server_ = std::move(server);
    return made;
}

Result<> CommunityServer::serve_metrics(http::Endpoint const& listen) {
    QUID_TRY(server,
             http::Server::start({.listen = listen, .workers = 1, .max_body = 0}, [this](http::Request const& request) {
                 return request.target == "/metrics" ? server_metrics(stores_, counts_)
                        : request.target == health_path
                            ? health()
                            : http::plain_text(404, "this address has /metrics and /health");
             }));
    metrics_server_ = std::move(server);
    return {};
}

std::optional<std::size_t> CommunityServer::longest_body(std::string_view target) const {
    if (stores_.folder().has_bank() && target.ends_with(bank_path)) {
        return bank::max_request_bytes;
    }
    if (stores_.folder().has_arbiter() && target.ends_with(claims_path)) {
        return longest_feed_request;
    }
    if (stores_.folder().has_arbiter() && target.ends_with(dispute_path)) {
        return arbiter::max_request_bytes;
    }
    return std::nullopt;
}

std::optional<http::Response> CommunityServer::screen(http::Request const& request) {
    bool const asks_health = request.method == "GET" && request.target == health_path;
    auto const longest = asks_health ? 0 : longest_body(request.target);
    if (!longest || (request.method != "POST" && !asks_health)) {
        return http::plain_text(404, "this server belongs to a Quid community, and has no pages");
    }
    auto const stated = http::header(request.headers, "Content-Length");
    auto const length =
        parse_integer(asks_health && stated.empty() ? "0" : stated, 0, std::numeric_limits<std::int64_t>::max());
    if (!length || !http::header(request.headers, "Transfer-Encoding").empty()) {
        return http::plain_text(411, "a request must state its length");
    }
    if (std::cmp_greater(*length, *longest)) {
        return http::plain_text(413, fmt::format("this request can have {} bytes", *longest));
    }
    // An idle server turns nobody away: many members may share one address.
    auto& load = load_of(request);
    if (!is_dispute(request) && load.busy_workers >= limits_.workers &&
        !load.work.allows(TimeRation::Clock::now(), request.subscriber)) {
        return turn_away();
    }
    return std::nullopt;
}

std::optional<http::Response> CommunityServer::triage(http::Request const& request) {
    if (!is_dispute(request) || arbiter_load_.work.allows(TimeRation::Clock::now(), request.subscriber)) {
        return std::nullopt;
    }
    return charging(request,
                    [&] { return arbiter_->stands_on_its_own(request) ? std::nullopt : std::optional(turn_away()); });
}

http::Response CommunityServer::turn_away() {
    ++counts_.turned_away;
    return too_many_requests("the server is busy, and this address has had its share");
}

CommunityServer::Load& CommunityServer::load_of(http::Request const& request) {
    return is_for_arbiter(request) ? arbiter_load_ : bank_load_;
}

http::Response CommunityServer::answer(http::Request const& request) {
    if (request.target == health_path) {
        return health();
    }
    if (request.target.ends_with(claims_path)) {
        return arbiter_->read_claims(request);
    }
    if (is_dispute(request)) {
        return arbiter_->settle_dispute(request);
    }
    if (bank::is_too_old(as_bytes(request.body))) {
        return http::plain_text(status_member_too_old, "this bank no longer serves Quid 0.1.0: upgrade Quid");
    }
    // The store stays locked for longer than a request may wait.
    if (stores_.folder().is_migrating()) {
        return http::plain_text(503, "the bank is moving its data: try again later");
    }
    return stores_.use([&](OpenStores const& open) {
        return binary_response(open.bank->answer(wall_clock(), as_bytes(request.body)));
    });
}

http::Response CommunityServer::health() {
    auto response = check_health(stores_);
    if (response.status == 200 && arbiter_ && !arbiter_->time().runs()) {
        return http::plain_text(503, "the arbiter cannot judge, and its clock stands still; the log says why");
    }
    return response;
}

} // namespace quid::services
