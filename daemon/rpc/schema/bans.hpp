// The members with which the daemon does not trade for a time.
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::api {

struct Ban {
    /// The member's short name.
    std::string peer;
    UnixTime until = 0;
    std::string reason;
    /// Where it connected from, if that is known. Others there are not banned.
    std::string address;

    bool operator==(Ban const&) const = default;

    static constexpr void keys(auto& key) {
        key("peer", &Ban::peer);
        key("until", &Ban::until);
        key("reason", &Ban::reason);
        key("address", &Ban::address);
    }
};

struct BanList {
    std::vector<Ban> bans;

    static constexpr void keys(auto& key) { key("bans", &BanList::bans); }
};

struct GetBans : Nothing {
    static constexpr Method<BanList> method{"bans-get", Reading::question};
};

/// Its reply lists the bans that were lifted.
struct LiftBans {
    static constexpr Method<BanList> method{"bans-lift"};
    static constexpr std::string_view every_peer = "all";

    /// Members' names, or their addresses.
    std::vector<std::string> peers;

    static constexpr void keys(auto& key) { key("peers", &LiftBans::peers, mandatory); }
};

} // namespace quid::api
