// The rules, and what they say of an item.
#pragma once

#include "quid/daemon/node/rss/store.hpp"
#include "quid/daemon/node/rss/title_filter.hpp"

namespace quid::node::rss {

struct Matcher {
    api::RssRule rule;
    TitleFilter filter;

    [[nodiscard]] static Result<Matcher> of(api::RssRule const& rule);
    /// By its feed, its title, and its size if that is known.
    [[nodiscard]] bool matches(Item const& item) const;
};

/// For a rule that has none of its own.
struct UsualLimits {
    Price price = Price::standard;
    std::optional<Credits> budget;
};

/// The rule that takes the item. Without one, what becomes of the item.
struct Ruling {
    std::optional<api::RssRule> rule;
    api::RssItemState state = api::RssItemState::listed;
    std::string note;
};

class Rulebook {
public:
    Rulebook() = default;
    explicit Rulebook(std::vector<api::RssRule> const& rules);

    /// The rules that are on and match it.
    [[nodiscard]] std::vector<std::int64_t> choosing(Item const& item) const;
    /// Asks the rules that chose it, in order. Until the item has a price, the size and the cost may be unknown.
    [[nodiscard]] Ruling judge(Item const& item, RssStore& records, UsualLimits const& usual, Instant now) const;
    /// The first of those that still exists.
    [[nodiscard]] std::optional<api::RssRule> chooser_of(Item const& item) const;

private:
    std::vector<Matcher> matchers_;
};

} // namespace quid::node::rss
