#include "quid/daemon/catalogue/feeds/feeds.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/catalogue/copy/copy.hpp"
#include "quid/daemon/catalogue/feeds/categories.hpp"
#include "quid/daemon/catalogue/feeds/xml.hpp"

#include <fmt/chrono.h>

namespace quid::catalogue {
namespace {

constexpr std::int64_t usual_feed_items = 100;
constexpr std::int64_t most_feed_items = 1000;
constexpr std::size_t most_feed_categories = 100;
/// A program that pages through the feed asks the server once.
constexpr Duration feed_freshness = std::chrono::seconds(10);
constexpr Duration longest_wait_for_feed = std::chrono::seconds(1);

enum class TorznabError : std::uint16_t { wrong_parameter = 201, no_such_function = 202, unknown = 900 };

http::Response xml_response(std::string_view type, std::string_view body) {
    return {200,
            {{"Content-Type", fmt::format("{}; charset=utf-8", type)}, {"X-Content-Type-Options", "nosniff"}},
            fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}", body)};
}

http::Response torznab_error(TorznabError code, std::string_view description) {
    return xml_response("application/xml", fmt::format("<error code=\"{}\" description=\"{}\"/>\n",
                                                       static_cast<int>(code), as_xml(description)));
}

std::string torznab_capabilities() {
    return fmt::format(R"(<caps>
<server title="Quid"/>
<limits default="{}" max="{}"/>
<searching>
<search available="yes" supportedParams="q"/>
<tv-search available="yes" supportedParams="q,season,ep"/>
<movie-search available="yes" supportedParams="q"/>
<audio-search available="yes" supportedParams="q"/>
<book-search available="yes" supportedParams="q"/>
</searching>
<categories>
{}</categories>
</caps>
)",
                       usual_feed_items, most_feed_items, categories_as_xml());
}

Result<std::optional<std::int64_t>> number_in(std::string_view text, std::string_view name) {
    if (trim(text).empty()) {
        return std::nullopt;
    }
    auto const number = parse_integer(text, 0, std::numeric_limits<std::int32_t>::max());
    if (!number) {
        return fail("{}: {}", name, number.error().message);
    }
    return *number;
}

/// What both feeds take.
Result<Query> query_in(http::Query const& asked) {
    QUID_TRY(offset, number_in(asked["offset"], "offset"));
    QUID_TRY(limit, number_in(asked["limit"], "limit"));
    Query query{.words = std::string(asked["q"]),
                .offset = static_cast<std::size_t>(offset.value_or(0)),
                .limit = static_cast<std::size_t>(std::min(limit.value_or(usual_feed_items), most_feed_items))};
    for (auto const& [name, value] : asked.values) {
        if (name == "tag" && !trim(value).empty()) {
            query.tags.push_back(value);
        }
    }
    if (query.tags.size() > max_tags) {
        return fail("an entry has {} tags at most", max_tags);
    }
    return query;
}

Result<std::vector<std::int64_t>> categories_in(http::Query const& asked) {
    std::vector<std::int64_t> categories;
    for (auto const& text : split(asked["cat"], ',')) {
        QUID_TRY(id, number_in(text, "cat"));
        if (id) {
            categories.push_back(*id);
        }
    }
    if (categories.size() > most_feed_categories) {
        return fail("cat: at most {} categories", most_feed_categories);
    }
    return categories;
}

Result<Query> torznab_query_in(http::Query const& asked, std::vector<std::int64_t> const& categories) {
    constexpr std::int64_t first_year = 1900;
    QUID_TRY(query, query_in(asked));
    query.media = media_in_categories(categories);
    QUID_TRY(season, number_in(asked["season"], "season"));
    auto const episode = number_in(asked["ep"], "ep");
    // A daily series has the year for its season, and "12/31" for an episode.
    if (season && *season >= first_year && !(episode && *episode)) {
        query.words += fmt::format(" {} {}", *season, asked["ep"]);
        return query;
    }
    QUID_CHECK(episode);
    query.season = season;
    query.episode = *episode;
    // The catalogue knows no ids, and all of it would be a wrong answer to one.
    for (auto const* const id : {"imdbid", "tmdbid", "tvdbid", "tvmazeid", "rid"}) {
        if (!asked[id].empty() && trim(query.words).empty()) {
            query.media = {};
        }
    }
    return query;
}

/// Readers of RSS take a description for HTML.
std::string description_as_html(Listing const& listing, Price standard_price) {
    auto const cost = count(cost_of(listing.size, at_standard(listing.price, standard_price)));
    auto html = fmt::format("Size: {}. Cost in credits: {}.", format_size(listing.size), cost);
    if (!listing.description.empty()) {
        for (auto const& line : split(listing.description, '\n')) {
            html += "<br>" + as_xml(line);
        }
    }
    return html;
}

std::string feed_item(Hit const& hit, std::string const& magnet, Price standard_price, bool knows_seeders,
                      std::vector<std::int64_t> const& categories) {
    auto const& listing = hit.entry.listing;
    auto xml =
        fmt::format(R"(<item>
<title>{0}</title>
<guid isPermaLink="false">{1}</guid>
<link>{2}</link>
<pubDate>{3:%a, %d %b %Y %H:%M:%S} +0000</pubDate>
<description>{4}</description>
<enclosure url="{2}" length="{5}" type="application/x-bittorrent"/>
)",
                    as_xml(listing.name), to_hex(listing.torrent), as_xml(magnet),
                    fmt::gmtime(std::chrono::floor<std::chrono::seconds>(hit.entry.date.time_since_epoch()).count()),
                    as_xml(description_as_html(listing, standard_price)), listing.size);
    for (auto const& tag : listing.tags) {
        xml += fmt::format("<category>{}</category>\n", as_xml(tag));
    }
    auto const add = [&](std::string_view name, auto const& value) {
        xml += fmt::format("<torznab:attr name=\"{}\" value=\"{}\"/>\n", name, value);
    };
    for (auto const id : categories_of(hit.media, categories)) {
        add("category", id);
    }
    add("size", listing.size);
    add("infohash", to_hex(listing.torrent));
    add("magneturl", as_xml(magnet));
    // Sonarr passes over a release with no seeders, and not one that gives no count.
    if (knows_seeders) {
        add("seeders", hit.heads.seeding);
        add("peers", std::uint64_t{hit.heads.seeding} + hit.heads.wanting);
    }
    add("downloadvolumefactor", count(listing.price) == 0 ? 0 : 1);
    add("uploadvolumefactor", 1);
    return xml + "</item>\n";
}

} // namespace

Result<std::string> Feeds::channel(Query const& query, std::vector<std::int64_t> const& categories) const {
    QUID_TRY(parameters, copy_.parameters());
    copy_.refresh(longest_wait_for_feed, feed_freshness);
    QUID_TRY(hits, copy_.search(query));
    auto const name = copy_.index().profile().value_or(Profile()).name;
    auto xml = fmt::format(R"(<rss version="2.0" xmlns:torznab="http://torznab.com/schemas/2015/feed">
<channel>
<title>{}</title>
<link>{}</link>
<description>The catalogue of a Quid community</description>
<torznab:response offset="{}" total="{}"/>
)",
                           as_xml(name.empty() ? "Quid" : name), as_xml(parameters.bank.url), query.offset, hits.total);
    auto const community = parameters.id();
    for (auto const& hit : hits.page) {
        xml += feed_item(hit, magnet_(hit.entry.listing, community), parameters.standard_price, hits.knows_seeders,
                         categories);
    }
    return xml + "</channel>\n</rss>\n";
}

http::Response Feeds::torznab(http::Query const& asked) const {
    auto const function = lower_case(asked["t"]);
    if (function == "caps") {
        return xml_response("application/xml", torznab_capabilities());
    }
    constexpr std::array searches{"search", "tvsearch", "movie", "music", "book"};
    if (std::ranges::count(searches, function) == 0) {
        return torznab_error(TorznabError::no_such_function, "t must be caps, search, tvsearch, movie, music or book");
    }
    auto const categories = categories_in(asked);
    auto const query = categories.and_then([&](auto const& ids) { return torznab_query_in(asked, ids); });
    if (!query) {
        return torznab_error(TorznabError::wrong_parameter, query.error().message);
    }
    auto const xml = channel(*query, *categories);
    return xml ? xml_response("application/rss+xml", *xml) : torznab_error(TorznabError::unknown, xml.error().message);
}

http::Response Feeds::rss(http::Query const& asked) const {
    auto const xml = query_in(asked).and_then([&](Query query) {
        query.order = Order::newest;
        return channel(query, {});
    });
    return xml ? xml_response("application/rss+xml", *xml)
               : http::plain_text(xml.error().is_verdict() ? 400 : 503, printable(xml.error().message));
}

} // namespace quid::catalogue
