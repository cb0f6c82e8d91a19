#pragma once

#include "quid/cashlib/exchange/exchange.hpp"

namespace quid {

/// What a Purchase and a Sale share: a stored record, a lot that may be coming in, and the arbiter.
class Settlement : public Exchange {
public:
    [[nodiscard]] ContractId const& id() const { return id_; }
    /// The lot whose pieces must not be fetched again while this lasts.
    [[nodiscard]] virtual std::optional<ReceivedLot> const& incoming() const = 0;
    /// While the torrent is removed, a paid lot waits for it until `time` at most. Nothing means that it is back.
    void wait_for_torrent_until(std::optional<Instant> time) { torrent_removed_until_ = time; }

protected:
    Settlement(Services const& services, Memo const& memo, Contract const& contract,
               std::shared_ptr<Counterpart> counterpart)
        : Exchange(services, memo.torrent, std::move(counterpart)), id_(contract.id()), kind_(contract.kind()),
          deadline_(contract.deadline) {}

    /// Changes the state and reports that. References into the old state end here.
    template <class State, class Next>
    void change(State& state, Next next) {
        state = std::move(next);
        succeeded();
        services_.observer.entered(torrent_, id_, std::visit([](auto const& entered) { return entered.name; }, state));
        services_.observer.changed(torrent_);
    }

    [[nodiscard]] Outcome outcome(Instant now, Tally const& tally, PieceList acquired = {}) const {
        return {now, torrent_, kind_, tally, std::move(acquired), torrent_removed_until_.has_value()};
    }
    /// Stores the record and adds the outcome to the totals, at once. `then` runs only if that worked.
    void save(ExchangeRecord record, std::optional<Outcome> const& result, std::function<void()> then);
    /// Erases the record, frees its spool and ends the exchange.
    void finish(std::optional<Outcome> const& result);
    /// Hands the checked incoming lot to the torrent, beside the other steps. True once it is there, or is given up.
    [[nodiscard]] bool deliver(Instant now);

    /// Calls `on_answer` with the answer or the arbiter's verdict. Any other error means another try later.
    void ask_arbiter(char const* task, std::function<DisputeRequest(Primitives const&)> request,
                     Then<DisputeAnswer> on_answer);

private:
    enum class Delivery : std::uint8_t { due, running, ended };

    void account_for(std::optional<Outcome> const& result);
    void delivery_returned(Instant now, Result<> const& done);

    ContractId id_;
    TradeKind kind_;
    Instant deadline_;
    Delivery delivery_ = Delivery::due;
    Instant next_delivery_;
    std::optional<Instant> torrent_removed_until_;
};

/// Why an answer of the arbiter is not the one that was hoped for.
[[nodiscard]] std::string objection_in(Result<DisputeAnswer> const& answer);

} // namespace quid
