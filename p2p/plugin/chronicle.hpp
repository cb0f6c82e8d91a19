#pragma once

#include "quid/p2p/trader/event_log.hpp"

namespace quid::p2p {

/// Where all that trading has to say goes: to the log, and to the events of its torrent. Its times are by the
/// calendar.
class Chronicle {
public:
    explicit Chronicle(LogSink sink) : sink_(std::move(sink)) {}

    void tell(Instant now, TorrentId const& torrent, Gravity gravity, std::string const& news);
    /// News of no one torrent.
    void tell(Instant now, Gravity gravity, std::string const& news);
    void entered(TorrentId const& torrent, ContractId const& contract, std::string_view state) const;
    void settled(Outcome const& outcome, Counterpart const& counterpart);

    [[nodiscard]] std::vector<TradeEvent> events(TorrentId const& torrent) const;
    void forget(TorrentId const& torrent) { logs_.erase(torrent); }

private:
    LogSink sink_;
    std::map<TorrentId, EventLog> logs_;
    EventLog general_;
};

} // namespace quid::p2p
