// Between the catalogue's entries and magnet links.
#pragma once

#include "quid/daemon/catalogue/messages.hpp"
#include "quid/daemon/node/source.hpp"

namespace quid::catalogue {
class Copy;
}

namespace quid::node {

/// Only the hash that names the entry. Nobody has checked a second one, which may be that of any other torrent.
[[nodiscard]] InfoHashes hashes_in(catalogue::Listing const& listing);
[[nodiscard]] std::string link_to_listing(catalogue::Listing const& listing, CommunityId const& community);

/// Whether the text is meant as a magnet link, a hash, or the start of a hash.
[[nodiscard]] bool is_link_or_hash(std::string_view text);
/// Reads such text. A listed hash, or a link that has nothing but that, gets our community and the listed price. A hash
/// that is not found is looked up again after a reading of the feed.
[[nodiscard]] Result<Source> source_as_listed(catalogue::Copy& copy, std::string_view text);
/// Nothing unless the catalogue has the torrent.
[[nodiscard]] std::optional<p2p::ListedTerms> listed_terms(catalogue::Copy& copy, InfoHashes const& hashes);

} // namespace quid::node
