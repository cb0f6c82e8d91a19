// The list of addresses with which the daemon does not connect. `blocklist-url` says where it comes from.
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::api {

struct BlocklistStatus {
    std::string url;
    bool enabled = false;
    /// The ranges of addresses in the daemon's copy, whether it is in force or not.
    std::int64_t size = 0;
    /// Zero if there is no copy.
    UnixTime updated = 0;
    /// The lines that were no range, comment or empty line.
    std::int64_t skipped_lines = 0;
    /// Why the last update failed, if it did. The copy from before it stays.
    std::string error;

    static constexpr void keys(auto& key) {
        key("blocklist-url", &BlocklistStatus::url);
        key("blocklist-enabled", &BlocklistStatus::enabled);
        key("blocklist-size", &BlocklistStatus::size);
        key("updated", &BlocklistStatus::updated);
        key("skipped-lines", &BlocklistStatus::skipped_lines);
        key("error", &BlocklistStatus::error);
    }
};

struct GetBlocklist : Nothing {
    static constexpr Method<BlocklistStatus> method{"blocklist-get", Reading::question};
};

/// It answers once the list has been fetched.
struct UpdateBlocklist : Nothing {
    static constexpr Method<BlocklistStatus> method{"blocklist-update"};
};

} // namespace quid::api
