#pragma once

#include "quid/cashlib/exchange/services.hpp"
#include "quid/p2p/trader/status.hpp"

#include <deque>

namespace quid::p2p {

/// The recent events of one torrent. It stays small and readable however busy the torrent or hostile its peers.
class EventLog {
public:
    static constexpr std::size_t most_news = 50;
    static constexpr std::size_t most_trades = 20;

    /// False if the same was said lately. It is then counted, and not listed twice.
    bool add(Instant now, Gravity gravity, std::string const& text);
    /// The trades with one peer make one event, until ten minutes pass without one.
    void add_trade(Instant now, std::string const& peer, Tally const& tally);
    /// Oldest first, by when each last happened.
    [[nodiscard]] std::vector<TradeEvent> events() const;

private:
    struct News {
        TradeEvent event;
        int times = 1;
    };
    struct Trades {
        Instant last;
        std::string peer;
        Tally tally;
    };

    std::deque<News> news_;
    std::deque<Trades> trades_;
};

} // namespace quid::p2p
