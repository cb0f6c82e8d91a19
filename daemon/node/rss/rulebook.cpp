#include "quid/daemon/node/rss/rulebook.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/node/rss/episodes.hpp"

namespace quid::node::rss {
namespace {

bool fits_size(api::RssRule const& rule, std::int64_t size) {
    return size >= rule.min_size.value_or(0) && size <= rule.max_size.value_or(size);
}

bool is_for_feed(api::RssRule const& rule, std::int64_t feed) {
    return rule.feeds.empty() || std::ranges::count(rule.feeds, feed) > 0;
}

/// A refusal is final.
Result<> check_fitness(api::RssRule const& rule, Item const& item, RssStore& records) {
    if (item.size && !fits_size(rule, *item.size)) {
        return fail("Its size, {}, is outside the limits of the rule {}.", format_size(*item.size), rule.name);
    }
    if (item.price && !item.size && (rule.min_size || rule.max_size)) {
        return fail("The feed does not give its size, which the rule {} needs.", rule.name);
    }
    auto const episodes = rule.takes_episodes_once ? episodes_in(item.title) : std::vector<std::string>();
    if (!episodes.empty() &&
        std::ranges::all_of(episodes, [&](auto const& episode) { return records.has_episode(rule.id, episode); })) {
        return fail("The rule {} has added this episode before.", rule.name);
    }
    return {};
}

/// A refusal may end with time, or with a change of the rule.
Result<> check_money(api::RssRule const& rule, Item const& item, RssStore& records, UsualLimits const& usual,
                     Instant now) {
    auto const price = count(item.price.value_or(Price::free));
    if (price == 0) {
        return {};
    }
    if (!item.cost) {
        return fail("It has a price, but the feed does not give its size, so its cost is not known.");
    }
    auto const cost = count(*item.cost);
    if (rule.cap == 0) {
        return fail("It can cost {} credits, and the rule {} spends nothing until you give it a spending cap.", cost,
                    rule.name);
    }
    if (auto const limit = rule.max_price.value_or(count(usual.price)); price > limit) {
        return fail("Its price of {} credits per GiB is above the price limit of {}.", price, limit);
    }
    if (auto const budget = rule.budget.value_or(count(usual.budget.value_or(*item.cost))); cost > budget) {
        return fail("It can cost {} credits, and the budget for one torrent is {}.", cost, budget);
    }
    if (cost > rule.cap - count(records.used_by(rule, now))) {
        return fail("It can cost {} credits, which is more than the spending cap of the rule {} has left.", cost,
                    rule.name);
    }
    return {};
}

} // namespace

Result<Matcher> Matcher::of(api::RssRule const& rule) {
    QUID_TRY(made, TitleFilter::of(rule));
    return Matcher{rule, std::move(made)};
}

bool Matcher::matches(Item const& item) const {
    return is_for_feed(rule, item.feed) && (!item.size || fits_size(rule, *item.size)) && filter.passes(item.title);
}

Rulebook::Rulebook(std::vector<api::RssRule> const& rules) {
    std::ranges::transform(rules, std::back_inserter(matchers_),
                           [](api::RssRule const& rule) { return or_throw(Matcher::of(rule)); });
}

std::vector<std::int64_t> Rulebook::choosing(Item const& item) const {
    std::vector<std::int64_t> ids;
    for (auto const& matcher : matchers_) {
        if (matcher.rule.is_enabled && matcher.matches(item)) {
            ids.push_back(matcher.rule.id);
        }
    }
    return ids;
}

Ruling Rulebook::judge(Item const& item, RssStore& records, UsualLimits const& usual, Instant now) const {
    using enum api::RssItemState;
    Ruling ruling;
    for (auto const& [rule, filter] : matchers_) {
        // The rule may have changed since it chose.
        if (std::ranges::count(item.rules, rule.id) == 0 || !rule.is_enabled || !is_for_feed(rule, item.feed) ||
            !filter.passes(item.title)) {
            continue;
        }
        auto const fitness = check_fitness(rule, item, records);
        auto const verdict = fitness.and_then([&] { return check_money(rule, item, records, usual, now); });
        if (verdict) {
            return {rule, waiting};
        }
        if (ruling.state != waiting) {
            ruling = {std::nullopt, fitness ? waiting : skipped, verdict.error().message};
        }
    }
    return ruling;
}

std::optional<api::RssRule> Rulebook::chooser_of(Item const& item) const {
    auto const found = std::ranges::find_if(
        matchers_, [&](Matcher const& matcher) { return std::ranges::count(item.rules, matcher.rule.id) > 0; });
    return found == matchers_.end() ? std::nullopt : std::optional(found->rule);
}

} // namespace quid::node::rss
