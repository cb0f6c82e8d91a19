#pragma once

#include "quid/p2p/trader/market.hpp"

namespace quid::sim {

/// What a daemon keeps in its store of trades, and so finds again after a crash.
struct StoredTrades {
    struct Torrent {
        Tally tally;
        p2p::PaidRecord paid;
    };

    std::map<ContractId, ExchangeRecord> records;
    std::map<TorrentId, Torrent> torrents;
    std::map<Pseudonym, p2p::Conduct> conducts;

    void add(Outcome const& outcome) {
        auto& torrent = torrents[outcome.torrent];
        torrent.tally += outcome.tally;
        torrent.paid.add(outcome.acquired);
    }

    void resume(Instant now, p2p::Market& market) const {
        market.resume(now, values_of(records), {}, values_of(conducts));
    }

private:
    template <class Key, class Value>
    static std::vector<Value> values_of(std::map<Key, Value> const& map) {
        std::vector<Value> values;
        std::ranges::transform(map, std::back_inserter(values), [](auto const& entry) { return entry.second; });
        return values;
    }
};

} // namespace quid::sim
