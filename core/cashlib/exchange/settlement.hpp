#pragma once

#include "quid/cashlib/exchange/exchange.hpp"

namespace quid {

/// What a Purchase and a Sale share: a stored record, a lot that may be coming in, and the arbiter.
class Settlement : public Exchange {
public:
    [[nodiscard]] ContractId const& id() const { return id_; }
    [[nodiscard]] ContractTerms const& terms() const { return terms_; }
    [[nodiscard]] virtual std::optional<ReceivedLot> const& incoming() const = 0;
    /// While the torrent is removed, a paid lot waits for it until `time` at most. Nothing means that it is back.
    void wait_for_torrent_until(std::optional<Instant> time) { torrent_removed_until_ = time; }

protected:
    /// How long pieces wait for a key that neither the peer nor the arbiter gives.
    static constexpr Duration longest_wait_for_key = std::chrono::minutes(1);

    Settlement(Services const& services, Memo const& memo, ContractId const& id, ContractTerms const& terms,
               DisputeWindows const& windows, std::shared_ptr<Counterpart> counterpart)
        : Exchange(services, memo.torrent, std::move(counterpart)), windows_(windows), id_(id), terms_(terms) {}

    /// Changes the state and reports that. References into the old state end here.
    template <class State, class Next>
    void change(State& state, Next next) {
        state = std::move(next);
        succeeded();
        services_.observer.entered(torrent_, id_, std::visit([](auto const& entered) { return entered.name; }, state));
        services_.observer.changed(torrent_);
    }

    [[nodiscard]] Outcome outcome(Instant now, Tally const& tally, PieceList acquired = {}) const {
        return {services_.clocks.calendar(now),    torrent_, terms_.kind(), tally, std::move(acquired),
                torrent_removed_until_.has_value()};
    }
    /// Stores the record and adds the outcome to the totals, at once. `then` runs only if that worked.
    void save(ExchangeRecord record, std::optional<Outcome> const& result, std::function<void()> then);
    /// Erases the record, frees its spool and ends the exchange.
    void finish(std::optional<Outcome> const& result);
    /// Hands the checked incoming lot to the torrent, beside the other steps. True once it is there, or is given up.
    [[nodiscard]] bool deliver(Instant now);
    [[nodiscard]] bool is_delivered() const { return delivery_ == Delivery::ended; }

    /// Makes a request in a job, so it must own what it reads.
    using RequestMaker = std::function<Result<DisputeRequest>(Primitives const&)>;
    /// Calls `on_answer` with the answer or the arbiter's verdict. Any other error means another try later.
    void ask_arbiter(char const* task, RequestMaker request, Then<DisputeAnswer> on_answer, Lane lane = Lane::arbiter);
    /// A Resolve or a MakeClaim, with a pass.
    template <class Opening>
    [[nodiscard]] RequestMaker opening(Instant now, ClaimPapers papers, SigningKey const& key, PassScope scope,
                                       std::optional<Day> day) const {
        return [&funds = services_.funds, date = services_.clocks.calendar(now), id = id_, papers = std::move(papers),
                key, scope, day](Primitives const& with) -> Result<DisputeRequest> {
            auto pass = funds.show_pass(date, scope, claim_pass_context(id), day);
            if (!pass) {
                // It must not pass for the arbiter's verdict.
                return fail_for_now("{}", pass.error().message);
            }
            return with.sign(key, Opening{papers, std::move(*pass)});
        };
    }
    /// Calls `on_news` with what the arbiter's feed says of the contract, unless the last look was only just now.
    void look_at_claims(Instant now, std::function<void(Instant, ClaimNews const&)> on_news);

    DisputeWindows windows_;

private:
    enum class Delivery : std::uint8_t { due, running, ended };

    void account_for(std::optional<Outcome> const& result);
    void delivery_returned(Instant now, Result<> const& done);

    ContractId id_;
    ContractTerms terms_;
    Instant next_look_;
    Delivery delivery_ = Delivery::due;
    Instant next_delivery_;
    std::optional<Instant> torrent_removed_until_;
};

template <class Kind>
[[nodiscard]] bool is_answer(Result<DisputeAnswer> const& answer) {
    return answer && std::holds_alternative<Kind>(*answer);
}

/// Why an answer of the arbiter is not the one that was hoped for.
[[nodiscard]] std::string objection_in(Result<DisputeAnswer> const& answer);

} // namespace quid
