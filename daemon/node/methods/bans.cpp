#include "quid/daemon/rpc/schema/bans.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/node/methods/methods.hpp"

namespace quid::node {
namespace {

api::BanList running_bans(p2p::Trading& trading) {
    api::BanList list;
    for (auto const& ban : trading.bans()) {
        list.bans.push_back({ban.peer, std::chrono::ceil<std::chrono::seconds>(ban.until).time_since_epoch().count(),
                             ban.reason, ban.address});
    }
    return list;
}

Result<api::BanList> lift_bans(p2p::Trading& trading, api::LiftBans const& request) {
    auto lifted = running_bans(trading);
    std::set<std::string> named;
    for (auto const& peer : request.peers) {
        named.insert(lower_case(trim(peer)));
    }
    bool const lifts_all = named.erase(std::string(api::LiftBans::every_peer)) > 0;
    auto const is_called = [](api::Ban const& ban, std::string const& name) {
        return !name.empty() && (name == lower_case(ban.peer) || name == ban.address);
    };
    for (auto const& name : named) {
        if (std::ranges::none_of(lifted.bans, [&](api::Ban const& ban) { return is_called(ban, name); })) {
            return fail("{} is not banned: `quid bans` lists who is", name);
        }
    }
    std::erase_if(lifted.bans, [&](api::Ban const& ban) {
        return !lifts_all && std::ranges::none_of(named, [&](auto const& name) { return is_called(ban, name); });
    });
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
