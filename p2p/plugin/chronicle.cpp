#include "quid/p2p/plugin/chronicle.hpp"

namespace quid::p2p {
namespace {

/// Enough of a hash to tell it from the others in a log.
std::string start_of(ByteView id) {
    return to_hex(id.first(4));
}

} // namespace

void Chronicle::tell(Instant now, TorrentId const& torrent, Gravity gravity, std::string const& news) {
    // A repeat is routine, so that no peer and no lasting fault can flood the log.
    bool const is_new = gravity != Gravity::routine && logs_[torrent].add(now, gravity, news);
    sink_(is_new ? gravity : Gravity::routine, fmt::format("Torrent {}: {}", start_of(torrent), news));
}

void Chronicle::tell(Instant now, Gravity gravity, std::string const& news) {
    sink_(general_.add(now, gravity, news) ? gravity : Gravity::routine, news);
}

void Chronicle::entered(TorrentId const& torrent, ContractId const& contract, std::string_view state) const {
    sink_(Gravity::routine, fmt::format("Torrent {}: contract {}: {}", start_of(torrent), start_of(contract), state));
}

void Chronicle::settled(Outcome const& outcome, Counterpart const& counterpart) {
    // A loss has no bytes, and has been told already.
    if (outcome.tally.received_bytes() + outcome.tally.sent_bytes() > 0) {
        logs_[outcome.torrent].add_trade(outcome.time, counterpart.address, outcome.tally);
    }
}

std::vector<TradeEvent> Chronicle::events(TorrentId const& torrent) const {
    auto const log = logs_.find(torrent);
    return log == logs_.end() ? std::vector<TradeEvent>() : log->second.events();
}

} // namespace quid::p2p
