#include "quid/daemon/services/community_follower.hpp"

#include "quid/base/ticker.hpp"
#include "quid/cashlib/wallet/bank_client.hpp"

#include <spdlog/spdlog.h>

namespace quid::services {
namespace {

constexpr Duration parameters_fetch_interval = std::chrono::seconds(10);

/// Adds what the bank at `url` has beyond `charter`. The root key signs that, so the server needs no pin.
Result<> fetch_parameters(arbiter::Arbiter& arbiter, ServerLinks& links, std::string const& url,
                          community::Charter charter) {
    auto const ask = [&](bank::Request const& request) {
        return links.ask_bank(url, std::nullopt, encode(request), wallet::Asker::anyone).and_then(decode<bank::Reply>);
    };
    QUID_TRY(added, wallet::extend_charter(charter, ask));
    return added.empty() ? Result<>() : arbiter.learn(charter.id(), added);
}

} // namespace

Result<> join_community(arbiter::Arbiter& arbiter, community::Invite const& link, http::Route const& route) {
    ServerLinks links([&] { return route; });
    return fetch_parameters(arbiter, links, link.bank_url, community::Charter(link.community));
}

CommunityFollower::CommunityFollower(Stores& stores, http::Route const& route)
    : stores_(stores), links_([route] { return route; }),
      thread_(repeat(std::chrono::seconds(1), [this] { follow(); })) {}

CommunityFollower::~CommunityFollower() {
    is_cut_off_ = true; // so that the cancelled request is not logged
    links_.cancel();
}

Result<> CommunityFollower::check_up_to_date(arbiter::Arbiter& arbiter) {
    auto const charter = arbiter.charter();
    if (!charter) {
        return fail("it does not know its community. Run `quid arbiter join LINK`, with the link that "
                    "`quid bank link` prints");
    }
    if (is_cut_off_ && arbiter.requests_put_off() != explained_) {
        return fail("a request needs newer parameters, and the bank at {} does not answer. If it has moved, run "
                    "`quid arbiter join LINK` with its new link",
                    charter->current().bank.url);
    }
    return {};
}

Result<> CommunityFollower::fetch_if_due(arbiter::Arbiter& arbiter) {
    auto const charter = arbiter.charter();
    auto const put_off = arbiter.requests_put_off();
    auto const now = std::chrono::steady_clock::now();
    if (!charter || (now < next_fetch_ && put_off == explained_)) {
        return {};
    }
    next_fetch_ = now + parameters_fetch_interval;
    QUID_CHECK(fetch_parameters(arbiter, links_, charter->current().bank.url, *charter));
    explained_ = put_off;
    if (is_cut_off_.exchange(false)) {
        spdlog::info("The bank answers again");
    }
    return {};
}

void CommunityFollower::follow() {
    auto const followed =
        attempt([this] { return stores_.use([this](OpenStores const& open) { return fetch_if_due(*open.arbiter); }); });
    if (!followed && !is_cut_off_.exchange(true)) {
        spdlog::warn("Cannot ask the bank for new parameters, and will try again: {}", followed.error().message);
    }
}

} // namespace quid::services
