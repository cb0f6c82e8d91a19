// rss.db: feeds, rules, the items that were seen, and what the rules have added and spent.
#pragma once

#include "quid/cashlib/exchange/price.hpp"
#include "quid/daemon/rpc/schema/rss.hpp"
#include "quid/store/database.hpp"

namespace quid::node::rss {

constexpr char const* rss_file = "rss.db";
extern store::Schema const rss_schema;

struct Feed {
    std::int64_t id = 0;
    std::string url;
    /// The user's, and the feed's own. Either may be empty.
    std::string name;
    std::string title;
    std::string cookies;
    bool is_enabled = true;
    /// Counts those that worked.
    std::int64_t readings = 0;
    /// What the next reading finds is its back list.
    bool is_unread = true;
    /// So is an item from before this date.
    std::optional<Instant> horizon;
    std::optional<Instant> last_read;
    std::string problem;

    /// Never its URL, which may hold a passkey.
    [[nodiscard]] std::string shown_name() const;
};

struct Item {
    std::int64_t id = 0;
    std::int64_t feed = 0;
    /// What tells it from the feed's other items.
    std::string key;
    std::string title;
    std::string link;
    std::optional<Instant> published;
    Instant found;
    /// The last of its feed's readings that listed it.
    std::int64_t reading = 0;
    std::optional<std::int64_t> size;
    /// Both are known once its torrent has been looked at, but for the cost of a link of unknown size.
    std::optional<Price> price;
    std::optional<Credits> cost;
    api::RssItemState state = api::RssItemState::listed;
    /// Those that have chosen it, and since when it waits for them.
    std::vector<std::int64_t> rules;
    Instant chosen;
    std::int64_t failures = 0;
    std::string note;
    std::string hash;
    /// Its claim is stored, and the library may or may not have its torrent yet.
    bool is_being_added = false;

    bool operator==(Item const&) const = default;
};

/// What adding an item uses up.
struct Claim {
    std::int64_t rule = 0;
    std::vector<std::string> hashes;
    std::vector<std::string> episodes;
    /// Of the rule's cap.
    Credits credits{};
};

struct OpenCharge {
    std::int64_t item = 0;
    std::string hash;
    Credits credits{};
};

/// Each change is durable. A failing store throws.
class RssStore {
public:
    explicit RssStore(std::unique_ptr<store::Database> database) : database_(std::move(database)) {}

    void transact(std::function<void()> const& work) { database_->transact(work); }

    // Each `save` gives a new one its id.
    [[nodiscard]] std::vector<Feed> feeds();
    [[nodiscard]] std::optional<Feed> feed(std::int64_t id);
    void save(Feed& feed);
    void remove_feed(std::int64_t id);

    [[nodiscard]] std::vector<api::RssRule> rules();
    void save(api::RssRule& rule);
    void remove_rule(std::int64_t id);

    [[nodiscard]] std::optional<Item> item(std::int64_t id);
    [[nodiscard]] std::vector<Item> items_of(std::int64_t feed);
    /// Those that their feed still lists, or that wait. The newest come first.
    [[nodiscard]] std::vector<Item> current_items();
    [[nodiscard]] std::int64_t count_listed(Feed const& feed);
    /// The oldest first.
    [[nodiscard]] std::vector<Item> waiting_items();
    [[nodiscard]] std::vector<Item> items_being_added();
    void save(Item& item);
    /// Keeps those that were listed last.
    void forget_old_items(std::int64_t feed);

    void claim(std::int64_t item, Claim const& claim);
    void withdraw_claim(std::int64_t item);
    [[nodiscard]] bool was_added(std::string const& hash);
    [[nodiscard]] bool has_episode(std::int64_t rule, std::string const& episode);

    /// The open charges, and those that were settled within its period.
    [[nodiscard]] Credits used_by(api::RssRule const& rule, Instant now);
    [[nodiscard]] std::vector<OpenCharge> open_charges();
    void settle(std::int64_t item, Credits credits, Instant now);

    /// After a loss of rows, so that the items which were known do not pass for new ones.
    void mark_all_unread();

private:
    template <class... Args>
    [[nodiscard]] std::vector<Item> items_from(char const* sql, Args const&... args);
    [[nodiscard]] std::vector<Feed> feeds_between(std::int64_t first, std::int64_t last);
    [[nodiscard]] std::int64_t newest_id();

    std::unique_ptr<store::Database> database_;
};

} // namespace quid::node::rss
