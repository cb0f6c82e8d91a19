#include "quid/daemon/services/community_server.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/services/wire.hpp"

#include <spdlog/spdlog.h>

namespace quid::services {
namespace {

constexpr std::size_t longest_feed_request = 64;
constexpr std::string_view health_path = "/health";

/// Dating the feed anew is a durable write. Readers within one tick share it.
using FeedTick = std::chrono::duration<std::int64_t, std::ratio<1, 4>>;

http::Response binary_response(ByteView body) {
    return {200, {{"Content-Type", "application/octet-stream"}}, std::string(as_text(body))};
}

http::Response not_understood(Error const& error) {
    return http::plain_text(error.kind == ErrorKind::incompatible ? status_server_too_old : 400, error.message);
}

http::Response too_many_requests(std::string_view what) {
    return http::plain_text(429, fmt::format("{}: try again later", what));
}

} // namespace

CommunityServer::CommunityServer(ServerFolder const& folder, OpenStores stores, ServerLimits const& limits)
    : limits_(limits), stores_(folder, std::move(stores)), work_(limits.work_burst),
      claims_(limits.claim_burst * limits.claim_interval) {}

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
    QUID_TRY(server,
             http::Server::start(std::move(options), std::bind_front(&CommunityServer::answer_and_charge, made.get())));
    made->server_ = std::move(server);
    return made;
}

Result<> CommunityServer::serve_metrics(http::Endpoint const& listen) {
    QUID_TRY(server,
             http::Server::start({.listen = listen, .workers = 1, .max_body = 0}, [this](http::Request const& request) {
                 return request.target == "/metrics" ? server_metrics(stores_, counts_)
                        : request.target == health_path
                            ? check_health(stores_)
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
    if (busy_workers_ >= limits_.workers && !work_.allows(TimeRation::Clock::now(), request.subscriber)) {
        ++counts_.turned_away;
        return too_many_requests("the server is busy, and this address has had its share");
    }
    return std::nullopt;
}

http::Response CommunityServer::answer_and_charge(http::Request const& request) {
    auto const start = TimeRation::Clock::now();
    ++busy_workers_;
    http::Response response;
    try {
        response = request.target == health_path
                       ? check_health(stores_)
                       : stores_.use([&](OpenStores const& stores) { return answer(stores, request); });
        ++counts_.answered;
    } catch (std::exception const& error) {
        ++counts_.failed;
        spdlog::error("A request failed: {}", error.what());
        response = http::plain_text(500, "the server failed; its log says why");
    }
    --busy_workers_;
    auto const end = TimeRation::Clock::now();
    work_.charge(end, request.subscriber, 2 * (end - start));
    return response;
}

http::Response CommunityServer::answer(OpenStores const& stores, http::Request const& request) {
    auto const body = as_bytes(request.body);
    if (request.target.ends_with(bank_path)) {
        // Waiting for the store would take the workers from the arbiter, whose deadlines run on.
        if (stores_.folder().is_migrating()) {
            return http::plain_text(503, "the bank is moving its data: try again later");
        }
        return binary_response(stores.bank->answer(wall_clock(), body));
    }
    return request.target.ends_with(claims_path) ? read_claims(*stores.arbiter, body)
                                                 : settle_dispute(*stores.arbiter, request.subscriber, body);
}

http::Response CommunityServer::read_claims(arbiter::Arbiter& arbiter, ByteView body) {
    auto const request = decode<community::FeedRequest>(body);
    if (!request) {
        return not_understood(request.error());
    }
    if (request->name != community::FeedName::claims) {
        return http::plain_text(400, "this is not a request for the arbiter's feed");
    }
    auto const now = wall_clock();
    auto const page = arbiter.feed(std::chrono::floor<FeedTick>(now), request->from);
    if (auto const ahead = page.head.value.complete_at.value_or(now) - now;
        ahead > std::chrono::minutes(1) && !warned_of_clock_.exchange(true)) {
        spdlog::warn("The clock was set back by {}. The arbiter's time stands still until it has caught up",
                     format_duration(ahead));
    }
    return binary_response(encode(page));
}

http::Response CommunityServer::settle_dispute(arbiter::Arbiter& arbiter, std::string const& client, ByteView body) {
    auto const request = decode<DisputeRequest>(body);
    if (!request) {
        return not_understood(request.error());
    }
    auto const* const opening = std::get_if<Signed<OpenClaim>>(&*request);
    bool const opens_claim = opening != nullptr && !arbiter.knows(opening->value.agreement.value.contract.id());
    if (opens_claim && !claims_.allows(TimeRation::Clock::now(), client)) {
        return too_many_requests("this address has opened too many claims");
    }
    auto outcome = arbiter.answer(wall_clock(), *request);
    if (!outcome && outcome.error().kind == ErrorKind::incompatible) {
        return not_understood(outcome.error());
    }
    if (opens_claim && outcome) {
        claims_.charge(TimeRation::Clock::now(), client, limits_.claim_interval);
    }
    return binary_response(
        encode_secret(outcome ? DisputeReply(std::move(*outcome))
                              : DisputeReply(DisputeRefusal{outcome.error().message, !outcome.error().is_verdict()})));
}

} // namespace quid::services
