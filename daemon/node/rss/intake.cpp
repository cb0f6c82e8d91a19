#include "quid/daemon/node/rss/intake.hpp"

#include "quid/daemon/node/rss/links.hpp"

#include <set>

namespace quid::node::rss {
namespace {

/// Indexers list a release some time after the date that they give it.
constexpr Duration longest_backdating = std::chrono::days(2);

std::string const& key_of_entry(Entry const& entry) {
    return !entry.guid.empty() ? entry.guid : !entry.link.empty() ? entry.link : entry.title;
}

/// When items leave a feed, older ones may move up into it.
std::optional<Instant> horizon_of(Document const& document, Instant now) {
    std::optional<Instant> horizon;
    for (auto const& entry : document.entries) {
        if (entry.published) {
            horizon = std::min(*entry.published, horizon.value_or(now - longest_backdating));
        }
    }
    return horizon;
}

class KnownItems {
public:
    KnownItems(std::vector<Item> const& items, Document const& document) {
        std::set<std::string> listed;
        std::ranges::transform(document.entries, std::inserter(listed, listed.end()), key_of_entry);
        for (auto const& item : items) {
            if (listed.contains(item.key)) {
                by_key_.emplace(item.key, item);
            } else {
                unlisted_.emplace(std::pair(item.title, item.published), item);
            }
        }
    }

    [[nodiscard]] std::optional<Item> take(Entry const& entry) {
        if (auto same = by_key_.extract(key_of_entry(entry))) {
            return std::move(same.mapped());
        }
        // A new passkey or domain changes the links of all items, and often their guids.
        if (entry.published || entry.guid.empty()) {
            if (auto alike = unlisted_.extract(std::pair(entry.title, entry.published))) {
                return std::move(alike.mapped());
            }
        }
        return std::nullopt;
    }

private:
    std::map<std::string, Item> by_key_;
    std::multimap<std::pair<std::string, std::optional<Instant>>, Item> unlisted_;
};

} // namespace

void take_in(RssStore& records, Feed feed, Document document, std::string const& base, Rulebook const& rules,
             Instant now) {
    // The oldest first, so that episodes are added in their order.
    std::ranges::reverse(document.entries);
    std::ranges::stable_sort(document.entries, {}, &Entry::published);
    bool const is_first = std::exchange(feed.is_unread, false);
    feed.horizon = is_first ? horizon_of(document, now) : feed.horizon;
    feed.title = document.title;
    feed.last_read = now;
    feed.problem.clear();
    ++feed.readings;

    bool const may_be_local = is_local_url(feed.url);
    KnownItems known(records.items_of(feed.id), document);
    std::set<std::string> keys;
    std::vector<Item> items;
    for (auto const& entry : document.entries) {
        if (!keys.insert(key_of_entry(entry)).second) {
            continue;
        }
        auto& item = items.emplace_back(known.take(entry).value_or(Item{.feed = feed.id, .found = now}));
        auto const link = followable_link(entry.link, base, may_be_local);
        if (!link || item.link.empty()) {
            item.note = link ? "" : link.error().message;
        }
        item.key = key_of_entry(entry);
        item.title = entry.title;
        item.link = link.value_or("");
        item.published = entry.published;
        item.reading = feed.readings;
        item.size = item.size ? item.size : entry.size;
        if (item.id == 0 && !is_first && !(entry.published && entry.published < feed.horizon)) {
            std::ranges::for_each(rules.choosing(item), [&](std::int64_t rule) { choose(item, rule, now); });
        }
    }
    records.transact([&] {
        records.save(feed);
        std::ranges::for_each(items, [&](Item& item) { records.save(item); });
        records.forget_old_items(feed.id);
    });
}

void choose(Item& item, std::int64_t rule, Instant now) {
    if (item.state == api::RssItemState::added || item.link.empty()) {
        return;
    }
    if (std::ranges::count(item.rules, rule) == 0) {
        item.rules.push_back(rule);
    }
    item.state = api::RssItemState::waiting;
    item.chosen = now;
    item.failures = 0;
    item.note.clear();
}

} // namespace quid::node::rss
