// The peers with which the daemon does not trade for a time.
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::api {

struct Ban {
    std::string peer;
    UnixTime until = 0;
    std::string reason;

    bool operator==(Ban const&) const = default;

    static constexpr void keys(auto& key) {
        key("peer", &Ban::peer);
        key("until", &Ban::until);
        key("reason", &Ban::reason);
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

    std::vector<std::string> peers;

    static constexpr void keys(auto& key) { key("peers", &LiftBans::peers, mandatory); }
};

} // namespace quid::api
