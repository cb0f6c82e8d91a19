// The requests about RSS and Atom feeds, and the rules that add their items. Amounts are credits, and sizes are bytes.
#pragma once

#include "quid/daemon/rpc/schema/adding.hpp"

namespace quid::api {

constexpr Rule rss_id_range{0, std::int64_t{1} << 53};
constexpr Rule rss_id{.most = rss_id_range.most, .is_mandatory = true};
constexpr Rule rss_size_range{.most = std::int64_t{1} << 53, .is_nullable = true};

struct RssFeed {
    std::int64_t id = 0;
    /// The user's, or else the feed's own title, or else its host.
    std::string name;
    /// These may hold a passkey.
    std::string url;
    std::string cookies;
    bool is_enabled = true;
    /// A reading is due or under way, or the rules have yet to go through its items.
    bool is_busy = false;
    /// Of the last reading that worked.
    std::optional<UnixTime> last_read;
    std::int64_t items = 0;
    /// Why the last reading failed. Else empty.
    std::string problem;

    bool operator==(RssFeed const&) const = default;

    static constexpr void keys(auto& key) {
        key("id", &RssFeed::id);
        key("name", &RssFeed::name);
        key("url", &RssFeed::url);
        key("cookies", &RssFeed::cookies);
        key("enabled", &RssFeed::is_enabled);
        key("busy", &RssFeed::is_busy);
        key("last-read", &RssFeed::last_read, nullable);
        key("items", &RssFeed::items);
        key("problem", &RssFeed::problem);
    }
};

struct RssRule {
    /// 0 for a new one.
    std::int64_t id = 0;
    std::string name;
    bool is_enabled = true;
    /// None means all.
    std::vector<std::int64_t> feeds;
    /// Words that a title must all have. `|` parts alternatives.
    std::string contains;
    /// Words of which it must have none.
    std::string excludes;
    /// Both are regular expressions instead.
    bool is_regex = false;
    bool takes_episodes_once = false;
    std::optional<std::int64_t> min_size;
    std::optional<std::int64_t> max_size;

    std::vector<std::string> labels;
    /// Empty for the usual one.
    std::string folder;
    bool paused = false;

    /// The most that its torrents spend in `period_days`. With 0 it adds only what is free.
    std::int64_t cap = 0;
    std::int64_t period_days = 7;
    /// Credits per GiB. Without one, the daemon's price limit.
    std::optional<std::int64_t> max_price;
    /// The most for one torrent.
    std::optional<std::int64_t> budget;

    /// Of the cap, with the budgets of its unfinished torrents. A request's value is ignored.
    std::int64_t used = 0;

    bool operator==(RssRule const&) const = default;

    static constexpr void keys(auto& key) {
        key("id", &RssRule::id, rss_id_range);
        key("name", &RssRule::name);
        key("enabled", &RssRule::is_enabled);
        key("feeds", &RssRule::feeds, Rule{.most = rss_id_range.most, .most_items = 1000});
        key("contains", &RssRule::contains);
        key("excludes", &RssRule::excludes);
        key("regex", &RssRule::is_regex);
        key("episodes-once", &RssRule::takes_episodes_once);
        key("min-size", &RssRule::min_size, rss_size_range);
        key("max-size", &RssRule::max_size, rss_size_range);
        key("labels", &RssRule::labels);
        key("folder", &RssRule::folder);
        key("paused", &RssRule::paused);
        key("cap", &RssRule::cap, credits_range);
        key("period-days", &RssRule::period_days, Rule{1, 365});
        key("max-price", &RssRule::max_price, Rule{.most = price_range.most, .is_nullable = true});
        key("budget", &RssRule::budget, Rule{.most = credits_range.most, .is_nullable = true});
        key("used", &RssRule::used, rss_id_range);
    }
};

enum class RssItemState {
    /// No rule has chosen it.
    listed,
    /// A rule has, and will add it when it can.
    waiting,
    added,
    /// It is there already, or does not fit the rule after all.
    skipped,
    failed,
    unknown
};

constexpr auto names_of(RssItemState /*any*/) {
    using enum RssItemState;
    return std::to_array<Named<RssItemState>>(
        {{listed, "listed"}, {waiting, "waiting"}, {added, "added"}, {skipped, "skipped"}, {failed, "failed"}});
}

struct RssItem {
    std::int64_t id = 0;
    std::int64_t feed = 0;
    std::string title;
    /// A magnet link or a URL. Empty if the item has none that may be followed.
    std::string link;
    /// The feed's, or else when it was first seen.
    UnixTime date = 0;
    std::optional<std::int64_t> size;
    /// The most that it can cost, once that is known.
    std::optional<std::int64_t> cost;
    RssItemState state = RssItemState::listed;
    /// A sentence that says why it is in that state, or nothing.
    std::string note;
    /// Of its torrent, once it is added.
    std::string hash;

    bool operator==(RssItem const&) const = default;

    static constexpr void keys(auto& key) {
        key("id", &RssItem::id);
        key("feed", &RssItem::feed);
        key("title", &RssItem::title);
        key("link", &RssItem::link);
        key("date", &RssItem::date);
        key("size", &RssItem::size, nullable);
        key("cost", &RssItem::cost, nullable);
        key("state", &RssItem::state);
        key("note", &RssItem::note);
        key("hash", &RssItem::hash);
    }
};

struct RssStatus {
    std::vector<RssFeed> feeds;
    std::vector<RssRule> rules;

    bool operator==(RssStatus const&) const = default;

    static constexpr void keys(auto& key) {
        key("feeds", &RssStatus::feeds);
        key("rules", &RssStatus::rules);
    }
};

struct GetRss : Nothing {
    static constexpr Method<RssStatus> method{"rss-get", Reading::question};
};

/// Adds a feed, or with an `id` changes what is given. It is read in the background.
struct SetRssFeed {
    static constexpr Method<RssFeed> method{"rss-feed-set"};
    std::int64_t id = 0;
    std::optional<std::string> url;
    std::optional<std::string> name;
    std::optional<std::string> cookies;
    std::optional<bool> is_enabled;

    static constexpr void keys(auto& key) {
        key("id", &SetRssFeed::id, rss_id_range);
        key("url", &SetRssFeed::url);
        key("name", &SetRssFeed::name);
        key("cookies", &SetRssFeed::cookies);
        key("enabled", &SetRssFeed::is_enabled);
    }
};

/// Its torrents stay. A rule that named no other feed is switched off.
struct RemoveRssFeed {
    static constexpr Method<> method{"rss-feed-remove"};
    std::int64_t id = 0;

    static constexpr void keys(auto& key) { key("id", &RemoveRssFeed::id, rss_id); }
};

/// Has one feed read now, or all that are on. They are `busy` until that is done.
struct RefreshRss {
    static constexpr Method<> method{"rss-refresh"};
    std::optional<std::int64_t> feed;

    static constexpr void keys(auto& key) { key("feed", &RefreshRss::feed, rss_id_range); }
};

/// Adds a rule, or replaces all of the one with its `id`. It applies to the items that appear from now on.
struct SetRssRule {
    static constexpr Method<RssRule> method{"rss-rule-set"};
    RssRule rule;
    /// It also takes the matching items that its feeds list already.
    bool takes_existing = false;

    static constexpr void keys(auto& key) {
        key.merge(&SetRssRule::rule);
        key("existing", &SetRssRule::takes_existing);
    }
};

struct RemoveRssRule {
    static constexpr Method<> method{"rss-rule-remove"};
    std::int64_t id = 0;

    static constexpr void keys(auto& key) { key("id", &RemoveRssRule::id, rss_id); }
};

struct RssItems {
    /// The newest first.
    std::vector<RssItem> items;
    /// With those past the limit.
    std::int64_t total = 0;

    static constexpr void keys(auto& key) {
        key("items", &RssItems::items);
        key("total", &RssItems::total);
    }
};

/// What the feeds list, and the items that still wait.
struct GetRssItems {
    static constexpr Method<RssItems> method{"rss-items", Reading::question};
    std::optional<std::int64_t> feed;
    /// A preview: only the items that this rule matches. It need not be saved, and needs no name.
    std::optional<RssRule> rule;
    std::int64_t limit = 200;

    static constexpr void keys(auto& key) {
        key("feed", &GetRssItems::feed, rss_id_range);
        key("rule", &GetRssItems::rule);
        key("limit", &GetRssItems::limit, Rule{1, 10'000});
    }
};

/// The user's own choice, which counts against no cap. It gets the labels and folder of a rule that chose it.
struct AddRssItem {
    static constexpr Method<AddedTorrent> method{"rss-item-add"};
    std::int64_t id = 0;
    /// An item that can cost more is refused, and then has its `cost`.
    std::int64_t budget = 0;

    static constexpr void keys(auto& key) {
        key("id", &AddRssItem::id, rss_id);
        key("budget", &AddRssItem::budget, credits_range);
    }
};

} // namespace quid::api
