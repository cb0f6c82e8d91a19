#include "quid/daemon/catalogue/copy/news.hpp"

#include "quid/daemon/catalogue/copy/words.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

namespace quid::catalogue {
namespace {

IndexedEntry indexed(Entry entry, ItemNumber item, CommunityId const& community) {
    auto const& listing = entry.listing;
    auto const name_words = words_of(listing.name);
    Card card{.item = item,
              .swarm = tracker::swarm_tag(community, listing.torrent),
              .date = entry.date,
              .size = listing.size,
              .cost = cost_of(listing.size, listing.price),
              .media = media_of(listing),
              .sort_name = fmt::format("{}", fmt::join(name_words, " "))};
    auto name_terms = terms_of(listing.name);
    auto other_terms = terms_of(listing.description) + episode_terms(name_words);
    for (auto const& tag : listing.tags) {
        other_terms += terms_of(tag) + tag_term(tag) + ' ';
    }
    return {std::move(entry), std::move(card), std::move(name_terms), std::move(other_terms)};
}

Result<> add_record(News& news, ByteView bytes, ItemNumber item, CommunityId const& community) {
    QUID_TRY(record, decode<Record>(bytes));
    if (auto* const entry = std::get_if<Entry>(&record)) {
        QUID_CHECK(entry->listing.check());
        news.records.emplace_back(indexed(std::move(*entry), item, community));
    } else if (auto const* const removal = std::get_if<Removal>(&record)) {
        news.records.emplace_back(*removal);
    } else {
        news.records.emplace_back(std::get<Wish>(record));
    }
    return {};
}

} // namespace

Result<std::optional<News>> check_page(Page const& page, Bookmark const& bookmark, VerifyingKey const& feed_key) {
    auto const& head = page.head.value;
    if (!page.head.is_signed_by(feed_key)) {
        return fail("the catalogue's signature is wrong");
    }
    if (head.profile_digest != (page.profile ? digest_of(*page.profile) : bookmark.profile_digest)) {
        return fail("the community's profile is not the one that the bank has signed");
    }
    News news{bookmark.position, bookmark.position, head.position.length >= head.length, page.profile};
    for (auto const& item : page.items) {
        auto const* const bytes = std::get_if<Bytes>(&item);
        news.to = news.to.after(bytes != nullptr ? record_digest(*bytes) : std::get<Digest>(item));
    }
    if (news.to != head.position) {
        return std::nullopt;
    }
    if (page.items.empty() && !news.reaches_end) {
        return fail("the server holds back the rest of the catalogue");
    }
    for (auto number = static_cast<ItemNumber>(news.from.length); auto const& item : page.items) {
        ++number;
        auto const* const bytes = std::get_if<Bytes>(&item);
        if (auto const added = bytes != nullptr ? add_record(news, *bytes, number, bookmark.community) : Result<>();
            !added) {
            spdlog::debug("Item {} of the catalogue is left out: {}", number, added.error().message);
        }
    }
    return news;
}

} // namespace quid::catalogue
