#include "quid/daemon/services/tracker_server.hpp"

#include "quid/base/ticker.hpp"
#include "quid/cashlib/wallet/bank_client.hpp"
#include "quid/daemon/http/metrics.hpp"
#include "quid/daemon/services/wire.hpp"

#include <spdlog/spdlog.h>

namespace quid::services {
namespace {

constexpr Duration tracker_fetch_interval = std::chrono::seconds(10);

/// The root key signs what the bank sends, so its server needs no pin.
Result<ParametersHistory> fetch_history(ServerLinks& links, std::string const& url, community::Charter charter) {
    return wallet::extend_charter(charter, [&](bank::Request const& request) {
        return links.ask_bank(url, std::nullopt, encode(request), wallet::Asker::anyone).and_then(decode<bank::Reply>);
    });
}

bool asks_tracker_health(http::Request const& request) {
    return request.method == "GET" && request.target == "/health";
}

} // namespace

Result<> join_as_tracker(TrackerFolder const& folder, community::Invite const& link, http::Route const& route) {
    QUID_TRY(known, folder.parameters());
    if (!known.empty() && known.front().value.id() != link.community) {
        return fail("this tracker serves another community: make a new one in another --dir");
    }
    ServerLinks links([&] { return route; });
    QUID_TRY(history, fetch_history(links, link.bank_url, community::Charter(link.community)));
    if (history.empty()) {
        return fail_for_now("{} sends no parameters", link.bank_url);
    }
    return history.size() > known.size() ? folder.keep(history) : Result<>();
}

TrackerServer::TrackerServer(TrackerFolder folder, ParametersHistory history, http::Route const& route_to_bank)
    : folder_(std::move(folder)), links_([route_to_bank] { return route_to_bank; }), history_(std::move(history)) {}

TrackerServer::~TrackerServer() {
    is_cut_off_ = true; // so that the cancelled request is not logged
    links_.cancel();
}

Result<std::unique_ptr<TrackerServer>> TrackerServer::start(TrackerFolder const& folder, http::Endpoint const& listen,
                                                            ServerLimits const& limits,
                                                            http::Route const& route_to_bank) {
    QUID_TRY(history, folder.parameters());
    QUID_TRY(pin, http::key_pin(folder.tls().certificate));
    std::unique_ptr<TrackerServer> made(new TrackerServer(folder, history, route_to_bank));
    auto& self = *made;
    self.service_.emplace(tracker::ServiceOptions{
        listen, {pin.bytes}, std::bind_front(&TrackerServer::parameters_after, &self), [url = folder.url()] {
            return url;
        }});

    http::ServerOptions options{.listen = listen, .tls = folder.tls()};
    options.party_of = [&self](http::Request const& request) { return self.service_->party_of(request); };
    options.party_workers = limits.workers;
    options.max_body = tracker::max_request_bytes;
    options.timeout = limits.timeout;
    options.min_body_rate = slowest_upload;
    options.screen = [](http::Request const& request) -> std::optional<http::Response> {
        if (asks_tracker_health(request) ||
            (request.method == "POST" && request.target.ends_with(tracker::request_path))) {
            return std::nullopt;
        }
        return http::plain_text(404, "this server belongs to a Quid community, and has no pages");
    };
    QUID_TRY(server, http::Server::start(std::move(options), [&self](http::Request const& request) {
                 return asks_tracker_health(request) ? self.health() : self.service_->answer(request);
             }));
    self.server_ = std::move(server);
    self.service_->warn_if_without_udp();
    self.follower_ = repeat(std::chrono::seconds(1), [&self] { self.follow(); });
    if (history.empty()) {
        spdlog::warn("The tracker does not know its community. Run `quid tracker join LINK`, with the link that "
                     "`quid bank link` prints");
    }
    return made;
}

Result<> TrackerServer::serve_metrics(http::Endpoint const& listen) {
    QUID_TRY(server,
             http::Server::start({.listen = listen, .workers = 1, .max_body = 0}, [this](http::Request const& request) {
                 return request.target == "/metrics"   ? http::metrics_page(service_->metrics())
                        : asks_tracker_health(request) ? health()
                                                       : http::plain_text(404, "this address has /metrics and /health");
             }));
    metrics_server_ = std::move(server);
    return {};
}

ParametersHistory TrackerServer::parameters_after(std::uint32_t version) {
    std::scoped_lock const lock(mutex_);
    return {history_.begin() + std::min<std::ptrdiff_t>(version, std::ssize(history_)), history_.end()};
}

Result<> TrackerServer::catch_up() {
    auto history = parameters_after(0);
    auto const adopt = [&] {
        std::scoped_lock const lock(mutex_);
        history_ = history;
    };
    // After a move, the bank's old address may answer no more.
    if (auto const stored = history.empty() || is_cut_off_ ? folder_.parameters() : ParametersHistory();
        stored && stored->size() > history.size() &&
        (history.empty() || stored->front().value.id() == history.front().value.id())) {
        history = *stored;
        adopt();
    }
    if (history.empty()) {
        return {};
    }
    next_fetch_ = std::chrono::steady_clock::now() + tracker_fetch_interval;
    QUID_TRY(charter, charter_of(history));
    QUID_TRY(added, fetch_history(links_, charter.current().bank.url, charter));
    history.insert(history.end(), added.begin(), added.end());
    adopt();
    return added.empty() ? Result<>() : folder_.keep(history);
}

void TrackerServer::follow() {
    if (std::chrono::steady_clock::now() < next_fetch_) {
        return;
    }
    auto const followed = attempt([this] { return catch_up(); });
    if (is_cut_off_.exchange(!followed) == followed.has_value()) {
        followed ? spdlog::info("The bank answers again")
                 : spdlog::warn("Cannot follow the bank's keys, and will try again: {}", followed.error().message);
    }
}

http::Response TrackerServer::health() {
    std::scoped_lock const lock(mutex_);
    return history_.empty() ? http::plain_text(503, "the tracker does not know its community: run `quid tracker join`")
                            : http::plain_text(200, "ok");
}

} // namespace quid::services
