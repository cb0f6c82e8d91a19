#include "quid/p2p/trader/event_log.hpp"

#include "quid/base/text.hpp"

namespace quid::p2p {
namespace {

constexpr Duration merging_time = std::chrono::minutes(10);

std::string credits_in_words(Credits amount) {
    return fmt::format("{} credit{}", amount, count(amount) == 1 ? "" : "s");
}

std::vector<std::string> trades_in_words(std::string const& name, Tally const& tally) {
    auto const peer = name.empty() ? "a peer" : name;
    std::vector<std::string> sentences;
    if (tally.bought_bytes > 0) {
        sentences.push_back(fmt::format("Bought {} from {} for {}.", format_size(tally.bought_bytes), peer,
                                        credits_in_words(tally.spent)));
    }
    if (tally.free_in_bytes > 0) {
        sentences.push_back(fmt::format("Got {} from {} for free.", format_size(tally.free_in_bytes), peer));
    }
    if (tally.free_out_bytes > 0) {
        sentences.push_back(fmt::format("Gave {} to {} for free.", format_size(tally.free_out_bytes), peer));
    }
    if (tally.sold_bytes > 0) {
        sentences.push_back(
            fmt::format("Sold {} to {} for {}.", format_size(tally.sold_bytes), peer, credits_in_words(tally.earned)));
    }
    if (tally.bartered_in_bytes > 0) {
        sentences.push_back(fmt::format("Got {} from {} in a swap for {}.", format_size(tally.bartered_in_bytes), peer,
                                        format_size(tally.bartered_out_bytes)));
    }
    return sentences;
}

} // namespace

bool EventLog::add(Instant now, Gravity gravity, std::string const& text) {
    auto const said = std::ranges::find_if(
        news_, [&](News const& news) { return news.event.text == text && now < news.event.time + merging_time; });
    auto const times = said == news_.end() ? 1 : said->times + 1;
    if (said != news_.end()) {
        news_.erase(said);
    } else if (news_.size() == most_news) {
        // Chatter must not push out what the user has to see.
        auto const harmless = std::ranges::find(news_, false, [](News const& news) { return news.event.is_warning; });
        news_.erase(harmless == news_.end() ? news_.begin() : harmless);
    }
    news_.push_back({{now, text, gravity == Gravity::warning}, times});
    return times == 1;
}

void EventLog::add_trade(Instant now, std::string const& peer, Tally const& tally) {
    Trades trades{now, peer, tally};
    auto const run = std::ranges::find_if(
        trades_, [&](Trades const& known) { return known.peer == peer && now < known.last + merging_time; });
    if (run != trades_.end()) {
        trades.tally += run->tally;
        trades_.erase(run);
    } else if (trades_.size() == most_trades) {
        trades_.pop_front();
    }
    trades_.push_back(std::move(trades));
}

std::vector<TradeEvent> EventLog::events() const {
    std::vector<TradeEvent> all;
    for (auto const& [event, times] : news_) {
        all.push_back(event);
        all.back().text += times > 1 ? fmt::format(" ({} times)", times) : "";
    }
    for (auto const& [last, peer, tally] : trades_) {
        for (auto& sentence : trades_in_words(peer, tally)) {
            all.push_back({last, std::move(sentence)});
        }
    }
    std::ranges::stable_sort(all, {}, &TradeEvent::time);
    return all;
}

} // namespace quid::p2p
