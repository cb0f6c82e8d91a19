// Telling a feed's new items from those that it had before.
#pragma once

#include "quid/daemon/node/rss/document.hpp"
#include "quid/daemon/node/rss/rulebook.hpp"

namespace quid::node::rss {

/// Stores a reading, whole or not at all. A new item that a rule chooses then waits. `base` is where it was found.
void take_in(RssStore& records, Feed feed, Document document, std::string const& base, Rulebook const& rules,
             Instant now);

/// Has the item wait for that rule too, unless it has been added or cannot be.
void choose(Item& item, std::int64_t rule, Instant now);

} // namespace quid::node::rss
