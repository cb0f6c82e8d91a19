// What other commands tell the user of the community. A daemon that cannot say is passed over.
#pragma once

#include "quid/daemon/rpc/client.hpp"
#include "quid/daemon/rpc/schema/adding.hpp"
#include "quid/daemon/rpc/schema/catalogue.hpp"

namespace quid::cli {

/// What members have asked for, entries that have a wrong price, and each of the operator's notices once.
void print_community_news(rpc::Client const& daemon);
[[nodiscard]] std::string credits_in_words(std::int64_t credits);

[[nodiscard]] std::vector<api::StaleEntry> stale_entries(rpc::Client const& daemon);
/// Those that are not among `before`.
void print_newly_stale(rpc::Client const& daemon, std::vector<api::StaleEntry> const& before);

} // namespace quid::cli
