#include "quid/daemon/services/community_server.hpp"

#include "quid/base/text.hpp"
#include "quid/base/ticker.hpp"
#include "quid/daemon/http/metrics.hpp"
#include "quid/daemon/services/admission_desk.hpp"
#include "quid/daemon/services/replies.hpp"
#include "quid/daemon/services/server_turns.hpp"

namespace quid::services {
namespace {

constexpr std::size_t longest_feed_request = 256;
constexpr std::string_view health_path = "/health";

bool is_dispute(http::Request const& request) {
    return request.target.ends_with(dispute_path);
}

bool reads_serials(http::Request const& request) {
    if (request.target.ends_with(reading_path) || request.body.size() > longest_public_read) {
        return request.target.ends_with(reading_path);
    }
    auto const asked = decode<bank::Request>(as_bytes(request.body));
    auto const* const read = asked ? std::get_if<community::FeedRequest>(&*asked) : nullptr;
    return read != nullptr && read->name == community::FeedName::serials;
}

bool is_for_arbiter(http::Request const& request) {
    return is_dispute(request) || request.target.ends_with(claims_path);
}

} // namespace

CommunityServer::CommunityServer(ServerFolder const& folder, OpenStores stores, ServerLimits const& limits,
                                 http::Route const& route_to_bank)
    : stores_(folder, std::move(stores)), health_(stores_, limits.health_interval),
      arbiter_(folder.has_arbiter() ? std::make_unique<ArbiterDesk>(stores_, limits, route_to_bank) : nullptr),
      catalogue_(folder.has_bank() ? std::make_unique<CatalogueDesk>(stores_, limits.health_interval) : nullptr),
      news_ticks_(repeat(Duration(250), [this] { news_.tick(std::chrono::steady_clock::now(), editions()); })) {}

CommunityServer::~CommunityServer() = default;

Editions CommunityServer::editions() {
    auto const follow = [&](std::optional<Digest>& edition, auto const& find) {
        edition = attempt([&] { return Result<Digest>(stores_.use(find)); }).value_or(edition.value_or(Digest()));
    };
    if (stores_.folder().has_bank()) {
        follow(last_editions_.bank, [](OpenStores const& open) { return open.bank_front->edition(); });
    }
    if (arbiter_) {
        follow(last_editions_.arbiter, [&](OpenStores const& open) { return arbiter_->edition(*open.arbiter); });
    }
    return last_editions_;
}

template <class Work>
auto CommunityServer::watching(Work const& work) -> decltype(work()) {
    try {
        return work();
    } catch (std::exception const&) {
        ++counts_.failed;
        health_.note_failure();
        throw;
    }
}

void CommunityServer::count(http::Response const& response) {
    ++(response.status == 429 ? counts_.turned_away : counts_.answered);
}

Result<std::unique_ptr<CommunityServer>> CommunityServer::start(ServerFolder const& folder,
                                                                http::Endpoint const& listen,
                                                                ServerLimits const& limits,
                                                                http::Route const& route_to_bank) {
    QUID_TRY(stores, folder.open_stores_to_serve());
    std::unique_ptr<CommunityServer> made(new CommunityServer(folder, std::move(stores), limits, route_to_bank));
    auto& self = *made;
    if (folder.has_bank()) {
        self.tracker_ = std::make_unique<TrackerDesk>(self.stores_, *self.catalogue_, listen);
        self.admission_ = std::make_unique<AdmissionDesk>(self.stores_);
    }
    http::ServerOptions options{.listen = listen, .tls = folder.tls()};
    options.line_of = line_by_size;
    options.party_of = [&self](http::Request const& request) {
        return self.watching([&] { return self.party_of(request); });
    };
    options.party_workers = limits.workers;
    options.expects_local_proxy = true;
    options.max_body = folder.has_arbiter() ? arbiter::max_request_bytes : bank::max_request_bytes;
    options.timeout = limits.timeout;
    options.min_body_rate = slowest_upload;
    options.small_body = bank::max_request_bytes;
    options.max_large_bodies = limits.evidence_bytes;
    options.screen = std::bind_front(&CommunityServer::screen, made.get());
    options.wants_preview = is_dispute;
    if (folder.has_arbiter()) {
        // Its deadlines run on while the bank's workers wait for their store.
        options.is_urgent = is_for_arbiter;
    }
    options.preview = [&self](http::Request const& request) {
        auto preview = self.watching([&] { return self.arbiter_->preview_dispute(request); });
        if (auto const* const response = std::get_if<http::Response>(&preview)) {
            self.count(*response);
        }
        self.counts_.answered += std::holds_alternative<std::unique_ptr<http::BodyReader>>(preview) ? 1 : 0;
        return preview;
    };
    QUID_TRY(server, http::Server::start(std::move(options), [&self](http::Request const& request) {
                 auto response = self.watching([&] { return self.answer(request); });
                 self.count(response);
                 return response;
             }));
    made->server_ = std::move(server);
    if (self.tracker_) {
        self.tracker_->service().warn_if_without_udp();
    }
    return made;
}

void CommunityServer::make_backups(BackupPlan plan) {
    backups_.emplace(stores_, std::move(plan));
    backup_ticks_ = repeat(std::chrono::seconds(1), [this] { backups_->tick(wall_clock()); });
}

Result<> CommunityServer::serve_metrics(http::Endpoint const& listen) {
    QUID_TRY(server,
             http::Server::start({.listen = listen, .workers = 1, .max_body = 0}, [this](http::Request const& request) {
                 return request.target == "/metrics"
                            ? http::metrics_page(server_metrics(stores_, counts_) +
                                                 (catalogue_ ? catalogue_->metrics() : "") +
                                                 (tracker_ ? tracker_->service().metrics() : "") +
                                                 (backups_ ? backups_->metrics() : ""))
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
    if (target.ends_with(news_path) || (stores_.folder().has_bank() && target.ends_with(reading_path))) {
        return longest_feed_request;
    }
    if (tracker_ && target.ends_with(tracker::request_path)) {
        return tracker::max_request_bytes;
    }
    if (admission_ && target.ends_with(admission_path)) {
        return longest_admission_request;
    }
    if (catalogue_ && target.ends_with(catalogue_path)) {
        return longest_catalogue_request;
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
    bool const is_get = request.method == "GET" && (request.target == health_path ||
                                                    (stores_.folder().has_bank() && page_named_in(request.target)));
    auto const longest = is_get ? 0 : longest_body(request.target);
    if (!longest || (request.method != "POST" && !is_get)) {
        return http::plain_text(404, "this server belongs to a Quid community, and has no pages");
    }
    auto const stated = http::header(request.headers, "Content-Length");
    auto const length =
        parse_integer(is_get && stated.empty() ? "0" : stated, 0, std::numeric_limits<std::int64_t>::max());
    if (!length || !http::header(request.headers, "Transfer-Encoding").empty()) {
        return http::plain_text(411, "a request must state its length");
    }
    if (std::cmp_greater(*length, *longest)) {
        return http::plain_text(413, fmt::format("this request can have {} bytes", *longest));
    }
    return std::nullopt;
}

std::string CommunityServer::party_of(http::Request const& request) {
    if (request.target == health_path) {
        return "monitors"; // a trial write may have to wait for the store
    }
    if (request.target.ends_with(tracker::request_path)) {
        return tracker_->service().party_of(request);
    }
    if (request.target.ends_with(catalogue_path)) {
        return catalogue_->party_of(request);
    }
    if (request.target.ends_with(admission_path)) {
        return "holders of certificates";
    }
    if (request.target.ends_with(news_path)) {
        return {};
    }
    if (auto const page = request.method == "GET" ? page_named_in(request.target) : std::nullopt) {
        return reading_room_.has_page(*page) ? "" : std::string(party_of_late_readers);
    }
    auto const body = as_bytes(request.body);
    return stores_.use([&](OpenStores const& open) {
        if (request.target.ends_with(reading_path)) {
            return party_at_reading(*open.bank_front, body);
        }
        if (request.target.ends_with(claims_path)) {
            return party_at_claims_feed(*open.arbiter, body);
        }
        return is_dispute(request) ? party_at_arbiter(*open.arbiter, body) : party_at_bank(*open.bank_front, body);
    });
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
    if (request.target.ends_with(tracker::request_path)) {
        return tracker_->service().answer(request);
    }
    if (request.target.ends_with(catalogue_path)) {
        return catalogue_->answer(request);
    }
    if (request.target.ends_with(news_path)) {
        auto const wish = decode<NewsWish>(as_bytes(request.body));
        return wish ? news_.answer(*wish) : http::plain_text(400, wish.error().message);
    }
    return request.target.ends_with(admission_path) ? admission_->answer(request) : answer_for_bank(request);
}

http::Response CommunityServer::answer_for_bank(http::Request const& request) {
    if (request.target.ends_with(bank_path) && bank::is_too_old(as_bytes(request.body))) {
        return http::plain_text(status_member_too_old, "this bank no longer serves Quid 0.1.0: upgrade Quid");
    }
    // The store stays locked for longer than a request may wait.
    if (stores_.folder().is_migrating()) {
        return http::plain_text(503, "the bank is moving its data: try again later");
    }
    return stores_.use([&](OpenStores const& open) {
        auto const body = as_bytes(request.body);
        if (auto const page = request.method == "GET" ? page_named_in(request.target) : std::nullopt) {
            return reading_room_.page(*open.bank_front, *page);
        }
        if (reads_serials(request) && open.bank_front->is_behind()) {
            open.teller().catch_up();
        }
        if (request.target.ends_with(reading_path)) {
            auto const from = decode<wallet::Bookmarks>(body);
            return from ? binary_response(encode(ReadingRoom::read(*open.bank_front, wall_clock(), *from)))
                        : http::plain_text(400, from.error().message);
        }
        return binary_response(body.size() <= longest_public_read ? open.bank_front->answer(wall_clock(), body)
                                                                  : open.teller().answer(wall_clock(), body));
    });
}

http::Response CommunityServer::health() {
    auto response = health_.check();
    if (response.status == 200 && arbiter_ && !arbiter_->time().runs()) {
        return http::plain_text(503, "the arbiter cannot judge, and its clock stands still; the log says why");
    }
    // Still 200, or a load balancer would take the bank away too.
    if (response.status == 200 && catalogue_ && !catalogue_->works()) {
        return http::plain_text(200, "the bank works, but its catalogue does not; the log says why");
    }
    return response;
}

} // namespace quid::services
