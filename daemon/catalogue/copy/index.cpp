#include "quid/daemon/catalogue/copy/index.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/catalogue/copy/words.hpp"

#include <spdlog/spdlog.h>

#include <ranges>

namespace quid::catalogue {

template <class Work>
auto Index::guarded(Work const& work) -> decltype(work()) {
    auto outcome = attempt(work);
    if (!outcome && outcome.error().kind == ErrorKind::ours) {
        begin_anew(outcome.error());
        on_loss_();
    }
    return outcome;
}

Index::Index(std::filesystem::path file, std::function<void()> on_loss, CopyLimits limits)
    : file_(std::move(file)), on_loss_(std::move(on_loss)), limits_(limits) {
    if (auto const loaded = load_file(); !loaded && loaded.error().kind == ErrorKind::ours) {
        begin_anew(loaded.error());
    } else if (!loaded) {
        spdlog::warn("The catalogue is kept in memory until the next start: {}", loaded.error().message);
        forget_feed();
    }
}

Result<> Index::load_file() {
    return attempt([&]() -> Result<> {
        QUID_TRY(opened, CopyStore::open(file_));
        own_ = opened.own_entries();
        set_state(opened.state());
        cards_ = opened.cards();
        wishes_ = opened.wishes();
        store_ = std::move(opened);
        return {};
    });
}

void Index::begin_anew(Error const& damage) {
    spdlog::warn("{}", damage.message);
    store_ = CopyStore::in_memory();
    forget_feed();
    for (auto const* const ending : {"-wal", "-shm", ""}) {
        std::error_code absent;
        std::filesystem::remove(file_.string() + ending, absent);
    }
    std::ranges::copy(std::views::keys(own_), std::inserter(unsaved_, unsaved_.end()));
    auto const begun = attempt([&]() -> Result<> {
        QUID_TRY(opened, CopyStore::open(file_));
        store_ = std::move(opened);
        return commit_notes();
    });
    if (!begun) {
        spdlog::warn("The copy of the catalogue cannot be stored: {}", begun.error().message);
    }
}

void Index::forget_feed() {
    cards_ = {};
    wishes_.clear();
    std::scoped_lock const lock(state_mutex_);
    state_.position = {};
    state_.is_whole = false;
}

void Index::set_state(CopyState state) {
    std::scoped_lock const lock(state_mutex_);
    state_ = std::move(state);
}

void Index::save_notes(CopyState const& state) {
    store_.save(state);
    for (auto const& torrent : unsaved_) {
        own_.contains(torrent) ? store_.save(own_.at(torrent)) : store_.forget_own(torrent);
    }
}

Result<> Index::commit_notes() {
    store_.transact([&] { save_notes(state_); });
    unsaved_.clear();
    return {};
}

void Index::try_to_commit_notes() {
    if (auto const saved = guarded([&] { return commit_notes(); }); !saved) {
        spdlog::warn("The copy of the catalogue cannot be stored: {}", saved.error().message);
    }
}

std::optional<Profile> Index::profile() {
    std::scoped_lock const lock(state_mutex_);
    return state_.profile;
}

bool Index::is_whole() {
    std::scoped_lock const lock(state_mutex_);
    return state_.is_whole;
}

std::size_t Index::size() {
    std::scoped_lock const lock(mutex_);
    return cards_.size();
}

Bookmark Index::bookmark(CommunityId const& community) {
    std::scoped_lock const lock(mutex_);
    if (state_.community != community) {
        if (state_.community != CommunityId()) {
            std::ranges::copy(std::views::keys(own_), std::inserter(unsaved_, unsaved_.end()));
            own_.clear();
        }
        forget_feed();
        set_state({.community = community});
    }
    return {community, state_.position, state_.profile ? digest_of(*state_.profile) : Digest()};
}

Result<> Index::take(News const& news, Instant now) {
    std::scoped_lock const lock(mutex_);
    if (news.profile) {
        std::scoped_lock const state_lock(state_mutex_);
        state_.profile = news.profile;
    }
    if (news.from != state_.position && news.from.length > 0) {
        return fail_for_now("the copy of the catalogue was begun anew");
    }
    return guarded([&]() -> Result<> {
        if (news.from.length > 0 && !news.records.empty() &&
            (cards_.size() + wishes_.size() >= limits_.records || store_.bytes_in_use() >= limits_.bytes)) {
            return fail("the catalogue is past Quid's limits, of {} entries and requests and {}", limits_.records,
                        format_size(limits_.bytes));
        }
        bool const has_old_wishes =
            std::ranges::any_of(std::views::values(wishes_), [&](Instant date) { return date < now - wish_lifetime; });
        // An idle daemon leaves its disk alone.
        if (news.to != state_.position || news.profile || !state_.is_whole || has_old_wishes || !unsaved_.empty()) {
            settle_doubts(news);
            apply(news, now);
        }
        return {};
    });
}

void Index::settle_doubts(News const& news) {
    if (news.from != state_.position) {
        for (auto& [torrent, own] : own_) {
            own.is_in_doubt = true;
            unsaved_.insert(torrent);
        }
    }
    // What the server says was removed, it has not lost.
    for (auto const& record : news.records) {
        auto const* const removal = std::get_if<Removal>(&record);
        auto const own = removal != nullptr ? own_.find(removal->torrent) : own_.end();
        if (own != own_.end() && own->second.stage != OwnEntry::Stage::withdrawn) {
            own->second.is_in_doubt = false;
            unsaved_.insert(own->first);
        }
    }
}

void Index::apply(News const& news, Instant now) {
    bool const starts_over = news.from.length == 0;
    auto next = state_;
    next.position = news.to;
    next.is_whole = news.reaches_end || (next.is_whole && !starts_over);
    std::set<ItemNumber> gone;
    auto const remove = [&](TorrentId const& torrent) {
        if (auto const item = store_.remove(torrent)) {
            gone.insert(*item);
        }
    };
    std::vector<Card> added;
    WishDates wished;
    store_.transact([&] {
        if (starts_over) {
            store_.clear();
        }
        for (auto const& record : news.records) {
            if (auto const* const indexed = std::get_if<IndexedEntry>(&record)) {
                remove(indexed->entry.listing.torrent);
                store_.add(*indexed);
                added.push_back(indexed->card);
            } else if (auto const* const wish = std::get_if<Wish>(&record)) {
                store_.add(*wish);
                wished.emplace(wish->swarm, wish->date);
            } else {
                remove(std::get<Removal>(record).torrent);
            }
        }
        store_.forget_wishes_before(now - wish_lifetime);
        save_notes(next);
    });
    unsaved_.clear();
    if (starts_over) {
        cards_.clear();
        wishes_.clear();
    }
    std::ranges::move(added, std::back_inserter(cards_));
    std::erase_if(cards_, [&](Card const& card) { return gone.contains(card.item); });
    wishes_.merge(wished);
    std::erase_if(wishes_, [&](auto const& wish) { return wish.second < now - wish_lifetime; });
    counted_by_.reset();
    set_state(std::move(next));
}

Result<Matches> Index::matches_for(Query const& query) {
    auto const typed = trim(query.words);
    QUID_TRY(words, patterns_for(typed));
    std::vector<std::string> filters;
    filters.reserve(query.tags.size() + 1);
    for (auto const& tag : query.tags) {
        filters.push_back('"' + tag_term(tag.substr(0, longest_search)) + '"');
    }
    if (query.season) {
        filters.push_back('"' + episode_term(*query.season, query.episode) + '"');
    }
    Matches matches;
    auto const narrow = [&](std::vector<ItemNumber> items) {
        if (matches.items) {
            std::erase_if(items, [&](ItemNumber item) { return !std::ranges::binary_search(*matches.items, item); });
        }
        matches.items = std::move(items);
    };
    if (!typed.empty()) {
        // Punctuation alone finds nothing.
        auto items = words.empty() ? std::vector<ItemNumber>() : store_.items_matching(words, false);
        matches.by_name = items.empty() || query.order != Order::best ? std::vector<ItemNumber>()
                                                                      : store_.items_matching(words, true);
        if (is_hash_start(typed)) {
            auto const by_words = std::exchange(items, {});
            std::ranges::set_union(by_words, store_.items_by_hash(typed), std::back_inserter(items));
        }
        narrow(std::move(items));
    }
    if (!filters.empty()) {
        narrow(store_.items_matching(filters, false));
    }
    if (query.only_ours) {
        std::vector<ItemNumber> items;
        for (auto const& [torrent, own] : own_) {
            if (auto const item = store_.item_of(torrent); item && own.stage != OwnEntry::Stage::withdrawn) {
                items.push_back(*item);
            }
        }
        std::ranges::sort(items);
        narrow(std::move(items));
    }
    return matches;
}

void Index::recount(std::shared_ptr<tracker::Census const> const& census) {
    if (counted_by_ && *counted_by_ == census) {
        return;
    }
    for (auto& card : cards_) {
        card.heads = census ? census->count(card.swarm) : tracker::Headcount();
        card.wishes =
            counted_by_ ? card.wishes : static_cast<std::uint32_t>(wishes_.count(tracker::start_of(card.swarm)));
    }
    counted_by_ = census;
}

Result<Hits> Index::search(Query const& query, std::shared_ptr<tracker::Census const> const& census) {
    std::scoped_lock const lock(mutex_);
    return guarded([&]() -> Result<Hits> {
        QUID_TRY(matches, matches_for(query));
        recount(census);
        auto const ranking = rank_cards(cards_, matches, query);
        Hits hits{.total = ranking.total, .knows_seeders = census != nullptr};
        hits.page.reserve(ranking.page.size());
        for (auto const* const card : ranking.page) {
            auto entry = store_.entry(card->item);
            auto const own = own_.find(entry.listing.torrent);
            bool const is_ours = own != own_.end() && own->second.stage != OwnEntry::Stage::withdrawn;
            hits.page.push_back({std::move(entry), card->media, card->heads, card->wishes, is_ours});
        }
        return hits;
    });
}

Result<std::optional<Entry>> Index::find(std::string_view digits) {
    std::scoped_lock const lock(mutex_);
    return guarded([&]() -> Result<std::optional<Entry>> {
        auto const items = cards_.empty() ? std::vector<ItemNumber>() : store_.items_by_hash(digits);
        if (items.size() > 1) {
            return fail("{} entries have a hash that starts so: `quid search {}` tells them apart", items.size(),
                        digits);
        }
        return items.empty() ? std::nullopt : std::optional(store_.entry(items.front()));
    });
}

WishDates Index::wishes() {
    std::scoped_lock const lock(mutex_);
    return wishes_;
}

std::vector<Notice> Index::read_notices() {
    std::scoped_lock const lock(state_mutex_);
    return state_.read_notices;
}

void Index::mark_read(std::vector<std::int64_t> const& numbers) {
    std::scoped_lock const lock(mutex_);
    auto next = state_;
    next.read_notices = state_.profile.value_or(Profile()).notices;
    std::erase_if(next.read_notices, [&](Notice const& notice) {
        return std::ranges::count(numbers, notice.number) == 0 && std::ranges::count(state_.read_notices, notice) == 0;
    });
    set_state(std::move(next));
    try_to_commit_notes();
}

OwnEntries Index::own_entries() {
    std::scoped_lock const lock(mutex_);
    return own_;
}

void Index::keep_own(OwnEntry const& own) {
    std::scoped_lock const lock(mutex_);
    own_[own.listing.torrent] = own;
    unsaved_.insert(own.listing.torrent);
    try_to_commit_notes();
}

void Index::forget_own(TorrentId const& torrent) {
    std::scoped_lock const lock(mutex_);
    own_.erase(torrent);
    unsaved_.insert(torrent);
    try_to_commit_notes();
}

} // namespace quid::catalogue
