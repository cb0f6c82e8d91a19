#include "quid/daemon/rpc/schema/bans.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/node/methods/methods.hpp"

namespace quid::node {
namespace {

api::BanList running_bans(p2p::Trading& trading) {
    api::BanList list;
    for (auto const& ban : trading.bans()) {
        list.bans.push_back(
            {ban.peer, std::chrono::ceil<std::chrono::seconds>(ban.until).time_since_epoch().count(), ban.reason});
    }
    return list;
}

Result<api::BanList> lift_bans(p2p::Trading& trading, api::LiftBans const& request) {
    auto lifted = running_bans(trading);
    std::set<std::string> unmatched;
    for (auto const& peer : request.peers) {
        unmatched.insert(lower_case(trim(peer)));
    }
    bool const lifts_all = unmatched.erase(std::string(api::LiftBans::every_peer)) > 0;
    std::erase_if(lifted.bans, [&](api::Ban const& ban) { return unmatched.erase(ban.peer) == 0 && !lifts_all; });
    if (!unmatched.empty()) {
        return fail("{} is not banned: `quid bans` lists who is", *unmatched.begin());
    }
    for (auto const& ban : lifted.bans) {
        trading.unban(ban.peer);
    }
    return lifted;
}

} // namespace

void add_ban_methods(rpc::Methods& methods, Library& library) {
    methods.add<api::GetBans>(
        [&library](api::GetBans const&) { return Result<api::BanList>(running_bans(library.trading())); });
    methods.add<api::LiftBans>(
        [&library](api::LiftBans const& request) { return lift_bans(library.trading(), request); });
}

} // namespace quid::node
