// What the commands for feeds and those for rules share.
#pragma once

#include "quid/daemon/cli/command.hpp"
#include "quid/daemon/rpc/client.hpp"
#include "quid/daemon/rpc/schema/rss.hpp"

namespace quid::cli {

void add_rss_rule_commands(Command& rss);

/// By its id or its name.
[[nodiscard]] Result<api::RssFeed> rss_feed_called(api::RssStatus const& status, std::string const& typed);
/// Returns once no feed is busy. With an id it waits only for that one.
[[nodiscard]] Result<api::RssStatus> await_rss_feeds(rpc::Client const& daemon, std::optional<std::int64_t> id = {});
void print_rss_items(api::RssItems const& found);
void print_rss_rules(api::RssStatus const& status);
/// What --on or --off says, if one is given.
[[nodiscard]] std::optional<bool> rss_switch(Arguments const& arguments);

} // namespace quid::cli
