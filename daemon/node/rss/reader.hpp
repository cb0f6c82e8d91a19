// Reads the user's feeds on a thread of its own, and adds the items that the rules choose.
#pragma once

#include "quid/daemon/http/client.hpp"
#include "quid/daemon/node/rss/rulebook.hpp"
#include "quid/daemon/node/rss/timetable.hpp"
#include "quid/daemon/node/source.hpp"

#include <atomic>
#include <thread>

namespace quid::catalogue {
class Copy;
}

namespace quid::rpc {
class Methods;
}

namespace quid::node {
class Library;
}

namespace quid::node::rss {

class FeedReader {
public:
    /// A store that cannot be opened stops the feeds, and not the daemon.
    FeedReader(Library& library, catalogue::Copy& copy);
    ~FeedReader() { stop(); }

    void add_methods(rpc::Methods& methods);
    /// Gives up what it is fetching, and begins nothing more.
    void stop();

private:
    // reader.cpp
    /// Opens the store, and makes it if there is none. Call it without the lock. The store then stays.
    RssStore& open_records();
    [[nodiscard]] bool has_records() const;
    void work();
    [[nodiscard]] bool read(std::int64_t id);
    void settle_charges();

    // adding.cpp
    /// Without a feed it goes through all items, but for those whose last try failed.
    void review(std::optional<std::int64_t> feed);
    void consider(std::int64_t id);
    /// The rule that takes the item. If none does, that is stored.
    [[nodiscard]] std::optional<api::RssRule> taker_of(Item& item);
    [[nodiscard]] Result<Source> obtain(Item const& item, Feed const& feed);
    /// Gives the item its size, price and cost.
    void appraise(Item& item, Source& source);
    [[nodiscard]] bool library_has(std::vector<std::string> const& hashes);
    [[nodiscard]] Result<std::int64_t> add_to_library(Item const& item, Source source, api::RssRule const& rule,
                                                      Credits budget);
    [[nodiscard]] Result<> add_for_rule(Item& item, Source source, api::RssRule const& rule);
    void finish_adding(RssStore& records);
    void note_failure(Item& item, Error const& error);
    void conclude(Item& item, api::RssItemState state, std::string note);
    [[nodiscard]] Result<api::AddedTorrent> add_for_user(api::AddRssItem const& request);

    // requests.cpp
    [[nodiscard]] api::RssStatus status();
    [[nodiscard]] api::RssFeed described(Feed const& known);
    [[nodiscard]] Result<api::RssFeed> set_feed(api::SetRssFeed const& request);
    [[nodiscard]] Result<api::Nothing> remove_feed(std::int64_t id);
    [[nodiscard]] Result<api::Nothing> refresh(std::optional<std::int64_t> id);
    [[nodiscard]] Result<api::RssRule> set_rule(api::SetRssRule const& request);
    [[nodiscard]] Result<api::Nothing> remove_rule(std::int64_t id);
    [[nodiscard]] Result<api::RssItems> list_items(api::GetRssItems const& request);

    Library& library_;
    catalogue::Copy& copy_;
    http::Client web_;
    Timetable timetable_;

    /// For the rulebook and every change of the store. It comes before the library's, and is never held while a site
    /// is asked.
    std::mutex mutex_;
    std::optional<RssStore> records_;
    std::atomic<bool> is_open_ = false;
    Rulebook rulebook_;

    std::atomic<bool> is_stopping_ = false;
    std::jthread thread_;
};

} // namespace quid::node::rss
