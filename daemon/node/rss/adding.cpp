// FeedReader: from an item to a torrent, once.
#include "quid/daemon/node/catalogue/links.hpp"
#include "quid/daemon/node/inspection.hpp"
#include "quid/daemon/node/rss/episodes.hpp"
#include "quid/daemon/node/rss/links.hpp"
#include "quid/daemon/node/rss/reader.hpp"
#include "quid/daemon/node/torrents/library.hpp"
#include "quid/p2p/plugin/paid_mark.hpp"

#include <spdlog/spdlog.h>

namespace quid::node::rss {
namespace {

using State = api::RssItemState;

constexpr auto longest_item_wait = std::chrono::days(30);
/// One at each reading. A site may list a torrent before it serves it, and a server or a drive may be away for a night.
constexpr std::int64_t tries_after_refusal = 5;
constexpr std::int64_t tries_in_trouble = 50;

} // namespace

void FeedReader::review(std::optional<std::int64_t> feed) {
    for (auto const& item : records_->waiting_items()) {
        if (!is_stopping_ && (feed ? item.feed == *feed : item.failures == 0)) {
            consider(item.id);
        }
    }
}

void FeedReader::consider(std::int64_t id) {
    std::unique_lock lock(mutex_);
    auto item = records_->item(id);
    auto const feed = item ? records_->feed(item->feed) : std::nullopt;
    if (!feed || !feed->is_enabled || item->state != State::waiting) {
        return;
    }
    if (wall_clock() - item->chosen > longest_item_wait) {
        return conclude(*item, State::skipped,
                        fmt::format("It has waited for {} days. {}", longest_item_wait.count(), item->note));
    }
    // Sites count the downloads of .torrent files, so none is fetched for an item that is known not to fit.
    if (is_web_address(item->link) && !taker_of(*item)) {
        return;
    }
    lock.unlock();
    auto source = obtain(*item, *feed);
    lock.lock();
    item = records_->item(id);
    if (!item || item->state != State::waiting || is_stopping_) {
        return;
    }
    if (!source) {
        return note_failure(*item, source.error());
    }
    auto const hashes = source->record.hashes.names();
    if (library_has(hashes)) {
        return conclude(*item, State::skipped, "You have this torrent already.");
    }
    if (std::ranges::any_of(hashes, [&](auto const& hash) { return records_->was_added(hash); })) {
        return conclude(*item, State::skipped, "This torrent was added before.");
    }
    appraise(*item, *source);
    if (auto const rule = taker_of(*item)) {
        if (auto const added = add_for_rule(*item, std::move(*source), *rule); !added) {
            note_failure(*item, {added.error().message, ErrorKind::try_again});
        }
    }
}

std::optional<api::RssRule> FeedReader::taker_of(Item& item) {
    UsualLimits usual;
    {
        auto const lock = library_.enter_quietly();
        auto const& settings = library_.settings();
        usual.price = Price{settings.max_price.value_or(count(library_.standard_price()))};
        if (settings.default_budget) {
            usual.budget = Credits{*settings.default_budget};
        }
    }
    auto const ruling = rulebook_.judge(item, *records_, usual, wall_clock());
    if (!ruling.rule) {
        item.failures = 0;
        conclude(item, ruling.state, ruling.note);
    }
    return ruling.rule;
}

Result<Source> FeedReader::obtain(Item const& item, Feed const& feed) {
    if (item.link.empty()) {
        return fail("the feed gives no link for it that may be followed");
    }
    QUID_TRY(source, is_web_address(item.link) ? fetch_linked(web_, item.link, feed.url, feed.cookies)
                                               : source_as_listed(copy_, item.link));
    if (!is_local_url(feed.url)) {
        drop_local_hosts(source.record);
    }
    if (!source.info && source.record.link_name.empty()) {
        source.record.link_name = item.title;
    }
    return std::move(source);
}

void FeedReader::appraise(Item& item, Source& source) {
    auto& record = source.record;
    auto const standard = library_.standard_price();
    auto const mark = combined(source.info ? p2p::read_paid_mark(*source.info) : std::nullopt, record.outer_mark);
    auto const listed = mark ? listed_terms(copy_, record.hashes) : std::nullopt;
    // What is offered for free is taken for free, whatever the catalogue says.
    bool const is_free = !mark || mark->price == Price::free;
    item.price = is_free ? Price::free : at_standard(listed ? listed->price : mark->price, standard);
    record.listed = is_free ? std::nullopt : listed;
    if (source.info || listed) {
        item.size = source.info ? real_size(*source.info) : listed->bytes;
    }
    p2p::TorrentTerms const terms{
        .max_price = *item.price, .outer_mark = record.outer_mark, .standard_price = standard};
    if (item.price == Price::free) {
        item.cost = Credits{};
    } else if (item.size) {
        // A feed's size may be rounded down, as in "1.4 GiB", and nobody is there to raise the budget.
        auto const size = *item.size + (listed ? 0 : *item.size / 20);
        item.cost =
            Credits{(source.info ? cost_to_finish(*source.info, {}, {}, terms) : cost_of_link(size, terms)).budget};
    } else {
        item.cost.reset();
    }
}

bool FeedReader::library_has(std::vector<std::string> const& hashes) {
    auto const lock = library_.enter_quietly();
    return std::ranges::any_of(hashes, [&](auto const& hash) { return library_.torrents().find(hash) != nullptr; });
}

Result<std::int64_t> FeedReader::add_to_library(Item const& item, Source source, api::RssRule const& rule,
                                                Credits budget) {
    auto const choose = [&](Torrent const&, Record& record) {
        record.labels = rule.labels;
        if (!rule.folder.empty()) {
            record.placement.folder = rule.folder;
        }
        if (rule.paused) {
            record.run = RunChoice::paused;
        }
        // Also for a link that names no price, since its metadata may.
        record.money.budget = budget;
        if (item.price != Price::free) {
            record.money.max_price = item.price;
        }
    };
    QUID_TRY(added, attempt([&] { return library_.add(std::move(source), choose); }));
    return added.id;
}

Result<> FeedReader::add_for_rule(Item& item, Source source, api::RssRule const& rule) {
    Claim const claim{rule.id, source.record.hashes.names(), episodes_in(item.title), item.cost.value()};
    item.hash = claim.hashes.front();
    item.is_being_added = true;
    item.note = fmt::format("Added by the rule {}.", rule.name);
    records_->transact([&] {
        records_->withdraw_claim(item.id); // of a try that a full disk cut short
        records_->claim(item.id, claim);
        records_->save(item);
    });
    auto const added = add_to_library(item, std::move(source), rule, claim.credits);
    finish_adding(*records_);
    item = records_->item(item.id).value();
    if (item.state == State::added) {
        spdlog::info("The RSS rule {} has added {}, with a budget of {}", rule.name, item.title, count(claim.credits));
        return {};
    }
    return added.map([](std::int64_t /*id*/) {});
}

/// The claim is stored before the torrent, so the library tells how the adding ended, also after a kill.
void FeedReader::finish_adding(RssStore& records) {
    for (auto& item : records.items_being_added()) {
        bool const has_arrived = library_has({item.hash});
        item.is_being_added = false;
        records.transact([&] {
            if (has_arrived) {
                item.state = State::added;
            } else {
                records.withdraw_claim(item.id);
                item.hash.clear();
                item.note.clear();
            }
            records.save(item);
        });
    }
}

void FeedReader::note_failure(Item& item, Error const& error) {
    bool const gives_up = ++item.failures >= (error.is_verdict() ? tries_after_refusal : tries_in_trouble);
    conclude(item, gives_up ? State::failed : State::waiting, fmt::format("It could not be added: {}.", error.message));
}

void FeedReader::conclude(Item& item, api::RssItemState state, std::string note) {
    if (note != item.note && !note.empty()) {
        spdlog::log(item.failures > 0 ? spdlog::level::warn : spdlog::level::info, "RSS item {}: {}", item.title, note);
    }
    item.state = state;
    item.note = std::move(note);
    if (records_->item(item.id) != item) {
        records_->save(item);
    }
}

Result<api::AddedTorrent> FeedReader::add_for_user(api::AddRssItem const& request) {
    auto& records = open_records();
    auto item = records.item(request.id);
    auto const feed = item ? records.feed(item->feed) : std::nullopt;
    if (!feed) {
        return fail("no feed has an item {}", request.id);
    }
    QUID_TRY(source, obtain(*item, *feed));
    std::scoped_lock const lock(mutex_);
    item = records.item(request.id);
    if (!item) {
        return fail("its feed has been removed");
    }
    auto const hashes = source.record.hashes.names();
    bool const is_duplicate = library_has(hashes);
    appraise(*item, source);
    records.save(*item);
    if (!is_duplicate && item->cost.value_or(Credits{1}) > Credits{request.budget}) {
        return item->cost
                   ? fail("{} can cost {} credits: give it a budget of that much", item->title, count(*item->cost))
                   : fail("{} has a price, and its size is not known: give it a budget", item->title);
    }
    auto const rule = rulebook_.chooser_of(*item).value_or(api::RssRule());
    QUID_TRY(id, add_to_library(*item, std::move(source), rule, Credits{request.budget}));
    item->hash = hashes.front();
    item->state = State::added;
    item->note = "Added by you.";
    records.transact([&] {
        records.claim(item->id, {rule.id, hashes, episodes_in(item->title)});
        records.save(*item);
    });
    api::AddedTorrent reply;
    (is_duplicate ? reply.duplicate : reply.added) = api::TorrentSummary{id, item->title, item->hash};
    return reply;
}

} // namespace quid::node::rss
