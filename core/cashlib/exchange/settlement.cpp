#include "quid/cashlib/exchange/settlement.hpp"

namespace quid {

void Settlement::save(ExchangeRecord record, std::optional<Outcome> const& result, std::function<void()> then) {
    auto store = [&journal = services_.journal, id = id_, record = std::move(record), result] {
        journal.save(id, record, result);
        return Result<>();
    };
    services_.jobs.run(Lane::store, std::move(store),
                       await_success([this, result, then = std::move(then)](Instant, Result<> const&) {
                           then();
                           account_for(result);
                       }));
}

void Settlement::finish(std::optional<Outcome> const& result) {
    auto erase = [&journal = services_.journal, id = id_, result] {
        journal.erase(id, result);
        return Result<>();
    };
    services_.jobs.run(Lane::store, std::move(erase), await_success([this, result](Instant, Result<> const&) {
                           if (incoming()) {
                               services_.warehouse.release(incoming()->spool);
                           }
                           end();
                           account_for(result);
                       }));
}

void Settlement::account_for(std::optional<Outcome> const& result) {
    if (result) {
        counterpart_->tally += result->tally;
        services_.observer.settled(*result);
    }
}

bool Settlement::deliver(Instant now) {
    // A torrent that is away this long was removed, though a restart may have made us forget that.
    constexpr Duration longest_storage = std::chrono::days(90);
    if (!delivered_ && !delivering_ && now >= next_delivery_) {
        delivering_ = true;
        services_.warehouse.deliver(
            torrent_, *incoming(), meanwhile([this, longest_storage](Instant then, Result<> const& done) {
                delivering_ = false;
                // A final error means that the ciphertext was lost, which no further try can
                // mend.
                delivered_ = delivered_ || done || !done.error().is_transient() || then > deadline_ + longest_storage;
                next_delivery_ = then + std::chrono::seconds(1);
            }));
    }
    return delivered_ && !delivering_;
}

void Settlement::ask_arbiter(std::function<DisputeRequest()> request, Then<DisputeAnswer> on_answer) {
    services_.jobs.run(
        Lane::arbiter, [&arbiter = services_.arbiter, request = std::move(request)] { return arbiter.ask(request()); },
        await([this, on_answer = std::move(on_answer)](Instant now, Result<DisputeAnswer> answer) {
            if (!answer && answer.error().is_transient()) {
                retry_later(now);
            } else {
                on_answer(now, std::move(answer));
            }
        }));
}

} // namespace quid
