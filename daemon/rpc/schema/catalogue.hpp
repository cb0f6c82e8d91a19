// The community's catalogue, and what its operator says. All text here was written by strangers.
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::api {

struct CatalogueEntry {
    std::string hash;
    std::string name;
    std::string description;
    std::vector<std::string> tags;
    std::int64_t size = 0;
    UnixTime date = 0;
    /// What its publisher asks for a GiB, and so for all of it.
    std::int64_t price = 0;
    std::int64_t cost = 0;
    /// Members who are online. Both are zero while the tracker's counts are unknown.
    std::int64_t seeders = 0;
    std::int64_t downloaders = 0;
    /// Of the last 30 days. A member can make one a week.
    std::int64_t requests = 0;
    std::string magnet;
    /// This daemon has the torrent in its list.
    bool is_added = false;
    /// It was published from this daemon.
    bool is_ours = false;

    bool operator==(CatalogueEntry const&) const = default;

    static constexpr void keys(auto& key) {
        key("hash", &CatalogueEntry::hash);
        key("name", &CatalogueEntry::name);
        key("description", &CatalogueEntry::description);
        key("tags", &CatalogueEntry::tags);
        key("size", &CatalogueEntry::size);
        key("date", &CatalogueEntry::date);
        key("price", &CatalogueEntry::price);
        key("cost", &CatalogueEntry::cost);
        key("seeders", &CatalogueEntry::seeders);
        key("downloaders", &CatalogueEntry::downloaders);
        key("requests", &CatalogueEntry::requests);
        key("magnet", &CatalogueEntry::magnet);
        key("added", &CatalogueEntry::is_added);
        key("ours", &CatalogueEntry::is_ours);
    }
};

/// How good this daemon's copy is.
struct CatalogueState {
    std::int64_t entries = 0;
    /// It has been read to its end at least once.
    bool is_whole = false;
    bool knows_seeders = false;
    /// Why the last reading failed.
    std::string problem;

    bool operator==(CatalogueState const&) const = default;

    static constexpr void keys(auto& key) {
        key("entries", &CatalogueState::entries);
        key("whole", &CatalogueState::is_whole);
        key("knows_seeders", &CatalogueState::knows_seeders);
        key("problem", &CatalogueState::problem);
    }
};

/// Without words, `best` is `newest`. Only `name` ascends.
enum class CatalogueOrder { best, newest, seeders, demand, size, cost, name, unknown };

constexpr auto names_of(CatalogueOrder /*any*/) {
    using enum CatalogueOrder;
    return std::to_array<Named<CatalogueOrder>>({{best, "best"},
                                                 {newest, "newest"},
                                                 {seeders, "seeders"},
                                                 {demand, "demand"},
                                                 {size, "size"},
                                                 {cost, "cost"},
                                                 {name, "name"}});
}

struct SearchResults {
    std::vector<CatalogueEntry> entries;
    /// Of all that match.
    std::int64_t total = 0;
    CatalogueState catalogue;

    static constexpr void keys(auto& key) {
        key("entries", &SearchResults::entries);
        key("total", &SearchResults::total);
        key("catalogue", &SearchResults::catalogue);
    }
};

/// Looks only at this daemon's copy. Nothing that is sent depends on it.
struct SearchCatalogue {
    static constexpr Method<SearchResults> method{"catalogue-search", Reading::question};
    /// An entry must have each, or a word that starts so, in its name, description or tags. A hash finds its entry.
    /// A word of one or two letters matches only whole.
    std::string words;
    /// An entry must have each.
    std::vector<std::string> tags;
    /// Only what was published from this daemon.
    bool only_ours = false;
    CatalogueOrder order = CatalogueOrder::best;
    bool reversed = false;
    std::int64_t offset = 0;
    std::int64_t limit = 100;

    static constexpr void keys(auto& key) {
        key("words", &SearchCatalogue::words);
        key("tags", &SearchCatalogue::tags, Rule{.most_items = 16});
        key("ours", &SearchCatalogue::only_ours);
        key("order", &SearchCatalogue::order);
        key("reversed", &SearchCatalogue::reversed);
        key("offset", &SearchCatalogue::offset);
        key("limit", &SearchCatalogue::limit, Rule{.most = 10'000});
    }
};

/// Asks for the news of the whole catalogue and the counts of all swarms, and waits a moment for them.
struct RefreshCatalogue : Nothing {
    static constexpr Method<CatalogueState> method{"catalogue-refresh", Reading::question};
};

struct Published {
    std::string hash;
    std::string name;
    bool awaits_approval = false;
    /// Why members may not find this daemon just now.
    std::optional<std::string> notice;

    static constexpr void keys(auto& key) {
        key("hash", &Published::hash);
        key("name", &Published::name);
        key("awaits_approval", &Published::awaits_approval);
        key("notice", &Published::notice);
    }
};

/// For a torrent that was published before, what is left out stays as it was.
struct PublishTorrent {
    static constexpr Method<Published> method{"catalogue-publish"};
    /// Of a torrent in the daemon's list.
    std::string hash;
    std::optional<std::string> name;
    std::optional<std::string> description;
    std::optional<std::vector<std::string>> tags;

    static constexpr void keys(auto& key) {
        key("hash", &PublishTorrent::hash, mandatory);
        key("name", &PublishTorrent::name);
        key("description", &PublishTorrent::description);
        key("tags", &PublishTorrent::tags);
    }
};

struct WithdrawEntry {
    static constexpr Method<> method{"catalogue-withdraw"};
    std::string hash;

    static constexpr void keys(auto& key) { key("hash", &WithdrawEntry::hash, mandatory); }
};

struct ReportEntry {
    static constexpr Method<> method{"catalogue-report"};
    std::string hash;
    std::string reason;

    static constexpr void keys(auto& key) {
        key("hash", &ReportEntry::hash, mandatory);
        key("reason", &ReportEntry::reason, mandatory);
    }
};

/// Asks whoever still has a torrent to seed it. It need not be in the catalogue.
struct RequestSeed {
    static constexpr Method<> method{"catalogue-request"};
    std::string hash;

    static constexpr void keys(auto& key) { key("hash", &RequestSeed::hash, mandatory); }
};

struct OperatorNotice {
    std::int64_t number = 0;
    UnixTime date = 0;
    std::string text;
    /// No client has marked it as read.
    bool is_new = false;

    bool operator==(OperatorNotice const&) const = default;

    static constexpr void keys(auto& key) {
        key("number", &OperatorNotice::number);
        key("date", &OperatorNotice::date);
        key("text", &OperatorNotice::text);
        key("new", &OperatorNotice::is_new);
    }
};

struct MarkNoticesRead {
    static constexpr Method<> method{"community-mark-read"};
    std::vector<std::int64_t> numbers;

    static constexpr void keys(auto& key) { key("numbers", &MarkNoticesRead::numbers, mandatory); }
};

/// Members have asked for a torrent that this daemon has, and does not seed.
struct WantedTorrent {
    std::int64_t id = 0;
    std::string hash;
    std::string name;
    std::int64_t requests = 0;
    /// In credits, if each request becomes a purchase of all of it here.
    std::int64_t earnings = 0;
    /// What it takes to seed it.
    std::string advice;

    bool operator==(WantedTorrent const&) const = default;

    static constexpr void keys(auto& key) {
        key("id", &WantedTorrent::id);
        key("hash", &WantedTorrent::hash);
        key("name", &WantedTorrent::name);
        key("requests", &WantedTorrent::requests);
        key("earnings", &WantedTorrent::earnings);
        key("advice", &WantedTorrent::advice);
    }
};

/// An entry that was published from this daemon, and no longer says what the daemon offers.
struct StaleEntry {
    std::string hash;
    std::string name;
    /// Of its torrent, unless that has been removed.
    std::optional<std::int64_t> id;
    std::string problem;

    bool operator==(StaleEntry const&) const = default;

    static constexpr void keys(auto& key) {
        key("hash", &StaleEntry::hash);
        key("name", &StaleEntry::name);
        key("id", &StaleEntry::id, nullable);
        key("problem", &StaleEntry::problem);
    }
};

struct CommunityFacts {
    bool is_member = false;
    /// The bank's host, if the operator has given none.
    std::string name;
    std::string contact;
    /// Newest first.
    std::vector<OperatorNotice> notices;
    bool approves_first = false;
    CatalogueState catalogue;
    std::vector<WantedTorrent> wanted;
    std::vector<StaleEntry> stale;
    /// New entries and edits from this daemon that await the operator's approval. They have no date and no counts.
    std::vector<CatalogueEntry> pending;

    bool operator==(CommunityFacts const&) const = default;

    static constexpr void keys(auto& key) {
        key("member", &CommunityFacts::is_member);
        key("name", &CommunityFacts::name);
        key("contact", &CommunityFacts::contact);
        key("notices", &CommunityFacts::notices);
        key("approves_first", &CommunityFacts::approves_first);
        key("catalogue", &CommunityFacts::catalogue);
        key("wanted", &CommunityFacts::wanted);
        key("stale", &CommunityFacts::stale);
        key("pending", &CommunityFacts::pending);
    }
};

struct GetCommunity : Nothing {
    static constexpr Method<CommunityFacts> method{"community-get", Reading::question};
};

/// The catalogue as Torznab and RSS, on the control API's port.
struct FeedAccess {
    /// It opens the feeds, and nothing else.
    std::string key;
    /// Paths. The second has the key in its query.
    std::string torznab;
    std::string rss;

    static constexpr void keys(auto& name) {
        name("key", &FeedAccess::key);
        name("torznab", &FeedAccess::torznab);
        name("rss", &FeedAccess::rss);
    }
};

struct GetFeeds : Nothing {
    static constexpr Method<FeedAccess> method{"catalogue-feeds", Reading::question};
};

} // namespace quid::api
