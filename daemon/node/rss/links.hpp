// What a feed may make the daemon reach. A feed is a stranger.
#pragma once

#include "quid/daemon/node/source.hpp"

namespace quid::node::rss {

/// Whether the user has named this machine in the URL. Only such a feed may link to it.
[[nodiscard]] bool is_local_url(std::string_view url);

/// A magnet link or an absolute web address, and never a path. `base` is where the feed was found.
[[nodiscard]] Result<std::string> followable_link(std::string const& link, std::string const& base, bool may_be_local);

/// A link to the feed's own site gets the login that the feed's URL has, and its cookies. No other does.
[[nodiscard]] Result<Source> fetch_linked(http::Client& web, std::string const& link, std::string const& feed_url,
                                          std::string const& cookies);

/// Takes out the trackers, web seeds and peers that are on this machine.
void drop_local_hosts(Record& record);

} // namespace quid::node::rss
