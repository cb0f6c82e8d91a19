#include "quid/cashlib/exchange/settlement.hpp"

namespace quid {

void Settlement::save(ExchangeRecord record, std::optional<Outcome> const& result, std::function<void()> then) {
    auto store = [&journal = services_.journal, id = id_, record = std::move(record), result] {
        journal.save(id, record, result);
        return Result<>();
    };
    services_.jobs.run(
        Lane::store, std::move(store),
        await_success("store a contract", [this, result, then = std::move(then)](Instant, Result<> const&) {
            then();
            account_for(result);
        }));
}

void Settlement::finish(std::optional<Outcome> const& result) {
    auto erase = [&journal = services_.journal, id = id_, result] {
        journal.erase(id, result);
        return Result<>();
    };
    services_.jobs.run(Lane::store, std::move(erase),
                       await_success("close a contract", [this, result](Instant, Result<> const&) {
                           if (incoming()) {
                               services_.warehouse.release(incoming()->spool);
                           }
                           end();
                           services_.observer.entered(torrent_, id_, "ended");
                           account_for(result);
                       }));
}

void Settlement::account_for(std::optional<Outcome> const& result) {
    if (result) {
        counterpart_->tally += result->tally;
        services_.observer.settled(*result, *counterpart_);
    }
}

bool Settlement::deliver(Instant now) {
    if (delivery_ == Delivery::due && torrent_removed_until_) {
        if (now >= *torrent_removed_until_) {
            delivery_ = Delivery::ended;
            tell(now, Gravity::notable,
                 "Pieces that were paid for are thrown away, because their torrent was removed.");
        }
    } else if (delivery_ == Delivery::due && now >= next_delivery_) {
        delivery_ = Delivery::running;
        services_.warehouse.deliver(torrent_, *incoming(), meanwhile([this](Instant then, Result<> const& done) {
                                        delivery_returned(then, done);
                                    }));
    }
    return delivery_ == Delivery::ended;
}

void Settlement::delivery_returned(Instant now, Result<> const& done) {
    // A torrent that is away this long was removed, though a restart may have made us forget that.
    constexpr Duration longest_storage = std::chrono::days(90);
    delivery_ = done ? Delivery::ended : Delivery::due;
    next_delivery_ = now + std::chrono::seconds(1);
    if (done) {
        return;
    }
    if (done.error().is_verdict() || services_.clocks.arbiter(now) > terms_.deadline + longest_storage) {
        delivery_ = Delivery::ended;
        tell(now, Gravity::warning,
             fmt::format("Pieces that were paid for could not be saved: {}.", done.error().message));
    } else if (!done.error().is_transient()) {
        retry_later(now, "save pieces that were paid for", done.error());
    }
}

void Settlement::ask_arbiter(char const* task, RequestMaker request, Then<DisputeAnswer> on_answer, Lane lane) {
    services_.jobs.run(
        lane,
        [&services = services_, request = std::move(request)]() -> Result<DisputeAnswer> {
            QUID_TRY(made, request(services.notary.primitives()));
            return services.arbiter.ask(made);
        },
        await([this, task, on_answer = std::move(on_answer)](Instant now, Result<DisputeAnswer> answer) {
            if (!answer && !answer.error().is_verdict()) {
                retry_later(now, task, answer.error());
            } else {
                on_answer(now, std::move(answer));
            }
        }));
}

void Settlement::look_at_claims(Instant now, std::function<void(Instant, ClaimNews const&)> on_news) {
    if (now < next_look_) {
        return;
    }
    next_look_ = now + std::min<Duration>(std::chrono::seconds(5), windows_.complaint / 16);
    services_.jobs.run(
        Lane::store, [&funds = services_.funds, id = id_] { return Result<ClaimNews>(funds.claim_news(id)); },
        await_success(
            "read the arbiter's news",
            [on_news = std::move(on_news)](Instant then, Result<ClaimNews> const& news) { on_news(then, *news); }));
}

std::string objection_in(Result<DisputeAnswer> const& answer) {
    return answer ? "its answer does not fit the request" : answer.error().message;
}

} // namespace quid
