#pragma once

#include "quid/cashlib/exchange/exchange.hpp"

namespace quid {

/// What a Purchase and a Sale share: a stored record, a lot that may be coming in, and the arbiter.
class Settlement : public Exchange {
public:
    [[nodiscard]] ContractId const& id() const { return id_; }
    /// The lot whose pieces must not be fetched again while this lasts.
    [[nodiscard]] virtual std::optional<ReceivedLot> const& incoming() const = 0;
    /// The torrent was removed, so there is nowhere to put its pieces.
    void forgo_delivery() { delivered_ = true; }

protected:
    Settlement(Services const& services, Memo const& memo, Contract const& contract,
               std::shared_ptr<Counterpart> counterpart)
        : Exchange(services, memo.torrent, std::move(counterpart)), id_(contract.id()), kind_(contract.kind()),
          deadline_(contract.deadline) {}

    [[nodiscard]] Outcome outcome(Instant now, Tally const& tally, PieceList acquired = {}) const {
        return {now, torrent_, kind_, tally, std::move(acquired)};
    }
    /// Stores the record and adds the outcome to the totals, at once. `then` runs only if that worked.
    void save(ExchangeRecord record, std::optional<Outcome> const& result, std::function<void()> then);
    /// Erases the record, frees its spool and ends the exchange.
    void finish(std::optional<Outcome> const& result);
    /// Hands the checked incoming lot to the torrent, beside the other steps. True once it is there.
    [[nodiscard]] bool deliver(Instant now);

    /// Calls `on_answer` with the answer or the arbiter's final refusal. No answer means another try later.
    void ask_arbiter(std::function<DisputeRequest()> request, Then<DisputeAnswer> on_answer);

private:
    void account_for(std::optional<Outcome> const& result);

    ContractId id_;
    TradeKind kind_;
    Instant deadline_;
    bool delivering_ = false;
    bool delivered_ = false;
    Instant next_delivery_;
};

} // namespace quid
