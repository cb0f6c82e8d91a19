#include "quid/daemon/services/community_server.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/services/wire.hpp"

#include <spdlog/spdlog.h>

namespace quid::services {
namespace {

constexpr std::size_t longest_feed_request = 64;

/// Dating the feed anew is a durable write. Readers within one tick share it.
using FeedTick = std::chrono::duration<std::int64_t, std::ratio<1, 4>>;

http::Response binary_response(ByteView body) {
    return {200, {{"Content-Type", "application/octet-stream"}}, std::string(as_text(body))};
}

http::Response too_many_requests(std::string_view what) {
    return http::plain_text(429, fmt::format("{}: try again later", what));
}

} // namespace

CommunityServer::CommunityServer(ServerLimits const& limits)
    : limits_(limits), work_(limits.work_burst), claims_(limits.claim_burst * limits.claim_interval) {}

Result<std::unique_ptr<CommunityServer>>
CommunityServer::start(ServerFolder const& folder, http::Endpoint const& listen, ServerLimits const& limits) {
    std::unique_ptr<CommunityServer> made(new CommunityServer(limits));
    QUID_TRY(bank, folder.open_bank());
    QUID_TRY(arbiter, folder.open_arbiter());
    made->bank_ = std::move(bank);
    made->arbiter_ = std::move(arbiter);

    http::ServerOptions options{.listen = listen, .tls = folder.tls(), .workers = limits.workers};
    options.max_body = made->arbiter_ ? arbiter::max_request_bytes : bank::max_request_bytes;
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

std::optional<std::size_t> CommunityServer::longest_body(std::string_view target) const {
    if (bank_ && target.ends_with(bank_path)) {
        return bank::max_request_bytes;
    }
    if (arbiter_ && target.ends_with(claims_path)) {
        return longest_feed_request;
    }
    if (arbiter_ && target.ends_with(dispute_path)) {
        return arbiter::max_request_bytes;
    }
    return std::nullopt;
}

std::optional<http::Response> CommunityServer::screen(http::Request const& request) {
    auto const longest = longest_body(request.target);
    if (!longest || request.method != "POST") {
        return http::plain_text(404, "this server belongs to a Quid community, and has no pages");
    }
    auto const length =
        parse_integer(http::header(request.headers, "Content-Length"), 0, std::numeric_limits<std::int64_t>::max());
    if (!length || !http::header(request.headers, "Transfer-Encoding").empty()) {
        return http::plain_text(411, "a request must state its length");
    }
    if (std::cmp_greater(*length, *longest)) {
        return http::plain_text(413, fmt::format("this request can have {} bytes", *longest));
    }
    // An idle server turns nobody away: many members may share one address.
    if (busy_workers_ >= limits_.workers && !work_.allows(TimeRation::Clock::now(), request.subscriber)) {
        return too_many_requests("the server is busy, and this address has had its share");
    }
    return std::nullopt;
}

http::Response CommunityServer::answer_and_charge(http::Request const& request) {
    auto const start = TimeRation::Clock::now();
    ++busy_workers_;
    http::Response response;
    try {
        response = answer(request);
    } catch (std::exception const& error) {
        spdlog::error("A request failed: {}", error.what());
        response = http::plain_text(500, "the server failed; its log says why");
    }
    --busy_workers_;
    auto const end = TimeRation::Clock::now();
    work_.charge(end, request.subscriber, 2 * (end - start));
    return response;
}

http::Response CommunityServer::answer(http::Request const& request) {
    auto const body = as_bytes(request.body);
    if (request.target.ends_with(bank_path)) {
        return binary_response(bank_->answer(wall_clock(), body));
    }
    return request.target.ends_with(claims_path) ? read_claims(body) : settle_dispute(request.subscriber, body);
}

http::Response CommunityServer::read_claims(ByteView body) {
    auto const request = decode<community::FeedRequest>(body);
    if (!request || request->name != community::FeedName::claims) {
        return http::plain_text(400, "this is not a request for the arbiter's feed");
    }
    auto const now = wall_clock();
    auto const page = arbiter_->feed(std::chrono::floor<FeedTick>(now), request->from);
    if (auto const ahead = page.head.value.complete_at.value_or(now) - now;
        ahead > std::chrono::minutes(1) && !warned_of_clock_.exchange(true)) {
        spdlog::warn("The clock was set back by {}. The arbiter's time stands still until it has caught up",
                     format_duration(ahead));
    }
    return binary_response(encode(page));
}

http::Response CommunityServer::settle_dispute(std::string const& client, ByteView body) {
    auto const request = decode<DisputeRequest>(body);
    if (!request) {
        return http::plain_text(400, request.error().message);
    }
    auto const* const opening = std::get_if<Signed<OpenClaim>>(&*request);
    bool const opens_claim = opening != nullptr && !arbiter_->knows(opening->value.agreement.value.contract.id());
    if (opens_claim && !claims_.allows(TimeRation::Clock::now(), client)) {
        return too_many_requests("this address has opened too many claims");
    }
    auto outcome = arbiter_->answer(wall_clock(), *request);
    if (opens_claim && outcome) {
        claims_.charge(TimeRation::Clock::now(), client, limits_.claim_interval);
    }
    return binary_response(
        encode_secret(outcome ? DisputeReply(std::move(*outcome))
                              : DisputeReply(DisputeRefusal{outcome.error().message, outcome.error().transient})));
}

} // namespace quid::services
