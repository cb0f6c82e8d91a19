#include "quid/daemon/services/news_watch.hpp"

#include "quid/base/token_bucket.hpp"
#include "quid/daemon/tracker/member/line.hpp"

#include <spdlog/spdlog.h>

namespace quid::services {
namespace {

using wallet::Publisher;

/// While there is no server to wait at, and after the first failure.
constexpr Duration shortest_news_pause = std::chrono::seconds(15);

} // namespace

NewsWatch::NewsWatch(wallet::Wallet& wallet, ServerLinks& links)
    : wallet_(wallet), links_(links), at_bank_([this](std::stop_token const& stop) { watch(Publisher::bank, stop); }),
      at_arbiter_([this](std::stop_token const& stop) { watch(Publisher::arbiter, stop); }) {}

std::optional<community::Server> NewsWatch::server_of(Publisher publisher) {
    auto const parameters = wallet_.parameters();
    if (!parameters || (publisher == Publisher::arbiter && parameters->arbiter.server == parameters->bank)) {
        return std::nullopt;
    }
    return publisher == Publisher::bank ? parameters->bank : parameters->arbiter.server;
}

void NewsWatch::watch(Publisher publisher, std::stop_token const& stop) {
    for (auto pause = shortest_news_pause; !stop.stop_requested();) {
        auto const server = server_of(publisher);
        auto const began = std::chrono::steady_clock::now();
        bool const was_steady = !server || (stay_at(publisher, *server, stop) &&
                                            std::chrono::steady_clock::now() - began > shortest_news_pause);
        pause = was_steady ? shortest_news_pause : std::min(2 * pause, longest_wait_for_news);
        tracker::pause_for(tracker::between(pause / 2, pause), stop);
    }
}

bool NewsWatch::stay_at(Publisher publisher, community::Server const& server, std::stop_token const& stop) {
    // A server that answers more often than editions can come, as one with no room to hold answers does, is left.
    TokenBucket<std::chrono::steady_clock::time_point> answers(64, std::chrono::minutes(1));
    Editions known;
    auto const tell = [&](Editions const& latest) {
        if (latest.bank != known.bank && publisher == Publisher::bank) {
            wallet_.hear_of_news(Publisher::bank, latest.bank.has_value());
        }
        if (latest.arbiter != known.arbiter && (publisher == Publisher::arbiter || !server_of(Publisher::arbiter))) {
            wallet_.hear_of_news(Publisher::arbiter, latest.arbiter.has_value());
        }
        known = latest;
    };
    while (!stop.stop_requested() && server_of(publisher) == server && answers.take(std::chrono::steady_clock::now())) {
        auto const latest = attempt([&] { return links_.await_news(server, known); });
        if (!latest) {
            spdlog::debug("Cannot wait for news at {}: {}", server.url, latest.error().message);
            break;
        }
        tell(*latest);
    }
    bool const has_answered = known != Editions();
    tell({});
    return has_answered;
}

} // namespace quid::services
