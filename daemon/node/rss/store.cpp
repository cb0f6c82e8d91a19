#include "quid/daemon/node/rss/store.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/http/url.hpp"
#include "quid/daemon/node/rss/document.hpp"

#include <fmt/format.h>

namespace quid::node::rss {
namespace {

constexpr auto rss_migrations = std::to_array<store::Migration>({R"(
    CREATE TABLE feeds (id INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT NOT NULL, name TEXT NOT NULL,
        title TEXT NOT NULL, cookies TEXT NOT NULL, enabled INTEGER NOT NULL, readings INTEGER NOT NULL,
        unread INTEGER NOT NULL, horizon INTEGER, last_read INTEGER, problem TEXT NOT NULL);
    CREATE TABLE rules (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, enabled INTEGER NOT NULL,
        feeds TEXT NOT NULL, contains TEXT NOT NULL, excludes TEXT NOT NULL, regex INTEGER NOT NULL,
        episodes_once INTEGER NOT NULL, min_size INTEGER, max_size INTEGER, labels TEXT NOT NULL, folder TEXT NOT NULL,
        paused INTEGER NOT NULL, cap INTEGER NOT NULL, period_days INTEGER NOT NULL, max_price INTEGER, budget INTEGER);
    CREATE TABLE items (id INTEGER PRIMARY KEY AUTOINCREMENT, feed INTEGER NOT NULL, key TEXT NOT NULL,
        title TEXT NOT NULL, link TEXT NOT NULL, published INTEGER, found INTEGER NOT NULL, reading INTEGER NOT NULL,
        size INTEGER, price INTEGER, cost INTEGER, state INTEGER NOT NULL, rules TEXT NOT NULL, chosen INTEGER NOT NULL,
        failures INTEGER NOT NULL, note TEXT NOT NULL, hash TEXT NOT NULL, being_added INTEGER NOT NULL);
    CREATE INDEX items_by_feed ON items (feed, reading);
    CREATE INDEX items_by_state ON items (state);
    CREATE TABLE added (hash TEXT PRIMARY KEY, item INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE episodes (rule INTEGER NOT NULL, episode TEXT NOT NULL, item INTEGER NOT NULL,
        PRIMARY KEY (rule, episode)) WITHOUT ROWID;
    CREATE TABLE charges (item INTEGER PRIMARY KEY, rule INTEGER NOT NULL, hash TEXT NOT NULL, credits INTEGER NOT NULL,
        settled INTEGER);
    CREATE INDEX charges_by_date ON charges (settled);
)"});

// Items store their state by its number.
static_assert(static_cast<int>(api::RssItemState::waiting) == 1 && static_cast<int>(api::RssItemState::failed) == 4);

std::string comma_list(auto const& values) {
    return fmt::format("{}", fmt::join(values, ","));
}

std::vector<std::string> texts_in(std::string const& list) {
    return list.empty() ? std::vector<std::string>() : split(list, ',');
}

std::vector<std::int64_t> ids_in(std::string const& list) {
    std::vector<std::int64_t> ids;
    std::ranges::transform(texts_in(list), std::back_inserter(ids), [](std::string const& text) {
        auto const id = parse_integer(text, 1, api::rss_id_range.most);
        return id ? *id : throw store::Damage("a stored list of ids has something else in it");
    });
    return ids;
}

/// NULL has SQLite choose one.
std::optional<std::int64_t> id_or_null(std::int64_t id) {
    return id == 0 ? std::nullopt : std::optional(id);
}

} // namespace

store::Schema const rss_schema{"RSS store", 0x51527373, rss_migrations, store::repair_the_folder};

std::string Feed::shown_name() const {
    return !name.empty() ? name : !title.empty() ? title : http::Url::parse(url).value_or(http::Url()).endpoint.host;
}

std::int64_t RssStore::newest_id() {
    return database_->find<std::int64_t>("SELECT last_insert_rowid()").value();
}

std::vector<Feed> RssStore::feeds_between(std::int64_t first, std::int64_t last) {
    std::vector<Feed> all;
    database_->for_each(
        "SELECT * FROM feeds WHERE id BETWEEN ? AND ? ORDER BY id",
        [&](store::Row const& row) {
            auto& feed = all.emplace_back();
            row.read(feed.id, feed.url, feed.name, feed.title, feed.cookies, feed.is_enabled, feed.readings,
                     feed.is_unread, feed.horizon, feed.last_read, feed.problem);
        },
        first, last);
    return all;
}

std::vector<Feed> RssStore::feeds() {
    return feeds_between(0, api::rss_id_range.most);
}

std::optional<Feed> RssStore::feed(std::int64_t id) {
    auto const found = feeds_between(id, id);
    return found.empty() ? std::nullopt : std::optional(found.front());
}

void RssStore::save(Feed& feed) {
    database_->transact([&] {
        database_->execute("INSERT OR REPLACE INTO feeds VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", id_or_null(feed.id),
                           feed.url, feed.name, feed.title, feed.cookies, feed.is_enabled, feed.readings,
                           feed.is_unread, feed.horizon, feed.last_read, feed.problem);
        feed.id = newest_id();
    });
}

void RssStore::remove_feed(std::int64_t id) {
    database_->transact([&] {
        database_->execute("DELETE FROM items WHERE feed = ?", id);
        database_->execute("DELETE FROM feeds WHERE id = ?", id);
        for (auto& rule : rules()) {
            if (std::erase(rule.feeds, id) > 0) {
                rule.is_enabled = rule.is_enabled && !rule.feeds.empty(); // no feed would mean all of them
                save(rule);
            }
        }
    });
}

std::vector<api::RssRule> RssStore::rules() {
    std::vector<api::RssRule> all;
    database_->for_each("SELECT * FROM rules ORDER BY id", [&](store::Row const& row) {
        auto& rule = all.emplace_back();
        std::string feed_ids;
        std::string labels;
        row.read(rule.id, rule.name, rule.is_enabled, feed_ids, rule.contains, rule.excludes, rule.is_regex,
                 rule.takes_episodes_once, rule.min_size, rule.max_size, labels, rule.folder, rule.paused, rule.cap,
                 rule.period_days, rule.max_price, rule.budget);
        rule.feeds = ids_in(feed_ids);
        rule.labels = texts_in(labels);
    });
    return all;
}

void RssStore::save(api::RssRule& rule) {
    database_->transact([&] {
        database_->execute("INSERT OR REPLACE INTO rules VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                           id_or_null(rule.id), rule.name, rule.is_enabled, comma_list(rule.feeds), rule.contains,
                           rule.excludes, rule.is_regex, rule.takes_episodes_once, rule.min_size, rule.max_size,
                           comma_list(rule.labels), rule.folder, rule.paused, rule.cap, rule.period_days,
                           rule.max_price, rule.budget);
        rule.id = newest_id();
    });
}

void RssStore::remove_rule(std::int64_t id) {
    database_->transact([&] {
        database_->execute("DELETE FROM rules WHERE id = ?", id);
        database_->execute("DELETE FROM episodes WHERE rule = ?", id);
        database_->execute("DELETE FROM charges WHERE rule = ?", id);
    });
}

template <class... Args>
std::vector<Item> RssStore::items_from(char const* sql, Args const&... args) {
    std::vector<Item> all;
    database_->for_each(
        sql,
        [&](store::Row const& row) {
            auto& item = all.emplace_back();
            std::string rule_ids;
            row.read(item.id, item.feed, item.key, item.title, item.link, item.published, item.found, item.reading,
                     item.size, item.price, item.cost, item.state, rule_ids, item.chosen, item.failures, item.note,
                     item.hash, item.is_being_added);
            item.rules = ids_in(rule_ids);
        },
        args...);
    return all;
}

std::optional<Item> RssStore::item(std::int64_t id) {
    auto const found = items_from("SELECT * FROM items WHERE id = ?", id);
    return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<Item> RssStore::items_of(std::int64_t feed) {
    return items_from("SELECT * FROM items WHERE feed = ?", feed);
}

std::vector<Item> RssStore::current_items() {
    return items_from("SELECT items.* FROM items JOIN feeds ON feeds.id = feed WHERE reading = readings OR state = ? "
                      "ORDER BY coalesce(published, found) DESC, items.id DESC",
                      api::RssItemState::waiting);
}

std::int64_t RssStore::count_listed(Feed const& feed) {
    return database_
        ->find<std::int64_t>("SELECT count(*) FROM items WHERE feed = ? AND reading = ?", feed.id, feed.readings)
        .value();
}

std::vector<Item> RssStore::waiting_items() {
    return items_from("SELECT * FROM items WHERE state = ? ORDER BY id", api::RssItemState::waiting);
}

std::vector<Item> RssStore::items_being_added() {
    return items_from("SELECT * FROM items WHERE being_added");
}

void RssStore::save(Item& item) {
    database_->transact([&] {
        database_->execute("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                           id_or_null(item.id), item.feed, item.key, item.title, item.link, item.published, item.found,
                           item.reading, item.size, item.price, item.cost, item.state, comma_list(item.rules),
                           item.chosen, item.failures, item.note, item.hash, item.is_being_added);
        item.id = newest_id();
    });
}

void RssStore::forget_old_items(std::int64_t feed) {
    database_->execute("DELETE FROM items WHERE id IN (SELECT id FROM items WHERE feed = ? "
                       "ORDER BY reading DESC, id DESC LIMIT -1 OFFSET ?)",
                       feed, 2 * max_feed_entries);
}

void RssStore::claim(std::int64_t item, Claim const& claim) {
    database_->transact([&] {
        for (auto const& hash : claim.hashes) {
            database_->execute("INSERT OR IGNORE INTO added VALUES (?, ?)", hash, item);
        }
        for (auto const& episode : claim.episodes) {
            database_->execute("INSERT OR IGNORE INTO episodes VALUES (?, ?, ?)", claim.rule, episode, item);
        }
        if (claim.credits > Credits{}) {
            database_->execute("INSERT INTO charges VALUES (?, ?, ?, ?, NULL)", item, claim.rule, claim.hashes.front(),
                               claim.credits);
        }
    });
}

void RssStore::withdraw_claim(std::int64_t item) {
    database_->transact([&] {
        database_->execute("DELETE FROM added WHERE item = ?", item);
        database_->execute("DELETE FROM episodes WHERE item = ?", item);
        database_->execute("DELETE FROM charges WHERE item = ?", item);
    });
}

bool RssStore::was_added(std::string const& hash) {
    return database_->find<bool>("SELECT 1 FROM added WHERE hash = ?", hash).has_value();
}

bool RssStore::has_episode(std::int64_t rule, std::string const& episode) {
    return database_->find<bool>("SELECT 1 FROM episodes WHERE rule = ? AND episode = ?", rule, episode).has_value();
}

Credits RssStore::used_by(api::RssRule const& rule, Instant now) {
    Instant const since = now - std::chrono::days(rule.period_days);
    return database_
        ->find<Credits>("SELECT sum(credits) FROM charges WHERE rule = ? AND (settled IS NULL OR settled > ?)", rule.id,
                        since)
        .value_or(Credits{});
}

std::vector<OpenCharge> RssStore::open_charges() {
    std::vector<OpenCharge> all;
    database_->for_each("SELECT item, hash, credits FROM charges WHERE settled IS NULL", [&](store::Row const& row) {
        auto& charge = all.emplace_back();
        row.read(charge.item, charge.hash, charge.credits);
    });
    return all;
}

void RssStore::settle(std::int64_t item, Credits credits, Instant now) {
    database_->execute("UPDATE charges SET credits = ?, settled = ? WHERE item = ?", credits, now, item);
}

void RssStore::mark_all_unread() {
    database_->execute("UPDATE feeds SET unread = 1");
}

} // namespace quid::node::rss
