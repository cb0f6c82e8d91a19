#include "quid/daemon/node/catalogue/links.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/catalogue/copy/copy.hpp"

namespace quid::node {
namespace {

constexpr Duration longest_wait_for_hash = std::chrono::seconds(5);

InfoHashes hashes_in(catalogue::Listing const& listing) {
    return {listing.has_v1 ? to_bytes(listing.torrent) : Bytes(),
            listing.v2_hash ? to_bytes(*listing.v2_hash) : Bytes()};
}

} // namespace

std::string link_to_listing(catalogue::Listing const& listing, CommunityId const& community) {
    return community_link(hashes_in(listing), listing.name, {community, listing.price});
}

bool is_link_or_hash(std::string_view text) {
    return is_magnet(text) || catalogue::is_hash_start(trim(text));
}

Result<Source> source_as_listed(catalogue::Copy& copy, Source source) {
    auto& record = source.record;
    auto const parameters = copy.parameters();
    if (source.info || record.outer_mark.community || !parameters) {
        return source;
    }
    QUID_TRY(entry, copy.index().find(record.hashes.names().front()));
    if (!entry) {
        return source;
    }
    auto const& listing = entry->listing;
    // The tracker knows a hybrid torrent by its v1 hash, which the link may lack.
    if (auto listed = hashes_in(listing); record.hashes.v1.empty() || record.hashes.v2.empty()) {
        record.hashes = std::move(listed);
        record.key = listing.torrent;
    }
    record.link_name = record.link_name.empty() ? listing.name : record.link_name;
    record.outer_mark = {parameters->id(), listing.price};
    return source;
}

Result<Source> source_as_listed(catalogue::Copy& copy, std::string_view text) {
    text = trim(text);
    if (lower_case(text).starts_with("magnet:")) {
        QUID_TRY(source, parse_magnet(text));
        return source_as_listed(copy, std::move(source));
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
        return parse_magnet(link_to_listing((*entry)->listing, parameters->id()));
    }
    // It would be looked for in the public DHT.
    if (auto const problem = copy.problem(); !copy.index().is_whole() && (!problem || problem->is_transient())) {
        return fail("the catalogue has not been read yet{}, so try again later. For a torrent from elsewhere, give its "
                    "magnet link",
                    problem ? fmt::format(" ({})", problem->message) : "");
    }
    return whole_hash;
}

std::optional<std::int64_t> listed_size(catalogue::Copy& copy, Record const& record) {
    auto const parameters = copy.parameters();
    if (!parameters || record.outer_mark.community != parameters->id()) {
        return std::nullopt;
    }
    auto const entry = copy.index().find(record.hashes.names().front());
    return entry && *entry ? std::optional((*entry)->listing.size) : std::nullopt;
}

} // namespace quid::node
