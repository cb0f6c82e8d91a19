// Between the catalogue's entries and magnet links.
#pragma once

#include "quid/daemon/catalogue/messages.hpp"
#include "quid/daemon/node/settings/settings.hpp"
#include "quid/daemon/node/source.hpp"

namespace quid::catalogue {
class Copy;
}

namespace quid::node {

[[nodiscard]] std::string link_to_listing(catalogue::Listing const& listing, CommunityId const& community);

/// Whether the text is meant as a magnet link, a hash, or the start of a hash.
[[nodiscard]] bool is_link_or_hash(std::string_view text);
/// Reads such text. A listed hash, or a link that has nothing but that, gets our community and the listed price. A hash
/// that is not found is looked up again after a reading of the feed.
[[nodiscard]] Result<Source> source_as_listed(catalogue::Copy& copy, std::string_view text);
/// If the record names our community, and the catalogue has it.
[[nodiscard]] std::optional<std::int64_t> listed_size(catalogue::Copy& copy, Record const& record);
/// Nobody checks an entry's size or price. So what the user has not chosen of a new link's budget and price limit is
/// set to what they were shown.
void bind_to_listed_cost(Record& record, std::int64_t size, Settings const& settings);

} // namespace quid::node
