#include "quid/daemon/node/catalogue/links.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/catalogue/copy/copy.hpp"

namespace quid::node {
namespace {

constexpr Duration longest_wait_for_hash = std::chrono::seconds(5);

/// A hybrid torrent is listed under its v1 hash, and only the whole of its v2 hash finds it too.
Result<std::optional<catalogue::Entry>> entry_with(catalogue::Copy& copy, InfoHashes const& hashes) {
    QUID_TRY(entry, copy.index().find(hashes.names().front()));
    if (entry || !hashes.v1.empty()) {
        return entry;
    }
    return copy.index().find(to_hex(hashes.v2));
}

/// Any member can list any hash, so a link that says more than its hashes stays what it says.
Result<Source> link_as_listed(catalogue::Copy& copy, std::string_view link) {
    QUID_TRY(source, parse_magnet(link));
    auto& record = source.record;
    bool const says_more = !record.link_name.empty() || !record.trackers.empty() || !record.web_seeds.empty() ||
                           !record.peers.empty() || record.outer_mark != p2p::OuterMark();
    auto const parameters = copy.parameters();
    if (says_more || !parameters) {
        return source;
    }
    QUID_TRY(entry, entry_with(copy, record.hashes));
    if (entry) {
        // The seeders of a hybrid torrent are found by its v1 hash.
        if (record.hashes.v1.empty()) {
            record.hashes.v1 = hashes_in(entry->listing).v1;
            record.key = entry->listing.torrent;
        }
        record.link_name = entry->listing.name;
        record.outer_mark = {parameters->id(), entry->listing.price};
    }
    return source;
}

} // namespace

InfoHashes hashes_in(catalogue::Listing const& listing) {
    return listing.has_v1 ? InfoHashes{.v1 = to_bytes(listing.torrent)}
                          : InfoHashes{.v2 = to_bytes(listing.v2_hash.value())};
}

std::string link_to_listing(catalogue::Listing const& listing, CommunityId const& community) {
    return community_link(hashes_in(listing), listing.name, {community, listing.price});
}

bool is_link_or_hash(std::string_view text) {
    return is_magnet(text) || catalogue::is_hash_start(trim(text));
}

Result<Source> source_as_listed(catalogue::Copy& copy, std::string_view text) {
    text = trim(text);
    if (lower_case(text).starts_with("magnet:")) {
        return link_as_listed(copy, text);
    }
    auto whole_hash =
        is_magnet(text) ? parse_magnet(text) : fail("no entry of the catalogue has a hash that starts with {}", text);
    auto const parameters = copy.parameters();
    if (!parameters) {
        return whole_hash ? whole_hash : tl::unexpected(parameters.error());
    }
    auto const digits =
        catalogue::is_hash_start(text) ? std::string(text) : whole_hash.value().record.hashes.names().front();
    auto entry = copy.index().find(digits);
    if (!entry || !*entry) {
        copy.index().is_whole() ? copy.read(longest_wait_for_hash) : copy.await_first_reading();
        entry = copy.index().find(digits);
    }
    QUID_CHECK(entry);
    if (*entry) {
        auto const& listing = (*entry)->listing;
        auto hashes = hashes_in(listing);
        // Whoever names a v2 hash must get that torrent, whatever v1 hash is listed with it.
        if (listing.v2_hash && !to_hex(listing.torrent).starts_with(lower_case(digits))) {
            hashes.v2 = to_bytes(*listing.v2_hash);
        }
        return parse_magnet(community_link(hashes, listing.name, {parameters->id(), listing.price}));
    }
    // It would be looked for in the public DHT.
    if (auto const problem = copy.problem(); !copy.index().is_whole() && (!problem || problem->is_transient())) {
        return fail("the catalogue has not been read yet{}, so try again later. For a torrent from elsewhere, give its "
                    "magnet link",
                    problem ? fmt::format(" ({})", problem->message) : "");
    }
    return whole_hash;
}

std::optional<p2p::ListedTerms> listed_terms(catalogue::Copy& copy, InfoHashes const& hashes) {
    if (!copy.parameters()) {
        return std::nullopt;
    }
    auto const entry = entry_with(copy, hashes).value_or(std::nullopt);
    return entry ? std::optional(p2p::ListedTerms{entry->listing.size, entry->listing.price}) : std::nullopt;
}

} // namespace quid::node
