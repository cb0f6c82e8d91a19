#pragma once

#include "quid/cashlib/exchange/dispute.hpp"
#include "quid/cashlib/exchange/messages.hpp"
#include "quid/p2p/policy/torrent_terms.hpp"
#include "quid/simnet/strategies/choking.hpp"

namespace quid::sim {

/// How one peer departs from an honest client. This base is the honest one, and each peer has an object of its own.
class Strategy {
public:
    virtual ~Strategy() = default;

    // In every regime.

    [[nodiscard]] virtual std::size_t connections(std::size_t usual) const { return usual; }
    /// If not, it tells nobody what it has.
    [[nodiscard]] virtual bool uploads() const { return true; }
    /// It serves only its own class, and tells no tracker of what it gets from there.
    [[nodiscard]] virtual bool colludes() const { return false; }
    [[nodiscard]] virtual bool always_seeds() const { return false; }
    [[nodiscard]] virtual bool sends_garbage() const { return false; }
    /// It says that it has all of a torrent, instead of downloading it.
    [[nodiscard]] virtual bool poses_as_seed() const { return false; }

    // Where nobody pays.

    virtual void choke(ChokeRound& round);
    /// Between rounds, a slot that nobody uses goes to whoever asks.
    [[nodiscard]] virtual bool lends_idle_slots() const { return true; }

    // Under e-cash, where it filters what the product's own trader and wallet do.

    virtual void adjust(p2p::TorrentTerms& /*terms*/) const {}
    [[nodiscard]] virtual bool sends(Message const& /*message*/) { return true; }
    [[nodiscard]] virtual bool heeds(Message const& /*message*/) { return true; }
    [[nodiscard]] virtual bool hangs_up_on(Message const& /*message*/) { return false; }
    [[nodiscard]] virtual bool asks_arbiter(DisputeRequest const& /*request*/) { return true; }
    /// It pays with a coin and keeps it.
    [[nodiscard]] virtual bool reuses_coins() const { return false; }
};

/// "honest" comes first.
[[nodiscard]] std::vector<std::string_view> strategy_names();
/// `name` is one of those.
[[nodiscard]] std::unique_ptr<Strategy> make_strategy(std::string_view name);

} // namespace quid::sim
